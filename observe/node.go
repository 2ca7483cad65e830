package observe

import (
	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/reducer"
)

// A node is one session. Several links lead to it if it is known by aliases.
// The tree's lock guards nodes and links.
type node struct {
	reducer *reducer.Reducer
	seen    *fold.Tables // when last scanned
	links   []*link      // by row of the child
	parents []*link
	via     *link   // the shortest way here
	dirty   []*link // links whose observation is out of date
	depths  uint16  // a bit for each depth at which it is selected
	key     string

	follower *follower // nil unless it is being read
	started  bool      // the follower has connected
	caughtUp bool
	done     bool // it ended, or can never be read again
	failure  failure
	behind   bool // counted in Tree.behind
}

// A failure is why a node's last read failed. The zero value is none.
type failure struct {
	status reducer.ObservationStatus
	reason reducer.Reason
}

// A link is one child.opened.
type link struct {
	Child
	from, to  *node // to is nil unless the child has been selected
	row, line int
	reason    reducer.Reason
	cycle     bool
	dirty     bool
	answered  int // how many of the deliveries sent through it have settled
}

func tablesOf(r *reducer.Reducer) *fold.Tables {
	return (*fold.Sealed)(r.Conversation().View()).Tables()
}

func (n *node) tables() *fold.Tables {
	if n.seen == nil {
		return new(fold.Empty())
	}
	return n.seen
}

func (n *node) linkTo(sessionID string) *link {
	if n == nil {
		return nil
	}
	if i, row := n.tables().Children.Find(sessionID); row != nil {
		return n.links[i]
	}
	return nil
}

func (n *node) hops() int {
	if n.via == nil {
		return 0
	}
	return n.via.from.hops() + 1
}

func (n *node) routeThrough(l *link) {
	if l.from.hops()+1 < n.hops() {
		n.via = l
	}
}

func (n *node) reader(root *client.Reader) (*client.Reader, error) {
	if n.via == nil {
		return root, nil
	}
	parent, err := n.via.from.reader(root)
	if err != nil {
		return nil, err
	}
	return parent.Child(event.Event{
		Data: event.ChildOpened{SessionID: n.via.SessionID},
		Meta: event.Meta{Position: event.Position{Line: n.via.line}},
	})
}

func (n *node) descendsFrom(ancestor *node, visited map[*node]bool) bool {
	if n == ancestor {
		return true
	}
	visited[n] = true
	for _, l := range n.parents {
		if !visited[l.from] && l.from.descendsFrom(ancestor, visited) {
			return true
		}
	}
	return false
}

// quiet reports whether the child can do nothing by itself and has settled all
// that its parents sent it.
func (n *node) quiet() bool {
	for _, l := range n.parents {
		for sent := &l.from.tables().Children.At(l.row).Sent; l.answered < sent.Len(); l.answered++ {
			if d := n.tables().Deliveries.Get(sent.At(l.answered).DeliveryID); d == nil || d.Outcome == "" {
				return false
			}
		}
	}
	return n.reducer.Conversation().View().Idle()
}

// markDirty marks the paths to the root, and no other part of the tree.
func (n *node) markDirty() {
	for _, l := range n.parents {
		l.markDirty()
	}
}

func (l *link) markDirty() {
	if !l.dirty {
		l.dirty, l.from.dirty = true, append(l.from.dirty, l)
		l.from.markDirty()
	}
}

// flush writes the observations that are out of date, deepest first.
func (n *node) flush() {
	for _, l := range n.dirty {
		o := reducer.Observation{Status: reducer.NotFollowed, Reason: l.reason}
		if l.dirty = false; l.to != nil {
			l.to.flush()
			o = l.to.observation()
		}
		n.reducer.Observe(l.SessionID, o)
	}
	n.dirty = n.dirty[:0]
}

func (n *node) observation() reducer.Observation {
	o := reducer.Observation{Status: reducer.Queued, Key: n.key, CaughtUp: n.caughtUp, Conversation: n.reducer.Conversation()}
	switch {
	case n.failure.status == reducer.Unavailable, n.failure.status != "" && n.follower != nil:
		o.Status, o.Reason = n.failure.status, n.failure.reason
	case n.follower == nil && !n.done:
		o.Status, o.Reason = reducer.Interrupted, reducer.ReasonDetached
	case n.caughtUp:
		o.Status = reducer.CaughtUp
	case n.started:
		o.Status = reducer.Following
	}
	return o
}

// schedule starts or stops a node's follower, as its state requires.
func (t *Tree) schedule(n *node) {
	switch wanted := t.session != nil && n.depths != 0 && !n.done; {
	case wanted && n.follower == nil:
		n.started, n.caughtUp, n.failure = false, false, failure{}
		n.follower = startFollower(t, n)
	case !wanted && n.follower != nil:
		n.follower.stop()
		n.follower = nil
	default:
		return
	}
	t.changed(n)
}

// changed follows any change of a node's state.
func (t *Tree) changed(n *node) {
	behind := n.follower != nil && !n.caughtUp && n.failure.status != reducer.Unavailable
	if behind && !n.behind {
		t.behind++
	} else if !behind && n.behind {
		t.behind--
	}
	n.behind = behind
	n.markDirty()
}

// sign tells a node that its parent's stream hints at new lines.
func (t *Tree) sign(n *node) {
	if n.follower != nil {
		n.follower.sign()
		t.changed(n)
	}
}
