package observe

import (
	"errors"
	"fmt"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/reducer"
)

// changed follows any change in how a node is being read.
func (n *node) changed() {
	t := n.tree
	r := &n.reader
	behind := n != t.root && r.phase.Reading() && !r.caughtUp() && r.gaveUp == nil
	switch {
	case behind && !n.behind:
		t.behind++
	case !behind && n.behind:
		t.behind--
	}
	n.behind = behind
	n.markDirty()
	t.signal()
}

// markDirty marks the paths to the root, and no other part of the tree.
func (n *node) markDirty() {
	for _, l := range n.parents {
		l.markDirty()
	}
}

func (l *link) markDirty() {
	if l.dirty {
		return
	}
	l.dirty = true
	l.from.dirty = append(l.from.dirty, l)
	l.from.markDirty()
}

// flush writes the observations that are out of date, deepest first.
func (n *node) flush() {
	for _, l := range n.dirty {
		l.dirty = false
		o := reducer.Observation{Status: reducer.NotFollowed, Reason: l.reason}
		if l.to != nil {
			l.to.flush()
			o = l.to.observation()
		}
		n.reducer.Observe(l.SessionID, o)
	}
	n.dirty = n.dirty[:0]
}

func (n *node) observation() reducer.Observation {
	o := reducer.Observation{Key: n.key, CaughtUp: n.reader.caughtUp(), Conversation: n.reducer.Conversation()}
	o.Status, o.Reason = n.reader.status()
	return o
}

func (r *reader) status() (reducer.ObservationStatus, reducer.Reason) {
	switch {
	case r.phase == Ended:
		return reducer.CaughtUp, ""
	case r.phase == Lost:
		return reducer.Unavailable, reducer.ReasonExpired
	case r.phase == Failed:
		return reducer.Unavailable, reasonOf(r.failure)
	case r.node.gap != "":
		return reducer.Unavailable, r.node.gap
	case !r.phase.Reading():
		return reducer.Interrupted, reducer.ReasonDetached
	case r.gaveUp != nil && !r.caughtUp():
		return reducer.Unavailable, reducer.ReasonTransport
	case r.trouble() != nil:
		return reducer.Interrupted, reducer.ReasonTransport
	case r.caughtUp():
		return reducer.CaughtUp, ""
	case r.connected():
		return reducer.Following, ""
	}
	return reducer.Queued, ""
}

// Unread returns why a selected descendant has not been read, if the server did
// not say that it cannot be.
func (t *Tree) Unread() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, n := range t.nodes {
		err := n.reader.gaveUp
		refused, ok := errors.AsType[*client.ResponseError](err)
		if err != nil && (!ok || refused.Code != "descendant_unavailable") {
			return fmt.Errorf("reading the child %q: %w", n.via.SessionID, err)
		}
	}
	return nil
}
