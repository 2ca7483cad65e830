package evefyne

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// Agents is the tree of a chat's nested agents, with how each stands.
type Agents struct {
	piece
	// OnSelected gets the path of the agent that a person chose, for [Messages.ShowAgent].
	OnSelected func(path ...string)

	feed     *Feed
	sheet    *sheet.Sheet
	store    *store.Store
	selected []string
}

// NewAgents returns the tree of a feed. To see inside them, the store must follow its agents.
func NewAgents(f *Feed) *Agents {
	a := &Agents{feed: f, sheet: sheet.New()}
	a.sheet.Margin = 2
	body := arrangement{arrange: func(size fyne.Size) { a.sheet.Resize(size) }, least: atLeast(narrowest, 64)}.of(a.sheet)
	a.extend(a, body, func() func() { return f.listen(a.draw) })
	return a
}

// Select marks an agent or, without a path, none. It does not call OnSelected.
func (a *Agents) Select(path ...string) {
	a.catchUp()
	a.selected = slices.Clone(path)
	a.draw()
}

func (a *Agents) catchUp() {
	if a.store != a.feed.store {
		a.store = a.feed.store
		a.selected = nil
		a.sheet.Reset()
	}
}

func (a *Agents) draw() {
	a.catchUp()
	a.sheet.SetRoot(a.agentsNode(nil, a.feed.chat.Thread()))
}

func (a *Agents) agentsNode(parent []string, thread ui.Thread) sheet.Node {
	return sheet.Node{Key: "agents", Len: thread.NumAgents(), Nested: parent != nil, Child: func(i int) sheet.Node {
		agent := thread.AgentAt(i)
		path := append(slices.Clip(parent), agent.ID)
		return sheet.Group(agent.ID, a.rowNode(path, agent), a.agentsNode(path, agent.Thread))
	}}
}

func (a *Agents) rowNode(path []string, agent ui.Agent) sheet.Node {
	type content struct {
		name     string
		status   ui.Status
		selected bool
	}
	c := content{name: agent.Name, status: agent.Status, selected: slices.Equal(path, a.selected)}
	return sheet.Leaf("row", c, func(p *sheet.Pen) {
		p.Row(sheet.Row{Name: plain(c.name), Badge: badge(c.status), Icon: theme.AccountIcon(), Selected: c.selected, OnTapped: func() {
			a.Select(path...)
			if a.OnSelected != nil {
				a.OnSelected(path...)
			}
		}})
	})
}
