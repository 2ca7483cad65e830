package observe

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/internal/enum"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// defaultMaxChildren is how many descendants a tree follows by default.
const defaultMaxChildren = 4096

// Options configures a [Tree].
type Options struct {
	// Follow selects the children. The default follows none.
	Follow Predicate
	// FollowWhile, once the root has caught up, stops reading it by returning false.
	FollowWhile func(*view.View) bool
	// Budget limits the children's requests. The default is the tree's own, which
	// limits quiet children to [DefaultStreams].
	Budget *Budget
	// MaxChildren limits the descendants that are followed.
	MaxChildren int
	// Once catches up, and does not follow.
	Once bool
	// KeepEvents fills in [State.Events].
	KeepEvents bool
	// KeepTurns makes a state after each turn that settles live.
	KeepTurns bool
}

// A Tree reads one root session and its descendants.
type Tree struct {
	opts Options
	// firstBeat is random, so that trees which are made together do not poll together.
	firstBeat time.Time

	mu      sync.Mutex
	session *client.Session // nil until there is one
	demand  Demand
	root    *node
	nodes   []*node // every descendant that has been read
	byKey   map[string]*node
	// trustsQuiet is set by TrustQuietChildren.
	trustsQuiet bool

	news     bool // since the last Take
	changed  context.Context
	announce context.CancelFunc

	rootPolicy rootPolicy
	selection  selection
	journal    journal

	unreviewed   []*node // those with lines that review has not seen
	behind       int     // descendants that are yet to catch up
	catchUps     int     // completed so far
	revivals     int
	unauthorized map[*reader]bool
}

// Demand says what a tree's owner wants read.
type Demand struct {
	// Observed reads the selected children, and the root while FollowWhile agrees.
	Observed bool
	// Needed reads the root in any case.
	Needed bool
	// Expecting says that the root is about to write, as after a command.
	Expecting bool
	// Listening asks for [State.Listening], and has every child read up to the present.
	Listening bool
}

// NewTree returns a tree that has no session yet.
func NewTree(opts Options) *Tree {
	opts.MaxChildren = cmp.Or(opts.MaxChildren, defaultMaxChildren)
	t := &Tree{opts: opts, firstBeat: time.Now().Add(-rand.N(pollBeat))}
	t.selection.follow = opts.Follow
	t.rootPolicy = rootPolicy{tree: t, askedAt: notAsked}
	t.root = &node{tree: t, depths: 1, seen: new(view.View)}
	t.root.reader = reader{tree: t, node: t.root, policy: &t.rootPolicy}
	return t
}

// Origin says whether a session may have a past.
type Origin int

// The origins of a session.
const (
	Existing Origin = iota
	// Created was made just now, so all its lines are live.
	Created
)

func (o Origin) String() string {
	return enum.Name(o, "existing", "created")
}

// SetSession names the root, once. Without a session the tree stays offline.
func (t *Tree) SetSession(id string, session *client.Session, origin Origin) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.session = session
	key, _ := jsonout.Marshal([]string{"local", id}) // strings always marshal
	t.byKey = map[string]*node{string(key): t.root}
	if origin == Created {
		t.root.reader.start()
		t.root.reader.caughtUpTo(t.root.reader.asked)
	}
	t.planAll()
}

// Set starts and stops reading. What has been read stays.
func (t *Tree) Set(demand Demand) {
	t.mu.Lock()
	defer t.mu.Unlock()
	old := t.demand
	if demand == old {
		return
	}
	t.demand = demand
	root := &t.root.reader
	if demand.Expecting && !old.Expecting {
		root.expect()
	}
	if demand.Listening && !old.Listening {
		for _, n := range t.nodes {
			n.reader.recheck()
		}
	}
	if demand.Observed != old.Observed {
		t.planAll()
	} else {
		root.plan()
	}
}

// Close stops all reading for good.
func (t *Tree) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.session = nil
	t.planAll()
}

func (t *Tree) planAll() {
	t.root.reader.plan()
	for _, n := range t.nodes {
		n.reader.plan()
	}
	t.startDeciding()
}

// Show replaces what the root's conversation shows ahead of its stream.
func (t *Tree) Show(pending reducer.Pending) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.root.reducer.SetPending(pending)
}

// Check has the root read up to its present end. That is done when [State.Checked]
// has reached the number that it returns.
func (t *Tree) Check() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	root := &t.root.reader
	if root.phase == Live || root.poll != nil && root.poll.stage != queued {
		root.asked++
		root.plan()
	}
	return max(root.asked, root.answered+1)
}

// Changed returns a context that ends once [Tree.Take] may have news. Being a
// context, it can be waited for without a goroutine.
func (t *Tree) Changed() context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed, t.announce = context.WithCancel(context.Background())
	}
	if t.news {
		t.announce()
	}
	return t.changed
}

func (t *Tree) signal() {
	t.news = true
	if t.changed != nil {
		t.announce()
	}
}
