package observe

import (
	"slices"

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

// A question is a link that awaits the predicate, at one depth.
type question struct {
	link  *link
	depth int
}

// Select replaces the predicate, and asks it about every known child. Streams
// that stay selected are not disturbed. A child that no longer is keeps its data,
// as interrupted and detached. A nil predicate follows nothing.
func (t *Tree) Select(follow Predicate) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.follow, t.questions, t.selected, t.sweep = follow, nil, 0, true
	t.selection++
	for _, n := range t.nodes {
		n.depths = 0
	}
	for _, l := range t.root.links {
		t.exclude(l, "")
		t.ask(l, 1)
	}
	t.startDeciding()
}

// reach notes that a node is selected at a depth, and asks about its children.
func (t *Tree) reach(n *node, depth int) {
	if n.depths&(1<<depth) != 0 {
		return
	}
	if n.depths == 0 {
		t.selected++
	}
	n.depths |= 1 << depth
	for _, l := range n.links {
		t.ask(l, depth+1)
	}
}

func (t *Tree) ask(l *link, depth int) {
	if t.follow != nil {
		t.questions = append(t.questions, question{l, depth})
	}
}

func (t *Tree) startDeciding() {
	if t.session != nil && !t.deciding && (len(t.questions) > 0 || t.sweep) {
		t.deciding = true
		go t.decide()
	}
}

// decide answers questions in order, so that the limit admits the earliest.
func (t *Tree) decide() {
	t.mu.Lock()
	for t.session != nil && len(t.questions) > 0 {
		asked, follow, selection := t.questions, t.follow, t.selection
		t.questions = nil
		t.mu.Unlock()
		wanted := make([]bool, len(asked))
		for i, q := range asked {
			child := q.link.Child
			child.Depth = q.depth
			wanted[i] = q.depth <= client.MaxDepth && follow(child)
		}
		t.mu.Lock()
		for i := 0; i < len(asked) && selection == t.selection; i++ {
			t.answer(asked[i], wanted[i])
		}
	}
	if t.sweep && len(t.questions) == 0 {
		t.sweep = false
		for _, n := range t.nodes {
			t.schedule(n)
		}
	}
	t.deciding = false
	t.mu.Unlock()
	t.onChange()
}

func (t *Tree) answer(q question, wanted bool) {
	switch l := q.link; {
	case l.cycle:
	case q.depth > client.MaxDepth:
		t.exclude(l, reducer.ReasonDepthLimit)
	case !wanted:
		t.exclude(l, reducer.ReasonPredicate)
	case t.selected >= t.maxChildren && (l.to == nil || l.to.depths == 0):
		t.exclude(l, reducer.ReasonSessionLimit)
	default:
		if l.to == nil {
			t.attach(l, t.newNode(l, new(reducer.Reducer)))
		}
		l.to.routeThrough(l)
		t.reach(l.to, q.depth)
		t.schedule(l.to)
	}
}

func (t *Tree) exclude(l *link, reason reducer.Reason) {
	if l.to == nil && !l.cycle && l.reason != reason {
		l.reason = reason
		l.markDirty()
	}
}

// identify gives a node the key that the server sent. If another node has that
// key, the link goes there instead, and identify returns false.
func (t *Tree) identify(n *node, key string) bool {
	same := t.byKey[key]
	if same == nil {
		n.key, t.byKey[key] = key, n
		n.markDirty()
		return true
	}
	l, depths := n.via, n.depths
	if n.depths = 0; depths != 0 {
		t.selected--
	}
	n.parents = nil
	t.schedule(n)
	t.nodes = slices.DeleteFunc(t.nodes, func(other *node) bool { return other == n })
	if l.from.descendsFrom(same, map[*node]bool{}) {
		l.to, l.cycle, l.reason = nil, true, reducer.ReasonCycle
		l.markDirty()
		return false
	}
	t.attach(l, same)
	same.routeThrough(l)
	for depth := range client.MaxDepth + 1 {
		if depths&(1<<depth) != 0 {
			t.reach(same, depth)
		}
	}
	t.schedule(same)
	t.startDeciding()
	return false
}
