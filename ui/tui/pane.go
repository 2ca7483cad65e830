package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/evestore/evestore/ui/viewer"
)

// A pane shows a [viewer.Detail], and scrolls.
type pane struct {
	key    string
	offset int
	width  int
	fields []wrapped
}

// wrapped keeps a field's lines from one frame to the next.
type wrapped struct {
	viewer.Field
	indent int
	lines  []string
}

// scroll may go too far. The next draw knows where the end is.
func (p *pane) scroll(lines int) { p.offset = max(p.offset+lines, 0) }

func (p *pane) show(detail viewer.Detail, width int) {
	if detail.Key != p.key {
		p.offset = 0
	}
	labels := 0
	for _, field := range detail.Fields {
		labels = max(labels, ansi.StringWidth(field.Label)+2)
	}
	labels = min(labels, width/2)
	fields := make([]wrapped, len(detail.Fields))
	for i, field := range detail.Fields {
		if i < len(p.fields) && p.fields[i].Field == field && p.width == width && p.key == detail.Key && field.Block {
			fields[i] = p.fields[i]
		} else {
			fields[i] = wrapField(field, labels, width)
		}
	}
	p.key = detail.Key
	p.width = width
	p.fields = fields
}

// wrapField gives a block an empty first line, for its label to stand alone.
func wrapField(field viewer.Field, labels, width int) wrapped {
	if field.Block {
		return wrapped{Field: field, indent: 2, lines: append([]string{""}, wrap(field.Text, width-2)...)}
	}
	return wrapped{Field: field, indent: labels, lines: wrap(field.Text, width-labels)}
}

func (p *pane) draw(detail viewer.Detail, colors palette, width, height int) []string {
	p.show(detail, width)
	total := 0
	for _, field := range p.fields {
		total += len(field.lines)
	}
	room := height - 1
	p.offset = max(min(p.offset, total-room), 0)

	var position string
	if total > room {
		position = fmt.Sprintf(" %d–%d/%d", p.offset+1, p.offset+room, total)
	}
	lines := []string{drawTitle(detail, colors, position, width)}
	skip := p.offset
	for _, field := range p.fields {
		for i := skip; i < len(field.lines) && len(lines) < height; i++ {
			lines = append(lines, field.draw(i, colors, width))
		}
		skip = max(skip-len(field.lines), 0)
	}
	return lines
}

func drawTitle(detail viewer.Detail, colors palette, position string, width int) string {
	l := newLine(width)
	l.add(faint, "─ ")
	if detail.Mark != "" {
		l.add(colors[detail.Tone], detail.Mark+" ")
	}
	l.add(bold, detail.Title+" ")
	if detail.Status != "" {
		l.add(colors[detail.Tone], detail.Status+" ")
	}
	l.add(faint, strings.Repeat("─", max(l.room-ansi.StringWidth(position), 0)))
	l.addWhole(faint, position)
	return l.String()
}

func (w wrapped) draw(i int, colors palette, width int) string {
	l := newLine(width)
	if i == 0 && w.Block {
		l.add(bold, w.Label)
		return l.String()
	}
	if i == 0 {
		l.add(faint, ansi.Truncate(w.Label, w.indent-1, "…"))
	}
	l.add("", spaces(w.indent-(width-l.room)))
	l.add(colors[w.Tone], w.lines[i])
	return l.String()
}
