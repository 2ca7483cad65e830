package observe

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/reducer"
)

// DefaultMaxChildren is how many descendants a tree follows by default.
const DefaultMaxChildren = 4096

// Options configures a [Tree].
type Options struct {
	// Follow selects the children. The default follows none.
	Follow Predicate
	// Budget limits live streams. The default is the tree's own, of 128.
	Budget *Budget
	// MaxChildren limits the descendants that are followed.
	MaxChildren int
	// OnChange is called, from any goroutine, when [Tree.Update] has news.
	OnChange func()
}

// A Tree reads the descendants of one root session. Its owner reads the root.
type Tree struct {
	budget      *Budget
	maxChildren int
	onChange    func()

	mu      sync.Mutex
	session *client.Reader // nil while stopped
	root    *node
	nodes   []*node // every descendant that has been read
	byKey   map[string]*node
	behind  int // running nodes that have not caught up

	follow    Predicate
	selection int // counts calls of Select
	selected  int // nodes that count towards maxChildren
	questions []question
	deciding  bool
	sweep     bool // nodes may have lost their selection
}

// NewTree returns a stopped tree for the session with the id, which root folds.
// Only [Tree.Update] and [Tree.Restore] touch root, so the caller's own lock can
// guard it.
func NewTree(sessionID string, root *reducer.Reducer, opts Options) *Tree {
	t := &Tree{
		budget: opts.Budget, maxChildren: cmp.Or(opts.MaxChildren, DefaultMaxChildren),
		onChange: opts.OnChange, follow: opts.Follow, root: &node{reducer: root, depths: 1},
	}
	if t.budget == nil {
		t.budget = NewBudget(DefaultStreams)
	}
	if t.onChange == nil {
		t.onChange = func() {}
	}
	key, _ := jsonout.Marshal([]string{"local", sessionID}) // strings always marshal
	t.byKey = map[string]*node{string(key): t.root}
	return t
}

// Start begins or resumes reading through the root's reader.
func (t *Tree) Start(root *client.Reader) { t.setSession(root) }

// Stop ends every read. The children keep their data.
func (t *Tree) Stop() { t.setSession(nil) }

func (t *Tree) setSession(root *client.Reader) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.session = root
	for _, n := range t.nodes {
		t.schedule(n)
	}
	t.startDeciding()
}

// Update looks for news of children in the root's reducer, and writes the
// children's observations to it. It reports whether every selected descendant has
// caught up or is unavailable. It takes time in proportion to what changed.
func (t *Tree) Update() (caughtUp bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.scan(t.root)
	t.root.flush()
	return t.behind == 0 && len(t.questions) == 0 && !t.deciding && (t.session != nil || t.selected == 0)
}

// Restore gives a stopped tree a descendant that was read before, so that reading
// continues from there. The path is the one that [reducer.Conversation.Walk]
// gives. Parents come first.
func (t *Tree) Restore(path []string, key string, read *reducer.Reducer) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var l *link
	for n, rest := t.root, path; len(rest) > 0; n, rest = l.to, rest[1:] {
		if l != nil && l.cycle {
			return nil
		}
		if n != nil {
			t.scan(n)
		}
		if l = n.linkTo(rest[0]); l == nil {
			return fmt.Errorf("no session opened the child %q", rest[0])
		}
	}
	if l != nil && l.to == nil && !l.cycle {
		n := t.newNode(l, read)
		if t.attach(l, n); key == "" || t.identify(n, key) {
			t.scan(n)
			n.caughtUp, n.done = n.seen.Ended(), n.seen.Ended()
		}
	}
	return nil
}

func (t *Tree) newNode(via *link, r *reducer.Reducer) *node {
	n := &node{reducer: r, via: via}
	t.nodes = append(t.nodes, n)
	return n
}

func (t *Tree) attach(l *link, n *node) {
	l.to, l.reason, n.parents = n, "", append(n.parents, l)
	l.markDirty()
}

// scan finds the children that a node has opened or hinted at since last time.
func (t *Tree) scan(n *node) {
	old, now := n.tables(), tablesOf(n.reducer)
	if n.seen = now; old.Facts == now.Facts {
		return
	}
	for _, i := range now.Children.Changed(&old.Children) {
		row := now.Children.At(i)
		if i < len(n.links) {
			if l := n.links[i]; l.to != nil && row.Signs != old.Children.At(i).Signs {
				t.sign(l.to)
			}
			continue
		}
		l := &link{Child: Child{SessionID: row.ID, Name: row.Name, Owner: row.Owner}, from: n, row: i, line: row.Line}
		n.links = append(n.links, l)
		for depth := range client.MaxDepth + 1 {
			if n.depths&(1<<depth) != 0 {
				t.ask(l, depth+1)
			}
		}
	}
	t.startDeciding()
}
