package evefyne

import (
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
	"github.com/evestore/evestore/ui/viewer"
)

// A spanTree draws the rows that the model has in sight, below a row for the time axis.
type spanTree struct {
	sheet.Board
	trace *Trace
	// rest is what the wheel has turned, short of a whole row.
	rest       float32
	holdsThumb bool
}

func newSpanTree(t *Trace) *spanTree {
	tree := &spanTree{trace: t}
	tree.Draw = tree.draw
	tree.ExtendBaseWidget(tree)
	return tree
}

// columns are where the parts of a row end.
type columns struct{ name, tokens, duration, bar float32 }

func (t *spanTree) columns(b sheet.Brush) columns {
	const roomForTokens, barShare = 620, 0.27
	width := t.Size().Width
	c := columns{bar: width - 3*b.Pad()}
	c.duration = c.bar - width*barShare
	c.tokens = c.duration - b.Width(aside("00m 00s")) - 3*b.Pad()
	c.name = c.tokens
	if width >= roomForTokens {
		c.name -= b.Width(aside("000k tokens")) + 2*b.Pad()
	}
	return c
}

// barAt returns the place of a fraction of the axis.
func (c columns) barAt(b sheet.Brush, fraction float64) float32 {
	left := c.duration + 2*b.Pad()
	return left + (c.bar-left)*float32(fraction)
}

func (t *spanTree) height() int { return max(int(t.Size().Height/t.Brush().RowHeight())-1, 1) }

func (t *spanTree) draw(b sheet.Brush) {
	m := t.trace.model
	m.SetHeight(t.height())
	c := t.columns(b)
	t.drawAxis(b, c, m.Axis())
	for i, row := range m.Rows(m.Top(), t.height()+1) {
		t.drawRow(b, c, row, float32(i+1)*b.RowHeight())
	}
	if hidden := m.Len() - t.height(); hidden > 0 {
		room := t.Size().Height
		thumb := max(room*float32(t.height())/float32(m.Len()), 8*b.Pad())
		b.Thumb(t.Size().Width, (room-thumb)*float32(m.Top())/float32(hidden), thumb)
	}
}

func (t *spanTree) drawAxis(b sheet.Brush, c columns, axis viewer.Axis) {
	var taken float32
	for _, tick := range axis.Ticks {
		x := c.barAt(b, tick.At)
		label := aside(tick.Label)
		if x < taken || x+b.Width(label)+b.Pad() > c.bar {
			continue
		}
		b.Line(x, b.Pad(), 1, t.Size().Height)
		taken = b.Text(label, x+b.Pad(), t.Size().Width, 0) + b.Pad()
	}
}

// indentOf leaves a deep row room for its name.
func indentOf(b sheet.Brush, c columns, depth int) float32 {
	step := min(3*b.Pad(), c.name/24)
	return b.Pad() + min(float32(depth)*step, c.name*0.6)
}

func (t *spanTree) drawRow(b sheet.Brush, c columns, row viewer.Row, top float32) {
	pad := b.Pad()
	middle := top + b.RowHeight()/2
	ink := viewerInks[row.Tone]
	if row.Selected {
		b.Tint(sheet.Accent, 0, top, t.Size().Width, b.RowHeight())
	}
	drawGuides(b, c, row, top)
	x := indentOf(b, c, row.Depth)
	if row.Foldable {
		b.Solid(sheet.Muted, x, middle-0.5, 2*pad+1, 1)
	}
	if row.Folded {
		b.Solid(sheet.Muted, x+pad, middle-pad-0.5, 1, 2*pad+1)
	}
	b.Solid(ink, x+3.5*pad, middle-pad, 2*pad, 2*pad)

	name := plain(row.Name)
	if !row.Match {
		name.Ink = sheet.Muted
	}
	x = b.Text(name, x+7*pad, c.name, top)
	if row.Tone != viewer.Good { // so that colour is not the only sign
		x = b.Text(spanOf(viewer.Phrase{Text: row.Status, Tone: row.Tone}), x+2*pad, c.name, top)
	}
	for _, phrase := range append(row.Tags, row.Note) {
		x = b.Text(spanOf(phrase), x+2*pad, c.name, top)
	}
	if tokens := aside(row.Tokens); c.tokens > c.name {
		b.Text(tokens, c.tokens-b.Width(tokens), c.tokens+pad, top)
	}
	duration := aside(row.Duration)
	b.Text(duration, c.duration-b.Width(duration), c.duration+pad, top)
	if row.Bar.Shown {
		from := c.barAt(b, row.Bar.From)
		b.Solid(ink, from, middle-pad, max(c.barAt(b, row.Bar.To)-from, 2), 2*pad)
	}
}

func drawGuides(b sheet.Brush, c columns, row viewer.Row, top float32) {
	for level, goesOn := range row.Guides {
		x := indentOf(b, c, level) + b.Pad()
		switch {
		case goesOn:
			b.Line(x, top, 1, b.RowHeight())
		case level == len(row.Guides)-1:
			b.Line(x, top, 1, b.RowHeight()/2)
		}
	}
}
