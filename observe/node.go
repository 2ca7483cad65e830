package observe

import (
	"slices"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// A node is one session. Several links lead to it if it is known by aliases.
// The tree's lock guards nodes, their readers and their links.
type node struct {
	tree    *Tree
	reader  reader
	reducer reducer.Reducer
	key     string

	seen        *view.View // at the last review
	unreviewed  bool
	interrupted bool // see setInterrupted
	behind      bool // counted in Tree.behind
	// gap is why it could not be read before it was restored. It shows until the next try.
	gap reducer.Reason

	links     []*link // in the order of opening
	linksByID map[string]*link
	dirty     []*link // links whose observation is out of date
	parents   []*link
	via       *link // the shortest way here
	depths    depths
}

// A link is one child.opened.
type link struct {
	Child
	from, to *node // to is nil unless the child has been selected
	line     int
	reason   reducer.Reason // why to is nil
	cycle    bool
	dirty    bool
	// awaited means that the child was probably working when it was found.
	awaited bool
	// unsettled are deliveries sent through it that the child has yet to settle.
	unsettled []string
}

// addNode makes the node that a link leads to.
func (t *Tree) addNode(via *link) {
	n := &node{tree: t, via: via, seen: new(view.View)}
	n.reader = reader{tree: t, node: n, policy: &childPolicy{node: n}}
	t.nodes = append(t.nodes, n)
	via.attach(n)
}

func (l *link) attach(n *node) {
	l.to = n
	l.reason = ""
	n.parents = append(n.parents, l)
	l.markDirty()
}

func (n *node) updateLink(change view.Link) {
	l := n.linksByID[change.SessionID]
	if l == nil {
		l = n.addLink(change)
	}
	l.unsettled = append(l.unsettled, change.Sent...)
	l.awaited = l.awaited || change.Awaited
	if change.Hinted && l.to != nil {
		l.to.reader.hint()
	}
}

func (n *node) addLink(opened view.Link) *link {
	l := &link{
		Child:   Child{SessionID: opened.SessionID, Name: opened.Name, Owner: opened.Owner},
		from:    n,
		line:    opened.Line,
		awaited: n.reader.phase == Live,
	}
	if n.linksByID == nil {
		n.linksByID = map[string]*link{}
	}
	n.linksByID[l.SessionID] = l
	n.links = append(n.links, l)
	for depth := range n.depths.all() {
		n.tree.ask(l, depth+1)
	}
	return l
}

func (n *node) recheckChildren() {
	for _, l := range n.links {
		if l.to != nil {
			l.to.reader.recheck()
		}
	}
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

// source returns the client's reader for the node's stream.
func (n *node) source() (*client.Reader, error) {
	if n.via == nil {
		return &n.tree.session.Reader, nil
	}
	parent, err := n.via.from.source()
	if err != nil {
		return nil, err
	}
	return parent.Child(event.Event{
		Data: event.ChildOpened{SessionID: n.via.SessionID},
		Meta: event.Meta{Position: event.Position{Line: n.via.line}},
	})
}

// identify gives a node the key that the server sent. If another node has that
// key, the link goes there instead, and identify returns false.
func (t *Tree) identify(n *node, key string) bool {
	same := t.byKey[key]
	if same == nil {
		n.key = key
		t.byKey[key] = n
		n.markDirty()
		return true
	}
	l := n.via
	selectedAt := n.depths
	t.removeNode(n)
	if l.from.descendsFrom(same, map[*node]bool{}) {
		l.to = nil
		l.cycle = true
		l.reason = reducer.ReasonCycle
		l.markDirty()
		return false
	}
	l.attach(same)
	same.routeThrough(l)
	for depth := range selectedAt.all() {
		t.reach(same, depth)
	}
	same.reader.plan()
	t.startDeciding()
	return false
}

func (t *Tree) removeNode(n *node) {
	if n.depths != 0 {
		t.selection.count--
	}
	n.depths = 0
	n.parents = nil
	n.reader.plan()
	t.nodes = slices.DeleteFunc(t.nodes, func(other *node) bool { return other == n })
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
