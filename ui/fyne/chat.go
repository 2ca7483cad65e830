package evefyne

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// A Chat is a whole panel for one store.
type Chat struct {
	piece
	// Its pieces, for their methods and callbacks.
	Messages *Messages
	Notices  *Notices
	Requests *Requests
	Composer *Composer
	Agents   *Agents

	feed             *Feed
	header           *header
	rule, agentsRule *widget.Separator
	panel            *fyne.Container

	// title, if set, is better than the chat's own.
	title    string
	own      heading
	ownAt    int
	tree     paneChoice
	controls chatControls
}

// A paneChoice is what a person has said about a pane that is shown where there is room.
type paneChoice int

const (
	ifThereIsRoom paneChoice = iota
	opened
	closed
)

func (choice paneChoice) shows(hasRoom bool) bool {
	return choice == opened || choice == ifThereIsRoom && hasRoom
}

// chatControls is what decides which of a chat's own controls are there.
type chatControls struct{ hasAgents, showsAgent bool }

const (
	paneWidth = 250
	// roomForPane is the width from which a pane stands beside the messages, not in their place.
	roomForPane = 700
)

// NewChat returns a panel for a store, which may be nil for now.
func NewChat(s *store.Store, opts *Options) *Chat {
	f := NewFeed(s, opts)
	c := &Chat{
		Messages:   NewMessages(f),
		Notices:    NewNotices(f),
		Requests:   NewRequests(f),
		Composer:   NewComposer(f),
		Agents:     NewAgents(f),
		feed:       f,
		header:     newHeader(f.opts.Words),
		rule:       widget.NewSeparator(),
		agentsRule: widget.NewSeparator(),
	}
	c.panel = arrangement{arrange: c.arrange, least: atLeast(280, 240)}.of(
		c.header.Container, c.rule, c.Messages, c.agentsRule, c.Agents, c.Notices, c.Requests, c.Composer)
	c.header.back.OnTapped = func() { c.showAgent() }
	c.header.agents.OnTapped = c.toggleAgents
	c.Agents.OnSelected = c.showAgent
	c.Agents.Hide()
	c.Notices.resized = c.rearrange
	c.Requests.resized = c.rearrange
	c.Composer.resized = c.rearrange
	c.contain(&c.Messages.piece, &c.Notices.piece, &c.Requests.piece, &c.Composer.piece, &c.Agents.piece)
	c.extend(c, c.panel, func() func() { return f.listen(c.draw) })
	return c
}

// Feed returns the chat's, for its bindings.
func (c *Chat) Feed() *Feed { return c.feed }

// SetStore switches to another store, or to none. The old one's draft is kept for it.
func (c *Chat) SetStore(s *store.Store) { c.feed.SetStore(s) }

func (c *Chat) rearrange() { rearrange(c.panel) }

func (c *Chat) draw() {
	f := c.feed
	if c.ownAt != f.controls {
		c.ownAt = f.controls
		c.own = heading{title: f.chat.Title(), status: f.chat.Connection()}
	}
	now := heading{title: cmp.Or(c.title, c.own.title), status: c.own.status}
	if f.store == nil {
		now = heading{title: c.title}
	}
	if f.store == nil && f.problem == "" {
		now.status = ui.Status{Text: f.opts.Words.Loading, Tone: ui.Busy}
	}
	c.Messages.catchUp()
	thread := f.chat.Thread()
	agent, showsAgent := thread.Agent(c.Messages.agent...)
	if showsAgent {
		now = heading{title: agent.Name, status: agent.Status}
	}
	c.header.show(now)

	controls := chatControls{hasAgents: thread.NumAgents() > 0, showsAgent: showsAgent}
	if controls == c.controls {
		return
	}
	c.controls = controls
	if !showsAgent {
		c.Agents.Select()
	}
	if !controls.hasAgents && c.tree == opened {
		c.tree = ifThereIsRoom
	}
	c.rearrange()
}

func (c *Chat) showAgent(path ...string) {
	c.Messages.ShowAgent(path...)
	if !c.Messages.Visible() {
		c.tree = ifThereIsRoom
	}
	c.draw()
	c.rearrange()
}

func (c *Chat) toggleAgents() {
	c.tree = opened
	if c.Agents.Visible() {
		c.tree = closed
	}
	c.rearrange()
}

func (c *Chat) arrange(size fyne.Size) {
	line := c.Theme().Size(theme.SizeNameSeparatorThickness)
	top := c.header.MinSize().Height
	showIf(c.controls.hasAgents, c.header.agents)
	showIf(c.controls.showsAgent, c.header.back)
	put(c.header.Container, 0, 0, size.Width, top)
	rearrange(c.header.Container)
	put(c.rule, 0, top, size.Width, line)
	top += line

	hasRoom := size.Width >= roomForPane
	showsTree := c.controls.hasAgents && c.tree.shows(hasRoom)
	width := size.Width
	if showsTree && hasRoom {
		width -= paneWidth
	}
	bottom := c.arrangeDock(width, top, size.Height)
	put(c.Messages, 0, top, width, bottom-top)
	if hasRoom {
		put(c.agentsRule, size.Width-paneWidth, top, line, size.Height-top)
		put(c.Agents, size.Width-paneWidth+line, top, paneWidth-line, size.Height-top)
	} else {
		put(c.Agents, 0, top, width, bottom-top)
	}
	showIf(hasRoom || !showsTree, c.Messages)
	showIf(hasRoom && showsTree, c.agentsRule)
	showIf(showsTree, c.Agents)
}

// arrangeDock stacks upwards what is below the messages, so that a notice moves no
// request. It returns where they begin.
func (c *Chat) arrangeDock(width, top, bottom float32) float32 {
	column := min(width, (sheet.ColumnWidth+2)*c.Theme().Size(theme.SizeNameText))
	height := c.Composer.MinSize().Height
	bottom -= height
	put(c.Composer, (width-column)/2, bottom, column, height)
	const largestShare = 0.6
	for _, d := range []*dock{&c.Requests.dock, &c.Notices.dock} {
		height = d.heightAt(width, max(bottom-top, 0)*largestShare)
		bottom -= height
		put(d, 0, bottom, width, height)
	}
	return bottom
}
