package js

import (
	"reflect"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/ops"
	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

// A model holds the state that a page has of a chat, and writes each change to it as a patch.
type model struct {
	words  *ui.Words
	nameOf func(id string) string
	window ops.Window
	snap   *store.Snapshot
	state  chatState
}

// chatState and what it holds have the shapes in types/state.d.ts.
type chatState struct {
	Revision uint64 `json:"revision"`
	controls
	Notices  []status `json:"notices"`
	Requests []ask    `json:"requests"`
	Earlier  int      `json:"earlier"`
	thread
	Upload upload    `json:"upload"`
	Words  wordTable `json:"words"`
}

type upload struct {
	MaxBytes int64  `json:"maxBytes"`
	Limit    string `json:"limit"`
	TooLarge string `json:"tooLarge"`
}

type controls struct {
	ID         string       `json:"id,omitzero"`
	Title      string       `json:"title"`
	Status     store.Status `json:"status"`
	TakesInput bool         `json:"takesInput"`
	Stoppable  string       `json:"stoppable,omitzero"`
	Connection status       `json:"connection,omitzero"`
	Activity   status       `json:"activity,omitzero"`
	Ending     status       `json:"ending,omitzero"`
	Usage      event.Usage  `json:"usage"`
}

func newModel(h *Handler, nameOf func(string) string) *model {
	words := h.opts.Words
	limit := upload{
		MaxBytes: h.opts.MaxUpload,
		Limit:    service.WithUploadLimit(words.AttachLimit, words, h.opts.MaxUpload),
		TooLarge: service.WithUploadLimit(words.TooLarge, words, h.opts.MaxUpload),
	}
	return &model{
		words:  words,
		nameOf: nameOf,
		window: ops.Window{Least: 1},
		state:  chatState{Upload: limit, Words: h.words},
	}
}

func (m *model) whole() ([]byte, error) {
	state, err := jsonout.Marshal(&m.state)
	return ops.Whole(m.state.Revision, state), err
}

// advance goes to a later snapshot, with at least count messages. It returns the patch,
// which is nil if nothing shows differently, or reports that it has started afresh.
func (m *model) advance(snap *store.Snapshot, count int) (patch []byte, restarted bool, err error) {
	m.window.Least = max(m.window.Least, count)
	old := m.snap
	m.snap = snap
	chat := ui.Of(snap, m.words)
	if old == nil {
		m.restart(chat)
		return nil, true, nil
	}
	changes := chat.Since(ui.Of(old, m.words))
	inside, ok := ops.Narrow(&m.window, old.Messages().Len(), changes.Edits,
		func(e *ui.Edit) (reducer.ChangeKind, *int) { return e.Kind, &e.Index })
	if changes.All || !ok {
		m.restart(chat)
		return nil, true, nil
	}

	w := ops.Begin(m.state.Revision, m.state.Revision+1)
	changes.Edits = inside
	now := chat.Thread()
	m.state.advance(w, now, m.window.From, changes.ThreadChanges)
	start := m.window.Start(now.Len())
	m.state.prepend(w, now, start, m.window.From)
	m.window.From = start
	ops.Required(w, "earlier", m.state.Earlier, start)
	m.state.Earlier = start
	if changes.Controls || !snap.SameStatus(old) || snap.ChatID() != old.ChatID() {
		m.advanceControls(w, chat)
	}
	if w.Empty() {
		return nil, false, nil
	}
	m.state.Revision++
	patch, err = w.End()
	return patch, false, err
}

func (m *model) restart(chat ui.Chat) {
	m.window.Least = max(m.window.Least, len(m.state.Messages))
	m.window.From = max(chat.Thread().Len()-m.window.Least, 0)
	m.state.Revision++
	m.state.Earlier = m.window.From
	m.state.thread = threadOf(chat.Thread(), m.window.From)
	m.setControls(chat)
}

func (m *model) setControls(chat ui.Chat) {
	m.state.controls = controls{
		Title:      chat.Title(),
		Status:     m.snap.Status(),
		TakesInput: chat.TakesInput(),
		Stoppable:  chat.Stoppable(),
		Connection: statusOf(chat.Connection()),
		Activity:   statusOf(chat.Activity()),
		Ending:     statusOf(chat.Ending()),
		Usage:      m.snap.View().Usage().Total,
	}
	if id := m.snap.ChatID(); id != "" {
		m.state.ID = m.nameOf(id)
	}
	m.state.Notices = convert(chat.Notices(), statusOf)
	m.state.Requests = convert(chat.Requests(), askOf)
}

func (m *model) advanceControls(w *ops.Writer, chat ui.Chat) {
	was := m.state
	m.setControls(chat)
	if was.controls != m.state.controls {
		ops.Members(w, was.controls, m.state.controls)
	}
	if !slices.Equal(was.Notices, m.state.Notices) {
		ops.Set(w, m.state.Notices, "notices")
	}
	ops.List(w, "requests", was.Requests, m.state.Requests,
		func(a *ask) string { return a.ID },
		func(was, is *ask) bool { return reflect.DeepEqual(was, is) })
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
