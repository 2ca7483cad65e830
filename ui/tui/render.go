package tui

import (
	"image"
	"strings"

	"charm.land/bubbles/v2/key"
	"github.com/charmbracelet/x/ansi"

	"github.com/evestore/evestore/ui/viewer"
)

// Render returns the component as text that fills its bounds exactly.
func (m *Model) Render() string {
	if m.bounds.Empty() {
		return ""
	}
	l := m.fit()
	summary := m.viewer.Summary()
	screen := make([]string, m.bounds.Dy())
	// Parts that share lines are placed from left to right.
	place := func(r image.Rectangle, draw func(width int) []string) {
		if r.Empty() {
			return
		}
		lines := draw(r.Dx())
		for i := range r.Dy() {
			if r.Min.X > 0 {
				screen[r.Min.Y+i] += divider
			}
			if i < len(lines) {
				screen[r.Min.Y+i] += lines[i]
			} else {
				screen[r.Min.Y+i] += spaces(r.Dx())
			}
		}
	}
	place(l.summary, func(width int) []string { return []string{m.drawSummary(width, summary)} })
	place(l.axis, func(width int) []string { return []string{m.drawAxis(width, summary)} })
	place(l.tree, func(width int) []string { return m.drawTree(width, l.tree.Dy()) })
	place(l.pane, func(width int) []string { return m.pane.draw(m.paneContent(), m.colors, width, l.pane.Dy()) })
	place(l.notice, m.drawNotice)
	place(l.footer, func(width int) []string { return []string{m.drawFooter(width, summary, !l.pane.Empty())} })
	return strings.Join(screen, "\n")
}

const dividerWidth = 3

var divider = string(faint) + " │ " + ansi.ResetStyle

func (m *Model) drawSummary(width int, summary viewer.Summary) string {
	connection := min(ansi.StringWidth(summary.Connection.Text)+1, width/2)
	if width < narrow && summary.Connection.Tone == viewer.Good {
		connection = 0
	}
	l := newLine(width - connection)
	l.add(bold, " "+ansi.Truncate(summary.Title, width/3, "…"))
	for _, fact := range summary.Facts {
		if !l.addWhole(m.colors[fact.Tone], "  "+fact.Text) {
			break
		}
	}
	right := newLine(connection)
	right.add(m.colors[summary.Connection.Tone], " "+summary.Connection.Text)
	return l.String() + right.String()
}

func (m *Model) drawNotice(width int) (lines []string) {
	for _, text := range m.noticeLines() {
		l := newLine(width)
		l.add(m.colors[viewer.Urgent], text)
		lines = append(lines, l.String())
	}
	return lines
}

func (m *Model) paneContent() viewer.Detail {
	if m.mode != helping {
		return m.viewer.Detail()
	}
	k := &m.keys
	help := viewer.Detail{Key: "?", Title: m.viewer.Words().Keys.Help}
	for _, binding := range usable(k.Up, k.PageUp, k.First, k.Fold, k.Toggle, k.FoldAll, k.Details, k.Read, k.ScrollDown,
		k.NextFailure, k.NextRequest, k.Search, k.NextMatch, k.NextFilter, k.Zoom, k.Back, k.Help, m.quitKey()) {
		help.Fields = append(help.Fields, viewer.Field{Label: binding.Key, Text: binding.Desc})
	}
	return help
}

func (m *Model) quitKey() key.Binding {
	return when(!m.embedded, m.keys.Quit)
}

func when(useful bool, binding key.Binding) key.Binding {
	binding.SetEnabled(useful && binding.Enabled())
	return binding
}

func usable(bindings ...key.Binding) (helps []key.Help) {
	for _, binding := range bindings {
		if binding.Enabled() {
			helps = append(helps, binding.Help())
		}
	}
	return helps
}

// drawFooter shows the keys that are of most use now, and always those that lead on.
func (m *Model) drawFooter(width int, summary viewer.Summary, hasPane bool) string {
	k := &m.keys
	var useful, always []key.Help
	var input string
	switch m.mode {
	case typing:
		input = m.input.View()
		always = usable(k.Accept, k.Back)
	case browsing:
		narrowed := summary.Matches != ""
		useful = usable(when(narrowed, k.NextMatch), when(narrowed, k.Back), when(hasPane, k.Read), k.Details,
			when(summary.Failures > 0, k.NextFailure), when(summary.Requests > 0, k.NextRequest), k.Search, k.NextFilter, k.Fold, k.Zoom)
		always = usable(k.Help, m.quitKey())
	default:
		useful = usable(k.Up, k.PageUp)
		always = usable(k.Back, m.quitKey())
	}
	right := newLine(width - min(ansi.StringWidth(input), width))
	addHelp(right, always)
	rightWidth := ansi.StringWidth(string(right.text))
	left := newLine(width - rightWidth)
	left.add("", input)
	addHelp(left, useful)
	return left.String() + string(right.text)
}

func addHelp(l *line, helps []key.Help) {
	for _, help := range helps {
		if ansi.StringWidth(help.Key+help.Desc)+3 > l.room {
			return
		}
		l.add(bold, " "+help.Key)
		l.add(faint, " "+help.Desc+" ")
	}
}
