package tui

import (
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/viewer"
)

// columns are the widths of a row's parts, each with the space before it.
type columns struct{ name, tokens, cost, duration, bar int }

func columnsFor(width int) (c columns) {
	if width >= narrow {
		c.duration = 8
	}
	if width >= 56 {
		c.bar = width / 4
	}
	if width >= 84 {
		c.tokens = 10
	}
	if width >= 130 {
		c.cost = 11
	}
	c.name = width - c.tokens - c.cost - c.duration - c.bar
	return c
}

const (
	gutter    = 1
	indent    = 2
	leastName = 20
)

// rowsInSight drops the outer levels of all rows alike, until the deepest has room for
// its name.
func (m *Model) rowsInSight(c columns, height int) []viewer.Row {
	rows := m.viewer.Rows(m.viewer.Top(), height)
	levels := max((c.name-leastName)/indent, 1)
	dropped := 0
	for _, row := range rows {
		dropped = max(dropped, row.Depth-levels)
	}
	for i, row := range rows {
		rows[i].Guides = row.Guides[min(dropped, row.Depth):]
	}
	return rows
}

func arrowAt(row viewer.Row) int { return gutter + indent*len(row.Guides) }

func (m *Model) drawTree(width, height int) []string {
	c := columnsFor(width)
	lines := make([]string, 0, height)
	for _, row := range m.rowsInSight(c, height) {
		figures := newLine(width - c.name)
		figures.addRight(faint, row.Tokens, c.tokens)
		figures.addRight(faint, row.Cost, c.cost)
		figures.addRight(faint, row.Duration, c.duration)
		figures.add(m.colors[row.Tone], drawBar(row.Bar, c.bar))
		lines = append(lines, m.drawName(row, c)+figures.String())
	}
	return lines
}

func (m *Model) drawName(row viewer.Row, c columns) string {
	l := newLine(c.name)
	var name style
	switch {
	case row.Selected:
		name = reversed + bold
	case !row.Match || row.Kind == trace.Run:
		name = faint
	case row.Kind == trace.Session:
		name = bold
	}
	if row.Selected {
		l.add(bold, "›")
	} else {
		l.add("", " ")
	}
	l.add(faint, drawGuides(row.Guides))
	switch {
	case row.Folded:
		l.add("", "▸ ")
	case row.Foldable:
		l.add(faint, "▾ ")
	default:
		l.add(faint, "─ ")
	}
	l.add(m.colors[row.Tone], row.Mark+" ")
	l.add(name, row.Name)
	for _, phrase := range append(row.Tags, row.Note) {
		if phrase.Text != "" && l.room > len("  …") {
			l.add(m.colors[phrase.Tone], "  "+phrase.Text)
		}
	}
	return l.String()
}

func drawGuides(guides []bool) string {
	var out strings.Builder
	for i, continues := range guides {
		switch own := i == len(guides)-1; {
		case own && continues:
			out.WriteString("├─")
		case own:
			out.WriteString("└─")
		case continues:
			out.WriteString("│ ")
		default:
			out.WriteString("  ")
		}
	}
	return out.String()
}

// drawBar works in halves of a column, after one column of space.
func drawBar(bar viewer.Bar, width int) string {
	halves := 2 * (width - 1)
	if !bar.Shown || halves <= 0 {
		return ""
	}
	from := min(int(bar.From*float64(halves)), halves-1)
	to := max(int(math.Round(bar.To*float64(halves))), from+1)
	return spaces(1+from/2) + strings.Repeat("╺", from%2) + strings.Repeat("━", to/2-(from+1)/2) + strings.Repeat("╸", to%2)
}

// drawAxis puts the search and the filter above the names, and ticks above the bars.
func (m *Model) drawAxis(width int, summary viewer.Summary) string {
	c := columnsFor(width)
	l := newLine(width - c.bar)
	l.add("", " ")
	if query := m.viewer.Query(); query != "" {
		l.add(bold, "/"+query+"  ")
	}
	if filter := m.viewer.Filter(); filter.State != "" {
		l.add(bold, m.viewer.Words().Filter+": "+filter.Label+"  ")
	}
	l.add("", summary.Matches)

	axis := m.viewer.Axis()
	if axis.Zoomed {
		l.addRight(bold, m.viewer.Words().Keys.Zoom, l.room)
	}
	ticks := newLine(c.bar)
	for _, tick := range axis.Ticks {
		gap := 1 + int(tick.At*float64(c.bar-1)) - (c.bar - ticks.room)
		if gap > 0 && gap+1+ansi.StringWidth(tick.Label) <= ticks.room {
			ticks.add(faint, spaces(gap)+"╷"+tick.Label)
		}
	}
	return l.String() + ticks.String()
}
