package web

import (
	"slices"
	"strings"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/ui"
)

// A painter renders the elements of one room, and collects the edits of a frame.
type painter struct {
	scope
	edits []edit
}

func (p *painter) emit(e edit) { p.edits = append(p.edits, e) }

// reshell follows a new rendering of an element.
func (p *painter) reshell(s *shell, html string) {
	if html != s.html {
		s.html = html
		p.emit(edit{Op: opShell, ID: s.id, HTML: html})
	}
}

// A threadView is the HTML of a thread. It has only the messages that some page has
// been given, so a change to any other costs nothing.
type threadView struct {
	// id is that of the element whose slot holds the messages.
	id       string
	thread   ui.Thread
	messages map[string]*messageView // by the message's id
	calls    map[string]*partView
	agents   map[string]*agentView
	nested   bool
}

func newThreadView(id string, thread ui.Thread, nested bool) *threadView {
	return &threadView{
		id:       id,
		thread:   thread,
		messages: map[string]*messageView{},
		calls:    map[string]*partView{},
		agents:   map[string]*agentView{},
		nested:   nested,
	}
}

type messageView struct {
	shell
	parts []*partView
	// look is what the shell was rendered from.
	look messageLook
}

// A messageLook is all that a message's own element shows.
type messageLook struct {
	status, ending      ui.Status
	result              string
	streaming, canRetry bool
}

type messageData struct {
	scope
	Message ui.Message
	// Nested means that it is in an agent's thread.
	Nested bool
}

func (t *threadView) write(p *painter, out *strings.Builder, from, to int) {
	for i := from; i < to; i++ {
		t.view(p, t.thread.Message(i)).write(p, out)
	}
}

func (m *messageView) write(p *painter, out *strings.Builder) {
	m.shell.write(out, func() {
		for _, part := range m.parts {
			part.write(p, out)
		}
	})
}

func (t *threadView) view(p *painter, m ui.Message) *messageView {
	v := t.messages[m.ID]
	if v != nil {
		return v
	}
	v = &messageView{shell: shell{id: childID(t.id, m.ID)}, look: lookOf(m)}
	v.html = t.renderMessage(p, v.id, m)
	for i := range m.Len() {
		v.parts = append(v.parts, t.newPart(p, v.id, m.Part(i)))
	}
	t.messages[m.ID] = v
	return v
}

func lookOf(m ui.Message) messageLook {
	return messageLook{status: m.Status, ending: m.Ending, result: m.Result, streaming: m.Streaming, canRetry: m.CanRetry}
}

func (t *threadView) renderMessage(p *painter, id string, m ui.Message) string {
	s := p.with(id)
	return s.element("message", messageData{scope: s, Message: m, Nested: t.nested})
}

// advance brings the view up to a later state of its thread. changes.All is not set.
func (t *threadView) advance(p *painter, thread ui.Thread, changes ui.ThreadChanges) {
	t.thread = thread
	// A message that moves is removed in one place and added in another, in either order.
	for _, change := range changes.Edits {
		if change.Kind == reducer.Removed {
			t.remove(p, change.ID)
		}
	}
	for _, change := range changes.Edits {
		switch change.Kind {
		case reducer.Added:
			t.insert(p, change.Index)
		case reducer.Changed:
			t.restate(p, change.Index, change.Parts)
		case reducer.Removed:
		}
	}
	for _, i := range changes.Restated {
		t.restate(p, i, nil)
	}
	if changes.Calls {
		t.restateCalls(p)
	}
	for _, change := range changes.Agents {
		t.advanceAgent(p, change)
	}
	for _, callID := range changes.Openers {
		if call := t.calls[callID]; call != nil {
			t.addAgents(p, call)
		}
	}
}

func (t *threadView) remove(p *painter, messageID string) {
	if v := t.messages[messageID]; v != nil {
		for _, part := range v.parts {
			t.forget(part)
		}
		delete(t.messages, messageID)
		p.emit(edit{Op: opRemove, ID: v.id})
	}
}

func (t *threadView) insert(p *painter, i int) {
	e := edit{Op: opInsert, ID: t.id}
	if i > 0 {
		before := t.messages[t.thread.Message(i-1).ID]
		if before == nil {
			return // no page has come this far back
		}
		e.After = before.id
	}
	e.HTML = htmlOf(func(out *strings.Builder) { t.write(p, out, i, i+1) })
	p.emit(e)
}

func (t *threadView) restate(p *painter, i int, parts []ui.Edit) {
	m := t.thread.Message(i)
	v := t.messages[m.ID]
	if v == nil {
		return
	}
	if look := lookOf(m); look != v.look || len(parts) > 0 && !m.Streaming {
		v.look = look
		p.reshell(&v.shell, t.renderMessage(p, v.id, m))
	}
	for _, change := range parts {
		t.editPart(p, v, m, change)
	}
}

func (t *threadView) editPart(p *painter, v *messageView, m ui.Message, change ui.Edit) {
	at := change.Index
	if change.Kind == reducer.Removed {
		t.forget(v.parts[at])
		p.emit(edit{Op: opRemove, ID: v.parts[at].id})
		v.parts = slices.Delete(v.parts, at, at+1)
		return
	}
	if change.Kind == reducer.Changed {
		t.advancePart(p, v.parts[at], m.Part(at))
		return
	}
	part := t.newPart(p, v.id, m.Part(at))
	e := edit{Op: opInsert, ID: v.id, HTML: htmlOf(func(out *strings.Builder) { part.write(p, out) })}
	if at > 0 {
		e.After = v.parts[at-1].id
	}
	v.parts = slices.Insert(v.parts, at, part)
	p.emit(e)
}

// restateCalls looks at the newest messages, as far back as pages have them.
func (t *threadView) restateCalls(p *painter) {
	for i := t.thread.Len() - 1; i >= 0; i-- {
		m := t.thread.Message(i)
		v := t.messages[m.ID]
		if v == nil {
			return
		}
		for j, part := range v.parts {
			if part.kind == ui.CallPart && part.status.Tone != ui.Good {
				t.advancePart(p, part, m.Part(j))
			}
		}
	}
}
