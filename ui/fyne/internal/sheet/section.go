package sheet

import (
	"maps"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
)

// A section is a leaf's lines.
type section struct {
	lines []line
	// end is the length of the text that copying it gives.
	end   int
	kept  map[string]fyne.CanvasObject
	prose prose

	content any
	layout  layout
	// used is the last frame that needed it, and stretch is where it was then.
	used    int
	stretch stretch
}

// A layout is all but the content that lines depend on.
type layout struct {
	look    *look
	width   float32
	nesting int
}

// sectionOf returns a leaf's lines, and draws them if need be.
func (s *Sheet) sectionOf(leaf *place) *section {
	if leaf.node.draw == nil {
		return new(section)
	}
	sec := s.sections[leaf.id]
	if sec == nil {
		sec = new(section)
		s.sections[leaf.id] = sec
	}
	sec.used = s.frame
	sec.stretch = leaf.stretch()
	now := layout{look: s.look, width: s.Size().Width, nesting: leaf.nesting}
	if sec.layout == now && sec.content == leaf.node.content {
		return sec
	}
	if sec.layout != now {
		sec.prose.marks = nil
	}
	if sec.layout.look != now.look {
		for _, object := range sec.kept {
			object.Refresh()
		}
	}
	sec.layout = now
	sec.content = leaf.node.content
	if _, isProse := sec.content.(Markdown); !isProse {
		sec.prose = prose{}
		sec.rewind(mark{})
	}
	leaf.node.draw(s.penFor(sec))
	return sec
}

// ColumnWidth is the most of a sheet with Column, in sizes of its text.
const ColumnWidth = 56

func (s *Sheet) penFor(sec *section) *Pen {
	margin := s.Margin * s.look.pad
	if s.Column {
		margin = max(margin, (sec.layout.width-ColumnWidth*s.look.textSize)/2)
	}
	p := &Pen{section: sec, sheet: s, look: s.look, left: margin, right: max(sec.layout.width-margin, margin+narrowest)}
	for range sec.layout.nesting {
		p = p.behindBar()
	}
	return p
}

// forget drops the sections that are out of view, once there are many.
func (s *Sheet) forget() {
	const most = 512
	if len(s.sections) > most {
		maps.DeleteFunc(s.sections, func(_ string, sec *section) bool { return sec.used != s.frame })
	}
}

// lineAt returns the line that was number i and began at a place in the text, before
// the section was drawn again.
func (sec *section) lineAt(i, at int) int {
	if i < len(sec.lines) && sec.lines[i].at == at {
		return i
	}
	i, exact := slices.BinarySearchFunc(sec.lines, at, func(l line, at int) int { return l.at - at })
	if !exact {
		i--
	}
	return max(i, 0)
}

// textOf returns what lines say between two places.
func textOf(lines []line, from, to int) string {
	var runs []run
	for _, l := range lines {
		runs = append(runs, l.runs...)
	}
	// The cells of a table take turns on its lines.
	slices.SortStableFunc(runs, func(a, b run) int { return a.at - b.at })
	var text strings.Builder
	for _, r := range runs {
		if r.role != onlyDrawn {
			_, part := r.between(from, to)
			text.WriteString(part)
		}
	}
	return text.String()
}
