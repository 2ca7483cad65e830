package observe

import (
	"fmt"
	"io"
	"math"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
)

// Replay gives the root saved events, before any reading.
func (t *Tree) Replay(events []event.Event) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.needsReview(t.root)
	return t.root.reducer.Replay(events)
}

// A Kept is what was kept of one session when it was read before.
type Kept struct {
	// Path is the one that [reducer.Conversation.Walk] gives, and is empty for the root.
	Path []string
	Key  string
	// Stream has the lines, which may begin with some that the tree has already.
	Stream io.Reader
	// Position is the one after them.
	Position int
	// Gap is the root's [GoneReason] or a child's [GapOf], if any.
	Gap string
}

// GapOf returns why a child is not read to its end, or "" if nothing is in the way.
func GapOf(o reducer.Observation) reducer.Reason {
	if o.Status != reducer.Unavailable && !isLimit(o.Reason) {
		return ""
	}
	// A failure that can pass makes no gap in a child that was read until it was idle.
	passes := o.Reason == reducer.ReasonTransport || o.Reason == reducer.ReasonUnauthorized
	if passes && o.Position() > 0 && o.Conversation.View().Idle() {
		return ""
	}
	return o.Reason
}

func isLimit(reason reducer.Reason) bool {
	return reason == reducer.ReasonDepthLimit || reason == reducer.ReasonSessionLimit || reason == reducer.ReasonCycle
}

// Restore gives a session what was kept of it, so that reading continues from there.
// Parents come first. It may be called at any time.
func (t *Tree) Restore(kept Kept) error {
	n, err := t.nodeFor(kept)
	if n == nil {
		return err
	}
	position := 0
	// The lines were within the limit of whoever read them first.
	for lines, err := range (event.Reader{MaxLine: math.MaxInt32 - len("\r\n")}).Batches(kept.Stream) {
		if err != nil {
			return err
		}
		position = lines[len(lines)-1].Next.Position
		t.mu.Lock()
		n.commit(lines)
		t.mu.Unlock()
	}
	if position != kept.Position {
		return fmt.Errorf("a session has %d lines and should have %d", position, kept.Position)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	n.restoreGap(kept)
	return nil
}

func (n *node) restoreGap(kept Kept) {
	r := &n.reader
	n.review()
	switch {
	case r.phase == Lost:
		n.setInterrupted(true) // new lines have lifted that
	case kept.Gap == "" || r.phase.Reading() || n.seen.Position() > kept.Position:
	case n == n.tree.root:
		r.restoreLoss(GoneReason(kept.Gap))
	case reducer.Reason(kept.Gap) == reducer.ReasonExpired:
		r.restoreLoss(SessionUnknown) // which is tried again if a lost root is found
	default:
		n.gap = reducer.Reason(kept.Gap)
		n.markDirty()
	}
}

func (r *reader) restoreLoss(reason GoneReason) {
	r.loss.err = client.ErrNotActive
	if reason == HistoryDeleted {
		r.loss.err = client.ErrExpired
	}
	r.settleLoss(reason)
}

// nodeFor finds or makes a session's node. It is nil if the session is not to have one.
func (t *Tree) nodeFor(kept Kept) (*node, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.root
	for i, id := range kept.Path {
		n.review()
		l := n.linksByID[id]
		last := i == len(kept.Path)-1
		if l == nil || l.to == nil && !l.cycle && !last {
			return nil, fmt.Errorf("no session opened the child %q", id)
		}
		if last {
			t.restoreLink(l, kept)
		}
		if l.to == nil {
			return nil, nil
		}
		n = l.to
	}
	return n, nil
}

func (t *Tree) restoreLink(l *link, kept Kept) {
	if gap := reducer.Reason(kept.Gap); isLimit(gap) && kept.Position == 0 {
		l.exclude(gap)
		return
	}
	if l.to == nil && !l.cycle {
		t.addNode(l)
	}
	if l.to != nil && l.to.key == "" && kept.Key != "" {
		t.identify(l.to, kept.Key)
	}
}
