package reducer

import (
	"cmp"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
)

// A Reducer folds one session's lines. The zero value is ready and empty.
//
// Lines only change the tables. Publishing compares the tables with those last
// published and brings the messages up to date, so a part that begins and ends
// between two snapshots is rendered once.
type Reducer struct {
	folder     fold.Folder
	edit       persist.Edit
	checkpoint event.Checkpoint
	recorder   recorder
	layout     layout
	sharers    map[string][]int // the calls whose output another call holds

	placeholders placeholders
	answers      answers
	observations persist.Map[int, *Observation]
	published    *Conversation
	stale        bool
	// whenGone is the conversation as its lines left it, while the session is gone.
	whenGone *Conversation
}

// begin readies the Reducer for a change.
func (r *Reducer) begin() {
	if r.published == nil {
		r.folder = fold.From(fold.Empty())
		r.edit = persist.NewEdit()
		r.recorder.history.lineage = new(lineage)
		r.published = &empty
	}
	r.stale = true
}

// Checkpoint returns where reading continues.
func (r *Reducer) Checkpoint() event.Checkpoint { return r.checkpoint }

// Apply folds a line and reports whether it was new. A replayed line is dropped.
func (r *Reducer) Apply(line event.Line) bool {
	if line.Next.Position <= r.checkpoint.Position {
		return false
	}
	r.SetGone(false)
	r.begin()
	r.folder.Apply(line.Events)
	r.recorder.record(r.edit, &line, &r.folder.Tables)
	r.checkpoint = line.Next
	r.folder.Position = line.Next.Position
	if r.recorder.backlogged() {
		r.Conversation()
	}
	return true
}

// Observe sets what is known of a child. It does nothing if the session has not
// opened that child.
func (r *Reducer) Observe(sessionID string, o Observation) {
	if r.published == nil {
		return
	}
	if o.Conversation == nil {
		o.Conversation = &empty
	}
	i, child := r.folder.Children.Find(sessionID)
	if old, ok := r.observations.Get(i); child != nil && (ok && *old != o || !ok && o != unobserved) {
		r.begin()
		r.observations.Set(r.edit, i, &o)
	}
}

// Conversation publishes the current state. It returns the same pointer until
// something changes.
func (r *Reducer) Conversation() *Conversation {
	if !r.stale {
		return cmp.Or(r.published, &empty)
	}
	c := &Conversation{observations: r.observations}
	fold.Seal(&c.view, r.folder.Publish(), nil)
	s := update{Reducer: r, view: &c.view, now: c.tables(), old: r.published.tables()}
	s.run()
	c.messages = r.layout.messages
	c.history = r.recorder.history
	if r.whenGone != nil {
		c.history = r.whenGone.history
	}
	r.published = c
	r.stale = false
	r.edit = persist.NewEdit()
	return c
}
