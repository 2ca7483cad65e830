package patch

import (
	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/ops"
	"github.com/evestore/evestore/internal/selectors"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// A Feed writes the patches for one front end that has only the newest messages.
//
// Its state is a snapshot's JSON with "earlier", the number of messages that are left
// out. It has the agents that its messages' calls opened, each with all of its own
// messages, and the failures of its messages' turns. Its revisions are the feed's own.
//
// A Feed serves one store, and one goroutine at a time.
type Feed struct {
	window   ops.Window
	revision uint64
	// sent is nil when the next patch is to hold the whole state.
	sent    *store.Snapshot
	excerpt excerpt
}

// NewFeed returns a feed that begins with so many of the newest messages, and at least
// one. Messages that come later add to those. If a single patch would more than double
// them, it holds a whole state with the newest again.
func NewFeed(newest int) *Feed { return &Feed{window: ops.Window{Least: max(newest, 1)}} }

// Earlier makes the next patch bring up to count earlier messages.
func (f *Feed) Earlier(count int) {
	const plenty = 1 << 30
	f.window.Least = min(f.size(), plenty) + min(max(count, 0), plenty-1)
}

// Restart makes the next patch hold the whole state, as a mirror asks for after a gap.
func (f *Feed) Restart() {
	f.window.Least = f.size()
	f.sent = nil
}

func (f *Feed) size() int {
	if f.sent == nil {
		return f.window.Least
	}
	return max(f.window.Least, f.sent.Messages().Len()-f.window.From)
}

// Next returns the patch that leads to a snapshot, which may be that of the last call.
func (f *Feed) Next(now *store.Snapshot) (patch []byte, err error) {
	f.revision++
	patch, err = f.next(now)
	f.sent = now
	if err != nil {
		f.Restart()
	}
	return patch, err
}

func (f *Feed) next(now *store.Snapshot) ([]byte, error) {
	old := f.sent
	if old == nil {
		return f.whole(now)
	}
	earlier := f.window.From
	changes := now.ChangesSince(old)
	inside, ok := ops.Narrow(&f.window, old.Messages().Len(), changes.Messages,
		func(c *reducer.MessageChange) (reducer.ChangeKind, *int) { return c.Kind, &c.Index })
	if !ok {
		return f.whole(now)
	}
	start := f.window.Start(now.Messages().Len())
	for i := start; i < f.window.From; i++ {
		inside = append(inside, reducer.MessageChange{Kind: reducer.Added, Index: i - start, New: now.Messages().At(i)})
	}
	f.window.From = start
	changes.Messages = inside

	w := ops.Begin(f.revision-1, f.revision)
	updateHead(w, old, now)
	ops.Required(w, "earlier", earlier, start)
	f.excerpt.update(w, old.Conversation(), now.Conversation(), changes)
	return w.End()
}

// A feedState has the members of a snapshot's JSON.
type feedState struct {
	Revision   uint64             `json:"revision"`
	Status     store.Status       `json:"status"`
	Session    client.Cursor      `json:"session,omitzero"`
	Connection store.Connection   `json:"connection"`
	Gone       observe.Gone       `json:"gone,omitzero"`
	Saved      *store.Saved       `json:"saved,omitzero"`
	Error      string             `json:"error,omitzero"`
	Earlier    int                `json:"earlier"`
	Messages   []*reducer.Message `json:"messages"`
	Agents     map[string]agent   `json:"agents"`
	selectors.Present
	TurnFailures map[string]event.ErrorInfo `json:"turnFailures"`
}

func (f *Feed) whole(snap *store.Snapshot) ([]byte, error) {
	messages := snap.Messages()
	f.window.From = max(messages.Len()-f.window.Least, 0)
	state := feedState{
		Revision:   f.revision,
		Status:     snap.Status(),
		Session:    snap.Cursor(),
		Connection: snap.Connection(),
		Error:      textOf(snap.Err()),
		Earlier:    f.window.From,
		Present:    selectors.Of(snap.View()),
	}
	state.Gone, _ = snap.Gone()
	if saved, kept := snap.Saved(); kept {
		state.Saved = &saved
	}
	for i := f.window.From; i < messages.Len(); i++ {
		state.Messages = append(state.Messages, messages.At(i))
	}
	f.excerpt, state.Agents = newExcerpt(snap.Conversation(), state.Messages)
	state.TurnFailures = f.excerpt.failures
	data, err := jsonout.Marshal(&state)
	return ops.Whole(f.revision, data), err
}
