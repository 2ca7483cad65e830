package viewer

import (
	"cmp"
	"time"

	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
)

// Options configures a [Model]. The zero value is ready.
type Options struct {
	// Words defaults to [English].
	Words *Words
	// Shared leaves out the links and codes of sign-ins, in whatever text they occur,
	// for a view that others than the chat's owner may see.
	Shared bool
	// Recorded measures open spans to the trace's own latest time, not to the clock.
	// A Model does that anyway while the connection is closed.
	Recorded bool
}

// A Model is one person's view of one trace.
type Model struct {
	words    *Words
	recorded bool
	secrets  *secrets // nil unless shared

	follower   trace.Follower
	connection store.Connection
	now        time.Time
	root       *node

	query  query
	filter trace.State
	// folds are the person's choices by key, true for folded. Those made under a search
	// or filter end with it.
	folds, narrowedFolds map[string]bool
	unfolding            Unfolding

	pilot         Pilot
	selected, top cursor
	zoom          cursor
	height        int

	// The selected span's long fields, which are asked for in every frame.
	reasoning, text, input, output formatted
}

// New returns the model of an empty trace. opts may be nil.
func New(opts *Options) *Model {
	opts = cmp.Or(opts, new(Options))
	m := &Model{words: opts.Words, recorded: opts.Recorded, height: defaultHeight}
	if m.words == nil {
		m.words = English()
	}
	if opts.Shared {
		m.secrets = new(secrets)
	}
	m.root = &node{span: &trace.Span{Kind: trace.Session, Key: "session0", Name: string(trace.Session), State: trace.Idle}}
	m.Restore(State{})
	return m
}

const defaultHeight = 16

// Words returns the model's words, which include those for a view's own controls.
func (m *Model) Words() *Words { return m.words }

// Update shows a snapshot.
func (m *Model) Update(snap *store.Snapshot) {
	m.Show(m.follower.Follow(snap.Cursor().SessionID, snap.Conversation()), snap.Connection())
}

// Show is [Model.Update] for a trace that was made elsewhere, such as by one
// [trace.Follower] for many viewers. The trace of another session starts afresh.
func (m *Model) Show(root *trace.Span, connection store.Connection) {
	old := m.root
	m.connection = connection
	newSecrets := m.secrets.learn(old.span, root)
	switch {
	case old.span.ID != "" && old.span.ID != root.ID:
		m.root = &node{span: root}
		m.Restore(State{Search: m.query.text, Filter: m.filter})
	case newSecrets && m.narrowed():
		m.root = m.grow(nil, root, false, nil)
	default:
		m.root = m.grow(old, root, false, nil)
	}
	m.Tick()
	m.steer()
}

// Moving reports whether durations and bars change with the clock alone.
func (m *Model) Moving() bool { return !m.recorded && m.isLive() }

// isLive reports whether work is open, and news of it would arrive.
func (m *Model) isLive() bool {
	return m.connection.State != store.Closed && m.root.span.Counts.Open > 0
}

// Tick reads the clock again.
func (m *Model) Tick() {
	m.now = m.root.span.Latest
	if now := time.Now(); m.Moving() && now.After(m.now) {
		m.now = now
	}
}
