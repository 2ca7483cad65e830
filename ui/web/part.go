package web

import (
	"html/template"
	"slices"
	"strings"

	"github.com/evestore/evestore/ui"
)

// A partView is the HTML of a part. Its slot holds a text's blocks, or a call's agents.
type partView struct {
	shell
	kind      ui.PartKind
	streaming bool

	prose prose // of a text

	source ui.Part // of a call
	status ui.Status
	agents []*agentView
}

type partData struct {
	scope
	ui.Part
	// View is what the template of the call's own tool made, if there is one.
	View template.HTML
}

type agentView struct {
	shell
	*threadView
	key    string
	status ui.Status
}

type agentData struct {
	scope
	Agent ui.Agent
}

func (t *threadView) newPart(p *painter, messageID string, part ui.Part) *partView {
	id := childID(messageID, part.Key)
	v := &partView{shell: shell{id: id}, prose: prose{partID: id}}
	v.html = v.render(p, part)
	if v.isText() {
		v.prose.parse(part, p.Words)
	}
	if part.Call.ID != "" {
		t.calls[part.Call.ID] = v
		for _, agent := range part.Call.Agents() {
			v.agents = append(v.agents, t.newAgent(p, agent))
		}
	}
	return v
}

func (t *threadView) forget(part *partView) {
	if t.calls[part.source.Call.ID] != part {
		return
	}
	delete(t.calls, part.source.Call.ID)
	for _, agent := range part.agents {
		delete(t.agents, agent.key)
	}
}

func (v *partView) isText() bool { return v.kind == ui.Markdown || v.kind == ui.Reasoning }

func (v *partView) render(p *painter, part ui.Part) string {
	v.kind = part.Kind
	v.streaming = part.Streaming
	v.status = part.Call.Status
	data := partData{scope: p.with(v.id), Part: part}
	if part.Call.ID != "" {
		v.source = part
	}
	if name := "tool:" + part.Call.Name; part.Kind == ui.CallPart && p.handler.opts.Templates.Lookup(name) != nil {
		view, _ := data.render(name, data) // if it fails, the call shows as any other
		data.View = template.HTML(view)
	}
	return data.element(string(part.Kind), data)
}

func (v *partView) write(p *painter, out *strings.Builder) {
	v.shell.write(out, func() {
		v.prose.write(out)
		for _, agent := range v.agents {
			agent.writeAll(p, out)
		}
	})
}

func (t *threadView) advancePart(p *painter, v *partView, part ui.Part) {
	if !v.isText() || part.Kind != v.kind || part.Streaming != v.streaming {
		p.reshell(&v.shell, v.render(p, part))
	}
	if part.Call.ID != "" {
		t.addAgents(p, v)
	}
	if v.isText() {
		v.prose.advance(p, part)
	}
}

func (t *threadView) newAgent(p *painter, agent ui.Agent) *agentView {
	id := childID(t.id, "agent:"+agent.ID)
	v := &agentView{shell: shell{id: id}, threadView: newThreadView(id, agent.Thread, true), key: agent.ID}
	v.html = v.render(p, agent)
	t.agents[agent.ID] = v
	return v
}

func (v *agentView) render(p *painter, agent ui.Agent) string {
	v.status = agent.Status
	s := p.with(v.shell.id)
	return s.element("agent", agentData{scope: s, Agent: agent})
}

func (v *agentView) writeAll(p *painter, out *strings.Builder) {
	v.shell.write(out, func() { v.threadView.write(p, out, 0, v.thread.Len()) })
}

func (t *threadView) advanceAgent(p *painter, change ui.AgentChange) {
	v := t.agents[change.ID]
	switch {
	case v == nil:
		if call := t.calls[change.CallID]; call != nil {
			t.addAgents(p, call)
		}
	case v.thread == change.Thread && v.status == change.Status: // it came with its call, in this frame
	case change.All:
		v.threadView = newThreadView(v.shell.id, change.Thread, true)
		v.html = v.render(p, change.Agent)
		p.emit(edit{Op: opWhole, ID: v.shell.id, HTML: htmlOf(func(out *strings.Builder) { v.writeAll(p, out) })})
	default:
		if change.Status != v.status {
			p.reshell(&v.shell, v.render(p, change.Agent))
		}
		if v.thread != change.Thread {
			v.advance(p, change.Thread, change.ThreadChanges)
		}
	}
}

// addAgents shows those of a call's agents that are new.
func (t *threadView) addAgents(p *painter, call *partView) {
	after := ""
	for i, agent := range t.thread.AgentsOf(call.source.Call.ID) {
		v := t.agents[agent.ID]
		if v == nil {
			t.reveal(p, call)
			v = t.newAgent(p, agent)
			call.agents = slices.Insert(call.agents, min(i, len(call.agents)), v)
			p.emit(edit{Op: opInsert, ID: call.id, After: after, HTML: htmlOf(func(out *strings.Builder) { v.writeAll(p, out) })})
		}
		after = v.shell.id
	}
}

// reveal shows a hidden call for its agent's sake.
func (t *threadView) reveal(p *painter, call *partView) {
	if call.kind == ui.Hidden {
		part := call.source
		part.Kind = ui.CallPart
		p.reshell(&call.shell, call.render(p, part))
	}
}
