package js

import (
	"slices"
	"strings"

	"github.com/evestore/evestore/internal/ops"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/ui"
)

// A thread is what a page has of the messages of the root or of an agent.
type thread struct {
	Messages []*message `json:"messages"`
	// calls has the parts by the id of their call, so that an agent's change finds its place.
	calls map[string]*part
	// source is the state that it has been brought up to.
	source ui.Thread
}

type message struct {
	messageFields
	Parts []*part `json:"parts"`
}

type part struct {
	partFields
	// Agents is nil unless it is a call that shows.
	Agents []*agent `json:"agents,omitzero"`

	in *message
	// callID is set even while the call is hidden.
	callID string
}

type agent struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status status `json:"status"`
	thread
}

func threadOf(source ui.Thread, from int) thread {
	t := thread{calls: map[string]*part{}, source: source}
	for i := from; i < source.Len(); i++ {
		t.Messages = append(t.Messages, t.newMessage(source.Message(i)))
	}
	return t
}

func (t *thread) newMessage(source ui.Message) *message {
	m := &message{messageFields: messageFieldsOf(source)}
	for i := range source.Len() {
		m.Parts = append(m.Parts, t.newPart(m, source.Part(i)))
	}
	return m
}

func (t *thread) newPart(in *message, source ui.Part) *part {
	p := &part{partFields: partFieldsOf(source), in: in, callID: source.Call.ID}
	if p.callID != "" {
		t.calls[p.callID] = p
	}
	if source.Kind == ui.CallPart {
		p.Agents = convert(source.Call.Agents(), newAgent)
	}
	return p
}

func newAgent(source ui.Agent) *agent {
	return &agent{ID: source.ID, Name: source.Name, Status: statusOf(source.Status), thread: threadOf(source.Thread, 0)}
}

// forget allows for a part that moves, and is added before it is removed.
func (t *thread) forget(parts ...*part) {
	for _, p := range parts {
		if t.calls[p.callID] == p {
			delete(t.calls, p.callID)
		}
	}
}

// prepend adds the source's messages from start up to the first that the thread has.
func (t *thread) prepend(w *ops.Writer, source ui.Thread, start, first int) {
	var earlier []*message
	for i := start; i < first; i++ {
		m := t.newMessage(source.Message(i))
		ops.Insert(w, "messages", len(earlier), m)
		earlier = append(earlier, m)
	}
	t.Messages = slices.Insert(t.Messages, 0, earlier...)
}

// advance brings the thread, which begins at the source's message first, up to that
// source. The indexes of the edits count from there. changes.All is not set.
func (t *thread) advance(w *ops.Writer, source ui.Thread, first int, changes ui.ThreadChanges) {
	for _, edit := range changes.Edits {
		switch at := edit.Index; edit.Kind {
		case reducer.Added:
			t.Messages = slices.Insert(t.Messages, at, t.newMessage(source.Message(first+at)))
			ops.Insert(w, "messages", at, t.Messages[at])
		case reducer.Removed:
			t.forget(t.Messages[at].Parts...)
			t.Messages = slices.Delete(t.Messages, at, at+1)
			w.Remove("messages", at)
		case reducer.Changed:
			t.restate(w, at, source.Message(first+at), edit.Parts)
		}
	}
	for _, i := range changes.Restated {
		if i >= first {
			t.restate(w, i-first, source.Message(i), nil)
		}
	}
	if changes.Calls {
		t.restateCalls(w, source, first)
	}
	for _, change := range changes.Agents {
		t.advanceAgent(w, source, first, change)
	}
	for _, callID := range changes.Openers {
		if p := t.calls[callID]; p != nil {
			t.restateCall(w, source, first, p)
		}
	}
	t.source = source
}

func (t *thread) restate(w *ops.Writer, index int, source ui.Message, edits []ui.Edit) {
	m := t.Messages[index]
	w.At("messages", index, func() {
		if fields := messageFieldsOf(source); fields != m.messageFields {
			ops.Members(w, m.messageFields, fields)
			m.messageFields = fields
		}
		for _, edit := range edits {
			switch at := edit.Index; edit.Kind {
			case reducer.Added:
				m.Parts = slices.Insert(m.Parts, at, t.newPart(m, source.Part(at)))
				ops.Insert(w, "parts", at, m.Parts[at])
			case reducer.Removed:
				t.forget(m.Parts[at])
				m.Parts = slices.Delete(m.Parts, at, at+1)
				w.Remove("parts", at)
			case reducer.Changed:
				w.At("parts", at, func() { m.Parts[at].restate(w, source.Part(at)) })
			}
		}
	})
}

func (t *thread) restateCall(w *ops.Writer, source ui.Thread, first int, p *part) {
	index := lastIndex(t.Messages, p.in)
	t.restate(w, index, source.Message(first+index), []ui.Edit{{Kind: reducer.Changed, Index: lastIndex(p.in.Parts, p)}})
}

func (t *thread) restateCalls(w *ops.Writer, source ui.Thread, first int) {
	for i, m := range t.Messages {
		var edits []ui.Edit
		for j, p := range m.Parts {
			if p.Kind == ui.CallPart && p.Status.Tone != ui.Good {
				edits = append(edits, ui.Edit{Kind: reducer.Changed, Index: j})
			}
		}
		if len(edits) > 0 {
			t.restate(w, i, source.Message(first+i), edits)
		}
	}
}

func (p *part) restate(w *ops.Writer, source ui.Part) {
	fields := partFieldsOf(source)
	more, grew := strings.CutPrefix(fields.Text.Value, p.Text.Value)
	if grew && more != "" && p.Text.Valid {
		w.Append("text", more)
		p.Text = fields.Text
	}
	if fields != p.partFields {
		ops.Members(w, p.partFields, fields)
		p.partFields = fields
	}
	p.restateAgents(w, source)
}

// restateAgents adds those that are new. The others have changes of their own.
func (p *part) restateAgents(w *ops.Writer, source ui.Part) {
	switch {
	case source.Kind != ui.CallPart && p.Agents != nil:
		p.Agents = nil
		w.Delete("agents")
	case source.Kind != ui.CallPart:
	case p.Agents == nil:
		p.Agents = convert(source.Call.Agents(), newAgent)
		ops.Set(w, p.Agents, "agents")
	default:
		for i, now := range source.Call.Agents() {
			if i == len(p.Agents) || p.Agents[i].ID != now.ID {
				p.Agents = slices.Insert(p.Agents, i, newAgent(now))
				ops.Insert(w, "agents", i, p.Agents[i])
			}
		}
	}
}

func (t *thread) advanceAgent(w *ops.Writer, source ui.Thread, first int, change ui.AgentChange) {
	p := t.calls[change.CallID]
	if p == nil {
		return // the page has not come that far back
	}
	i := slices.IndexFunc(p.Agents, func(a *agent) bool { return a.ID == change.ID })
	if i < 0 {
		t.restateCall(w, source, first, p)
		return
	}
	w.At("messages", lastIndex(t.Messages, p.in), func() {
		w.At("parts", lastIndex(p.in.Parts, p), func() { p.advanceAgent(w, i, change) })
	})
}

func (p *part) advanceAgent(w *ops.Writer, i int, change ui.AgentChange) {
	a := p.Agents[i]
	switch {
	case a.source == change.Thread && a.Status == statusOf(change.Status):
		// It was made for this very patch.
	case change.All:
		p.Agents[i] = newAgent(change.Agent)
		w.Remove("agents", i)
		ops.Insert(w, "agents", i, p.Agents[i])
	default:
		w.At("agents", i, func() {
			ops.Required(w, "status", a.Status, statusOf(change.Status))
			a.advance(w, change.Thread, 0, change.ThreadChanges)
		})
		a.Status = statusOf(change.Status)
	}
}

// lastIndex searches from the end, where things happen.
func lastIndex[T comparable](items []T, item T) int {
	i := len(items) - 1
	for items[i] != item {
		i--
	}
	return i
}
