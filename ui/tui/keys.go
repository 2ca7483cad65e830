package tui

import (
	"math"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/evestore/evestore/ui/viewer"
)

// Keys are the key bindings. Of each pair, the first has the help for both.
type Keys struct {
	Up, Down, PageUp, PageDown, First, Last key.Binding
	Fold, Unfold, FoldAll, UnfoldAll        key.Binding
	Toggle, Zoom                            key.Binding
	Details, Read, ScrollDown, ScrollUp     key.Binding
	Search, NextMatch, PreviousMatch        key.Binding
	NextFilter, PreviousFilter              key.Binding
	NextFailure, PreviousFailure            key.Binding
	NextRequest, PreviousRequest            key.Binding
	Accept, Back, Help, Quit                key.Binding
}

// DefaultKeys returns the usual bindings, with their help in the given words.
func DefaultKeys(words *viewer.Words) *Keys {
	w := words.Keys
	helped := func(label, help string, keys ...string) key.Binding {
		return key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, help))
	}
	plain := func(keys ...string) key.Binding { return key.NewBinding(key.WithKeys(keys...)) }
	return &Keys{
		Up: helped("↑↓", w.Move, "up", "k"), Down: plain("down", "j"),
		PageUp: helped("pgup pgdn", w.Page, "pgup", "ctrl+u"), PageDown: plain("pgdown", "ctrl+d"),
		First: helped("g G", w.Ends, "home", "g"), Last: plain("end", "G"),
		Fold: helped("←→", w.Fold, "left", "h"), Unfold: plain("right", "l"),
		FoldAll: helped("- +", w.FoldAll, "-"), UnfoldAll: plain("+", "="),
		Toggle:     helped("space", w.Toggle, "space"),
		Zoom:       helped("z", w.Zoom, "z"),
		Details:    helped("enter", w.Details, "enter"),
		Read:       helped("tab", w.Read, "tab"),
		ScrollDown: helped("J K", w.Scroll, "J", "shift+down"), ScrollUp: plain("K", "shift+up"),
		Search:    helped("/", w.Search, "/"),
		NextMatch: helped("n N", w.Match, "n"), PreviousMatch: plain("N"),
		NextFilter: helped("s S", w.Filter, "s"), PreviousFilter: plain("S"),
		NextFailure: helped("f F", w.Failure, "f"), PreviousFailure: plain("F"),
		NextRequest: helped("r R", w.Request, "r"), PreviousRequest: plain("R"),
		Accept: helped("enter", w.Accept, "enter"),
		Back:   helped("esc", w.Back, "esc"),
		Help:   helped("?", w.Help, "?"),
		Quit:   helped("q", w.Quit, "q", "ctrl+c"),
	}
}

// An action is what a key does.
type action struct {
	on key.Binding
	do func()
}

func perform(msg tea.KeyPressMsg, actions []action) bool {
	for _, a := range actions {
		if key.Matches(msg, a.on) {
			a.do()
			return true
		}
	}
	return false
}

func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	m.notice = ""
	isText := m.mode == typing && msg.Text != ""
	switch {
	case isText:
		return m.edit(msg)
	case key.Matches(msg, m.keys.Quit) && !m.embedded:
		return tea.Quit
	case m.mode == browsing:
		perform(msg, m.browsingActions())
	case m.mode != typing:
		perform(msg, m.readingActions())
	case !perform(msg, m.typingActions()):
		return m.edit(msg)
	}
	return nil
}

func (m *Model) browsingActions() []action {
	k := &m.keys
	v := m.viewer
	page := max(m.layout().tree.Dy()-1, 1)
	return []action{
		{k.Up, func() { v.Move(-1) }},
		{k.Down, func() { v.Move(1) }},
		{k.PageUp, func() { v.Move(-page) }},
		{k.PageDown, func() { v.Move(page) }},
		{k.First, v.First},
		{k.Last, v.Last},
		{k.Fold, v.Fold},
		{k.Unfold, v.Unfold},
		{k.FoldAll, v.FoldAll},
		{k.UnfoldAll, v.UnfoldAll},
		{k.Toggle, func() { v.Toggle(v.Selected().Key) }},
		{k.Zoom, v.Zoom},
		{k.Details, m.toggleDetails},
		{k.Read, m.read},
		{k.ScrollDown, func() { m.pane.scroll(1) }},
		{k.ScrollUp, func() { m.pane.scroll(-1) }},
		{k.Search, m.beginSearch},
		{k.NextMatch, func() { v.NextMatch(1) }},
		{k.PreviousMatch, func() { v.NextMatch(-1) }},
		{k.NextFilter, func() { v.NextFilter(1) }},
		{k.PreviousFilter, func() { v.NextFilter(-1) }},
		{k.NextFailure, func() { v.NextFailure(1) }},
		{k.PreviousFailure, func() { v.NextFailure(-1) }},
		{k.NextRequest, func() { v.NextRequest(1) }},
		{k.PreviousRequest, func() { v.NextRequest(-1) }},
		{k.Back, m.back},
		{k.Help, func() { m.mode = helping }},
	}
}

func (m *Model) readingActions() []action {
	k := &m.keys
	page := max(m.layout().pane.Dy()-2, 1)
	scroll := func(lines int) func() { return func() { m.pane.scroll(lines) } }
	return []action{
		{k.Up, scroll(-1)}, {k.ScrollUp, scroll(-1)},
		{k.Down, scroll(1)}, {k.ScrollDown, scroll(1)},
		{k.PageUp, scroll(-page)},
		{k.PageDown, scroll(page)}, {k.Toggle, scroll(page)},
		{k.First, scroll(-math.MaxInt32)},
		{k.Last, scroll(math.MaxInt32)},
		{k.Back, m.browse}, {k.Details, m.browse}, {k.Read, m.browse}, {k.Help, m.browse},
	}
}

func (m *Model) typingActions() []action {
	return []action{
		{m.keys.Up, func() { m.viewer.NextMatch(-1) }},
		{m.keys.Down, func() { m.viewer.NextMatch(1) }},
		{m.keys.Accept, m.browse},
		{m.keys.Back, m.back},
	}
}

func (m *Model) browse() { m.mode = browsing }

// read holds the selection, which would otherwise follow the work.
func (m *Model) read() {
	m.viewer.Move(0)
	m.mode = reading
}

// back undoes one thing at a time.
func (m *Model) back() {
	switch {
	case m.mode == typing || m.viewer.Query() != "":
		m.viewer.Search("")
		m.browse()
	case m.viewer.Filter().State != "":
		m.viewer.SetFilter("")
	case m.details == open:
		m.details = openIfWide
	}
}

func (m *Model) toggleDetails() {
	switch {
	case !m.layout().pane.Empty():
		m.details = closed
	case m.canSplit():
		m.details = open
	default:
		m.read()
	}
}

func (m *Model) beginSearch() {
	m.mode = typing
	m.input.SetValue(m.viewer.Query())
	m.input.CursorEnd()
	m.input.Focus()
}

func (m *Model) edit(msg tea.Msg) (cmd tea.Cmd) {
	m.input, cmd = m.input.Update(msg)
	m.viewer.Search(m.input.Value())
	return cmd
}
