package sheet

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// A Board is painted whole each time, with a sheet's inks and fonts. Embed it in a
// widget that knows which of its rows are in view.
type Board struct {
	widget.BaseWidget
	// Draw paints it.
	Draw func(Brush)

	look    *look
	painter painter
}

// Repaint calls Draw.
func (b *Board) Repaint() {
	if b.Size().Width <= 0 {
		return
	}
	b.painter.begin()
	b.Draw(b.Brush())
	b.painter.finish()
}

// Brush returns one, which outside Draw is for measuring only.
func (b *Board) Brush() Brush { return Brush{look: b.look, painter: &b.painter} }

// CreateRenderer implements [fyne.Widget].
func (b *Board) CreateRenderer() fyne.WidgetRenderer {
	b.look = lookOf(b.Theme())
	return boardRenderer{b}
}

type boardRenderer struct{ board *Board }

func (r boardRenderer) Layout(fyne.Size)             { r.board.Repaint() }
func (r boardRenderer) Objects() []fyne.CanvasObject { return r.board.painter.objects }
func (r boardRenderer) Destroy()                     {}

func (r boardRenderer) MinSize() fyne.Size {
	return fyne.NewSize(narrowest, 3*r.board.Brush().RowHeight())
}

func (r boardRenderer) Refresh() {
	r.board.look = lookOf(r.board.Theme())
	r.board.Repaint()
}

// A Brush paints on a board.
type Brush struct {
	look    *look
	painter *painter
}

// Pad returns the theme's unit of spacing.
func (b Brush) Pad() float32 { return b.look.pad }

// RowHeight returns the height in which Text centres a line.
func (b Brush) RowHeight() float32 {
	return float32(int(b.look.fontOf(Span{}).height + 1.5*b.look.pad))
}

// Width returns that of a span.
func (b Brush) Width(span Span) float32 { return b.look.fontOf(span).measure(span.Text) }

// Text writes as much of a span as fits before right, and returns where it ends.
func (b Brush) Text(span Span, left, right, top float32) float32 {
	f := b.look.fontOf(span)
	if span.Text == "" || right-left < min(f.estimate(span.Text), 2*f.size) {
		return left
	}
	span = b.look.shortened(span, right-left)
	width := f.measure(span.Text)
	regular := b.look.fontOf(Span{})
	y := top + (b.RowHeight()-regular.height)/2 + regular.baseline - f.baseline
	b.painter.text(drawn(span.Text), f, b.look.text[span.Ink], left, y, width)
	return left + width
}

// Solid fills a rectangle with an ink.
func (b Brush) Solid(ink Ink, x, y, width, height float32) {
	b.painter.shape(x, y, width, height, b.look.pad, b.look.text[ink])
}

// Tint fills one faintly.
func (b Brush) Tint(ink Ink, x, y, width, height float32) {
	b.painter.shape(x, y, width, height, b.look.pad, b.look.tint[ink])
}

// Line fills one as a separator is.
func (b Brush) Line(x, y, width, height float32) {
	b.painter.shape(x, y, width, height, 0, b.look.separator)
}

// Thumb draws a scroll bar's at the right edge.
func (b Brush) Thumb(edge, top, height float32) {
	b.painter.shape(edge-1.5*b.look.pad, top, b.look.pad, height, b.look.pad, b.look.scrollBar)
}
