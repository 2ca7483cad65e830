package evefyne

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// Messages is the list of a chat's messages, with its calls and nested agents. It
// follows the end of the chat until the reader scrolls up.
type Messages struct {
	piece
	feed   *Feed
	sheet  *sheet.Sheet
	latest *widget.Button

	// store and sent are the feed's, as of the last frame.
	store    *store.Store
	sent     int
	agent    []string
	unfolded map[string]bool
	// copied is the message that was last copied.
	copied string
	// activity is worked out only when the feed's controls have changed since activityAt.
	activity   ui.Status
	activityAt int
}

// NewMessages returns the list for a feed.
func NewMessages(f *Feed) *Messages {
	m := &Messages{feed: f, sheet: sheet.New(), unfolded: map[string]bool{}}
	m.latest = widget.NewButtonWithIcon(f.opts.Words.Latest, theme.MoveDownIcon(), m.sheet.ScrollToEnd)
	m.latest.Hide()
	m.sheet.Tail = true
	m.sheet.Column = true
	m.sheet.Words = f.opts.Words
	m.sheet.OnPlaced = func() { showIf(!m.sheet.AtEnd(), m.latest) }
	body := arrangement{arrange: m.arrange, least: atLeast(narrowest, 64)}.of(m.sheet, m.latest)
	m.extend(m, body, func() func() { return f.listen(m.draw) })
	return m
}

func (m *Messages) arrange(size fyne.Size) {
	m.sheet.Resize(size)
	button := m.latest.MinSize()
	pad := m.Theme().Size(theme.SizeNamePadding)
	put(m.latest, size.Width-button.Width-4*pad, size.Height-button.Height-2*pad, button.Width, button.Height)
}

// ShowAgent shows a nested agent's messages in place of the chat's, given the path
// from [Agents]. Without a path it shows the chat's again, as it does after a message
// is sent or the store is switched.
func (m *Messages) ShowAgent(path ...string) {
	m.catchUp()
	m.setAgent(path)
	m.draw()
}

func (m *Messages) setAgent(path []string) {
	if !slices.Equal(m.agent, path) {
		m.agent = slices.Clone(path)
		m.sheet.Reset()
	}
}

// catchUp takes note of another store or a message sent.
func (m *Messages) catchUp() {
	f := m.feed
	if m.store != f.store {
		m.store = f.store
		m.agent = nil
		m.copied = ""
		clear(m.unfolded)
		m.sheet.Reset()
	}
	if m.sent != f.sent {
		m.sent = f.sent
		m.setAgent(nil)
		m.sheet.FollowEnd()
	}
}

func (m *Messages) draw() {
	m.catchUp()
	f := m.feed
	if m.activityAt != f.controls {
		m.activityAt = f.controls
		m.activity = f.chat.Activity()
	}
	thread := f.chat.Thread()
	agent, showsAgent := thread.Agent(m.agent...)
	snap := f.snap.Load()
	switch {
	case showsAgent:
		m.sheet.SetRoot(withEnd(m.threadNode("", agent.Thread), aside(agent.Status.Detail)))
	case thread.Len() > 0:
		m.sheet.SetRoot(withEnd(m.threadNode("", thread), badge(m.activity)))
	case f.takesInput() && (snap.Cursor().SessionID == "" || store.CaughtUp(snap)):
		m.sheet.SetRoot(sheet.Group("", sheet.Leaf("welcome", true, m.writeWelcome)))
	default:
		m.sheet.SetRoot(sheet.Node{})
	}
}

// withEnd adds a last line, which keeps its room while it is empty.
func withEnd(thread sheet.Node, text sheet.Span) sheet.Node {
	end := sheet.Leaf("end", text, func(p *sheet.Pen) {
		p.Gap(1)
		p.Text(text)
		p.Gap(1)
	})
	return sheet.Node{Len: thread.Len + 1, Child: func(i int) sheet.Node {
		if i == thread.Len {
			return end
		}
		return thread.Child(i)
	}}
}

func (m *Messages) writeWelcome(p *sheet.Pen) {
	f := m.feed
	heading := bold(f.opts.Words.Welcome)
	heading.Scale = 1.25
	p.Gap(6)
	p.Text(heading)
	p.Gap(3)
	var buttons []sheet.Button
	for _, text := range f.opts.Suggestions {
		buttons = append(buttons, sheet.Button{Name: text, Label: text, OnTapped: func() { m.suggest(text) }})
	}
	p.Buttons(buttons...)
}

// suggest sends one suggestion, however fast they are tapped.
func (m *Messages) suggest(text string) {
	if f := m.feed; f.lastShown == nil || isClosed(f.lastShown) && f.latest().Messages().Len() == 0 {
		f.send(client.Text(text), func() {})
	}
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (m *Messages) toggle(id string) {
	m.unfolded[id] = !m.unfolded[id]
	m.sheet.Hold()
	m.draw()
}

func (m *Messages) copy(id, text string) {
	fyne.CurrentApp().Clipboard().SetContent(text)
	m.copied = id
	m.draw()
}
