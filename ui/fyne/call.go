package evefyne

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// callContent is what a call's view depends on.
type callContent struct {
	label         string
	status        ui.Status
	input, output event.JSON
	// draft is the input while the model writes it.
	draft string
}

func (m *Messages) callNode(id string, part ui.Part) sheet.Node {
	type content struct {
		callContent
		decision ui.Decision
		open     bool
	}
	call := part.Call
	c := content{
		callContent: callContent{label: call.Label, status: call.Status, input: call.Input, output: call.Output},
		decision:    part.Decision,
		open:        m.unfolded[id],
	}
	if call.Input == "" {
		c.draft = call.InputText()
	}
	own := sheet.Leaf("call", c, func(p *sheet.Pen) {
		if view := m.toolView(p, call, c.callContent); view != nil {
			p.Row(sheet.Row{Name: bold(call.Label), Badge: badge(call.Status)})
			p.Object(view)
		} else {
			m.writeFold(p, id, fold{name: bold(call.Label), badge: badge(call.Status), open: c.open})
			m.writeDetails(p.Indented(callIndent), call, c.open)
		}
		writeIfAny(p.Indented(callIndent), sheet.Span{Text: call.Status.Detail, Ink: sheet.Bad})
		writeDecision(p.Indented(callIndent), c.decision)
	})
	agents := call.Agents()
	return sheet.Node{Key: part.Key, Len: 1 + len(agents), Child: func(i int) sheet.Node {
		if i == 0 {
			return own
		}
		return m.agentNode(id+"/"+agents[i-1].ID, agents[i-1])
	}}
}

// callIndent is that of a call's name.
const callIndent = 7.5

func (m *Messages) writeDetails(p *sheet.Pen, call ui.Call, open bool) {
	if !open {
		return
	}
	words := m.feed.opts.Words
	if !p.Fits(call.Label) {
		p.Text(plain(call.Label))
	}
	for _, detail := range [...]struct{ name, text string }{{words.Input, call.InputText()}, {words.Output, call.OutputText()}} {
		if detail.text != "" {
			p.Text(aside(detail.name))
			p.Code(detail.text)
			p.Gap(1)
		}
	}
}

// A heldView stays while its call is the same, so that a change of width leaves its state alone.
type heldView struct {
	*fyne.Container
	of callContent
}

// toolView returns the host's view of a call, or nil.
func (m *Messages) toolView(p *sheet.Pen, call ui.Call, content callContent) fyne.CanvasObject {
	create := m.feed.opts.Tools[call.Name]
	if create == nil {
		return nil
	}
	held := sheet.Keep(p, "view", func() *heldView { return &heldView{Container: container.NewStack()} })
	if held.of != content {
		held.of = content
		held.RemoveAll()
		held.Add(create(call)) // it leaves nil out
	}
	if len(held.Objects) == 0 {
		return nil
	}
	return held.Container
}

func (m *Messages) agentNode(id string, agent ui.Agent) sheet.Node {
	type content struct {
		fold
		detail string
	}
	c := content{fold: fold{name: plain(agent.Name), badge: badge(agent.Status), open: m.unfolded[id]}, detail: agent.Status.Detail}
	children := []sheet.Node{sheet.Leaf("heading", c, func(p *sheet.Pen) {
		m.writeFold(p, id, c.fold)
		if c.open {
			writeIfAny(p.Indented(callIndent), aside(c.detail))
		}
	})}
	if c.open {
		children = append(children, m.threadNode(id, agent.Thread))
	}
	node := sheet.Group("agent "+agent.ID, children...)
	node.Nested = true
	return node
}
