package chat

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// An agentPane is the tree of child agents, above the messages of the selected one.
type agentPane struct {
	root     fyne.CanvasObject
	tree     *widget.List
	hint     *widget.Label
	messages *messageList

	nodes    []agentNode // parents first
	selected []string    // a path, since rows move as agents are added
	drawn    *reducer.Conversation
}

type agentNode struct {
	path  []string
	agent reducer.Agent
}

func newAgentPane() *agentPane {
	p := &agentPane{hint: caption(""), messages: newMessageList()}
	p.tree = widget.NewList(
		func() int { return len(p.nodes) },
		func() fyne.CanvasObject { return newAgentRow() },
		func(i widget.ListItemID, row fyne.CanvasObject) { row.(*agentRow).show(p.nodes[i]) },
	)
	p.tree.HideSeparators = true
	p.tree.OnSelected = func(i widget.ListItemID) {
		p.selected = p.nodes[i].path
		p.showMessages(p.nodes[i].agent.Observation.Conversation)
	}
	split := container.NewVSplit(
		container.NewBorder(inset(4, 8, heading("Agents")), nil, nil, nil, inset(0, 8, p.tree)),
		container.NewStack(p.messages, container.NewCenter(p.hint)),
	)
	split.Offset = 0.42
	p.root = panel(split)
	p.showMessages(new(reducer.Conversation))
	return p
}

func (p *agentPane) update(snap *store.Snapshot) {
	p.nodes = nil
	for path, agent := range snap.Walk() {
		p.nodes = append(p.nodes, agentNode{slices.Clone(path), agent})
	}
	p.tree.Refresh()
	i := slices.IndexFunc(p.nodes, func(n agentNode) bool { return slices.Equal(n.path, p.selected) })
	if i < 0 {
		p.selected = nil
		p.tree.UnselectAll()
		p.showMessages(new(reducer.Conversation))
		return
	}
	p.tree.Select(i)
	p.showMessages(p.nodes[i].agent.Observation.Conversation)
}

func (p *agentPane) showMessages(c *reducer.Conversation) {
	p.messages.apply(c.ChangesSince(p.drawn).Messages)
	p.drawn = c
	switch {
	case len(p.nodes) == 0:
		setOptionalText(p.hint, "No work is delegated yet.")
	case p.selected == nil:
		setOptionalText(p.hint, "Select an agent to read along.")
	default:
		setOptionalText(p.hint, "")
	}
}

type agentRow struct {
	widget.BaseWidget
	indent      *fyne.Container
	name, state *widget.Label
}

func newAgentRow() *agentRow {
	r := &agentRow{name: &widget.Label{Truncation: fyne.TextTruncateEllipsis}, state: caption("")}
	r.indent = inset(0, 0, widget.NewIcon(theme.AccountIcon()))
	r.ExtendBaseWidget(r)
	return r
}

func (r *agentRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewBorder(nil, nil, r.indent, container.NewCenter(r.state), r.name))
}

func (r *agentRow) show(n agentNode) {
	r.indent.Layout = layout.NewCustomPaddedLayout(0, 0, 6+20*float32(len(n.path)-1), -6)
	r.name.Text = n.agent.Name
	agentBadge(n.agent.Observation).showOn(r.state)
	r.Refresh()
}
