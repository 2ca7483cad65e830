package observe

import (
	"iter"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
)

// Child is what a [Predicate] knows of a child session.
type Child struct {
	SessionID string
	Name      string
	// Owner is the call or task that opened it.
	Owner event.Ref
	// Depth is 1 for the root's own children.
	Depth int
}

// A Predicate says whether to follow a child. It is asked once for each link and
// depth. The descendants of a child that is not followed stay unknown.
type Predicate func(Child) bool

// All is the [Predicate] that follows every child.
func All(Child) bool { return true }

// A selection is the work of one predicate.
type selection struct {
	follow    Predicate
	number    int // counts calls of Select
	count     int // of the nodes that are selected
	questions []question
	running   bool // a goroutine is asking the predicate
	// partial means that a node which is not selected may still come to be.
	partial bool
}

// A question is a link that awaits the predicate, at one depth.
type question struct {
	link  *link
	depth int
}

// depths has a bit for each depth at which a node is selected.
type depths uint16

func (d depths) has(depth int) bool { return d&(1<<depth) != 0 }

func (d depths) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for depth := range client.MaxDepth + 1 {
			if d.has(depth) && !yield(depth) {
				return
			}
		}
	}
}

// Select replaces the predicate, and asks it about every known child. Streams
// that stay selected are not disturbed. A child that no longer is keeps its data,
// as interrupted and detached. A nil predicate follows nothing.
func (t *Tree) Select(follow Predicate) {
	t.mu.Lock()
	defer t.mu.Unlock()
	old := t.selection
	t.selection = selection{follow: follow, number: old.number + 1, running: old.running, partial: true}
	for _, n := range t.nodes {
		n.depths = 0
	}
	for _, l := range t.root.links {
		l.exclude("")
		t.ask(l, 1)
	}
	t.startDeciding()
}

// reach notes that a node is selected at a depth, and asks about its children.
func (t *Tree) reach(n *node, depth int) {
	if n.depths.has(depth) {
		return
	}
	if n.depths == 0 {
		t.selection.count++
	}
	n.depths |= 1 << depth
	for _, l := range n.links {
		t.ask(l, depth+1)
	}
}

func (t *Tree) ask(l *link, depth int) {
	if t.selection.follow != nil {
		t.selection.questions = append(t.selection.questions, question{link: l, depth: depth})
	}
}

func (t *Tree) startDeciding() {
	s := &t.selection
	if t.observed() && !s.running && (len(s.questions) > 0 || s.partial) {
		s.running = true
		go t.decide()
	}
}

// decide answers questions in order, so that the limit admits the earliest.
func (t *Tree) decide() {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &t.selection
	for t.observed() && len(s.questions) > 0 {
		asked := *s
		s.questions = nil
		t.mu.Unlock()
		wanted := asked.consult()
		t.mu.Lock()
		if asked.number != s.number {
			continue
		}
		for i, q := range asked.questions {
			t.answer(q, wanted[i])
		}
	}
	if s.partial && len(s.questions) == 0 {
		s.partial = false
		t.planAll()
	}
	s.running = false
	t.signal()
}

func (s *selection) consult() []bool {
	wanted := make([]bool, len(s.questions))
	for i, q := range s.questions {
		child := q.link.Child
		child.Depth = q.depth
		wanted[i] = q.depth <= client.MaxDepth && s.follow(child)
	}
	return wanted
}

func (t *Tree) answer(q question, wanted bool) {
	l := q.link
	counted := l.to != nil && l.to.depths != 0
	switch {
	case l.cycle:
	case q.depth > client.MaxDepth:
		l.exclude(reducer.ReasonDepthLimit)
	case !wanted:
		l.exclude(reducer.ReasonPredicate)
	case t.selection.count >= t.opts.MaxChildren && !counted:
		l.exclude(reducer.ReasonSessionLimit)
	default:
		if l.to == nil {
			t.addNode(l)
		}
		l.to.routeThrough(l)
		t.reach(l.to, q.depth)
		l.to.reader.plan()
	}
}

func (l *link) exclude(reason reducer.Reason) {
	if l.to == nil && !l.cycle && l.reason != reason {
		l.reason = reason
		l.markDirty()
	}
}
