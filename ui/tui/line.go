package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/evestore/evestore/ui/viewer"
)

// A style is the escape sequence that begins it. The empty style is plain text.
type style string

func styleOf(s ansi.Style) style { return style(s.String()) }

var (
	bold     = styleOf(ansi.Style{}.Bold())
	faint    = styleOf(ansi.Style{}.Faint())
	reversed = styleOf(ansi.Style{}.Reverse(true))
)

// A palette has a style for each tone. Bubble Tea reduces colours to what the terminal
// has, so nothing is told by colour alone.
type palette map[viewer.Tone]style

func colors(busy, good, urgent, bad ansi.Color) palette {
	in := func(color ansi.Color) style { return styleOf(ansi.Style{}.ForegroundColor(color)) }
	return palette{viewer.Muted: faint, viewer.Busy: in(busy), viewer.Good: in(good), viewer.Urgent: in(urgent), viewer.Bad: in(bad)}
}

// anyBackground is for a terminal that has not said whether it is light or dark.
var anyBackground = colors(ansi.Cyan, ansi.Green, ansi.Magenta, ansi.Red)

func paletteFor(dark bool) palette {
	if dark {
		return colors(ansi.IndexedColor(75), ansi.IndexedColor(78), ansi.IndexedColor(221), ansi.IndexedColor(203))
	}
	return colors(ansi.IndexedColor(25), ansi.IndexedColor(28), ansi.IndexedColor(130), ansi.IndexedColor(160))
}

// A line is written from left to right, and never grows past its room.
type line struct {
	text []byte
	room int
}

func newLine(width int) *line { return &line{room: width} }

// add cuts text that does not fit, and marks the cut.
func (l *line) add(s style, text string) {
	if l.room <= 0 || text == "" {
		return
	}
	width := ansi.StringWidth(text)
	if width > l.room {
		text = ansi.Truncate(text, l.room, "…")
		// A wide character may leave a column over, in which nothing should follow.
		text += spaces(l.room - ansi.StringWidth(text))
		width = l.room
	}
	l.room -= width
	l.text = append(l.text, s...)
	l.text = append(l.text, text...)
	if s != "" {
		l.text = append(l.text, ansi.ResetStyle...)
	}
}

// addWhole adds text only if all of it fits.
func (l *line) addWhole(s style, text string) bool {
	fits := ansi.StringWidth(text) <= l.room
	if fits {
		l.add(s, text)
	}
	return fits
}

// addRight adds text at the right of a column of some width.
func (l *line) addRight(s style, text string, width int) {
	l.add("", spaces(width-ansi.StringWidth(text)))
	l.add(s, ansi.Truncate(text, width, "…"))
}

// String fills the rest with spaces.
func (l *line) String() string { return string(l.text) + spaces(l.room) }

func spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }
