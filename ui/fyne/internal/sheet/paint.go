package sheet

import (
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
)

// A painter uses the same canvas objects for each frame. Fyne keeps the picture of a
// text by its content, so moving one to another object costs nothing.
type painter struct {
	objects []fyne.CanvasObject
	texts   []*canvas.Text
	shapes  []*canvas.Rectangle
	// usedTexts and usedShapes count those of this frame.
	usedTexts, usedShapes int
}

func (p *painter) begin() {
	p.objects = nil // Fyne may be walking the old ones
	p.usedTexts = 0
	p.usedShapes = 0
	p.shape(0, 0, 0, 0, 0, color.Transparent)
}

// finish asks for a paint through the one object that the canvas is sure to know.
func (p *painter) finish() { canvas.Refresh(p.shapes[0]) }

func (p *painter) shape(x, y, width, height, radius float32, c color.Color) {
	if p.usedShapes == len(p.shapes) {
		p.shapes = append(p.shapes, new(canvas.Rectangle))
	}
	shape := p.shapes[p.usedShapes]
	p.usedShapes++
	shape.FillColor = c
	shape.CornerRadius = min(radius, width/2, height/2)
	p.put(shape, x, y, width, height)
}

func (p *painter) text(text string, f *font, c color.Color, x, y, width float32) {
	if p.usedTexts == len(p.texts) {
		p.texts = append(p.texts, new(canvas.Text))
	}
	object := p.texts[p.usedTexts]
	p.usedTexts++
	object.Text = text
	object.TextSize = f.size
	object.TextStyle = f.style
	object.Color = c
	p.put(object, x, y, width, f.height)
}

func (p *painter) put(object fyne.CanvasObject, x, y, width, height float32) {
	object.Resize(fyne.NewSize(width, height))
	object.Move(fyne.NewPos(x, y))
	p.objects = append(p.objects, object)
}

func (s *Sheet) paint() {
	p := &s.painter
	p.begin()
	s.paintBands()
	for _, r := range s.rows {
		l := r.line()
		l.measure()
		from, to := s.selection.rangeIn(r.leaf)
		for i := range l.runs {
			s.paintRun(&l.runs[i], l, r.y, from, to)
		}
		for _, slot := range l.slots {
			p.put(slot.object, slot.x, r.y, slot.width, l.height)
		}
	}
	if top, height := s.thumb(); height > 0 {
		Brush{look: s.look, painter: p}.Thumb(s.Size().Width, top, height)
	}
	s.paintAddress()
	p.finish()
}

func (s *Sheet) paintBands() {
	radius := 2 * s.look.pad
	for i, r := range s.rows {
		for _, b := range r.line().bands {
			has := func(r row) bool { return slices.Contains(r.line().bands, b) }
			if i > 0 && has(s.rows[i-1]) {
				continue
			}
			last := i
			for last+1 < len(s.rows) && has(s.rows[last+1]) {
				last++
			}
			top := r.y
			bottom := s.rows[last].y + s.rows[last].line().height
			// A band that goes on past the edge has no corners there.
			if top < 0 {
				top -= radius
			}
			if bottom > s.Size().Height+1 {
				bottom += radius
			}
			s.painter.shape(b.left, top, b.right-b.left, bottom-top, radius, b.color)
		}
	}
}

func (s *Sheet) paintRun(r *run, l *line, y float32, selectedFrom, selectedTo int) {
	if r.role == onlyCopied || r.width == 0 {
		return
	}
	p := &s.painter
	top := y + l.baseline - r.font.baseline
	if r.Tinted {
		p.shape(r.x-1, top, r.width+2, r.font.height, s.look.pad, s.look.tint[Normal])
	}
	if before, part := r.between(selectedFrom, selectedTo); part != "" && r.role != onlyDrawn {
		p.shape(r.x+r.font.measure(before), y, r.font.measure(part), l.height, 0, s.look.selection)
	}
	ink := s.look.text[r.Ink]
	if r.Link != "" {
		ink = s.look.text[Accent]
		p.shape(r.x, y+l.baseline+2, r.width, 1, 0, ink)
	}
	p.text(drawn(r.Text), r.font, ink, r.x, top, r.width)
	if r.Struck {
		p.shape(r.x, y+l.baseline-r.font.size*0.3, r.width, 1, 0, ink)
	}
}

// paintAddress shows where the link under the pointer leads, whatever its text says.
func (s *Sheet) paintAddress() {
	link := s.linkAt(s.pointer.at)
	if link == "" || !s.pointer.inside {
		return
	}
	pad := s.look.pad
	span := s.look.shortened(Span{Text: link, Scale: 0.85}, s.Size().Width-4*pad)
	f := s.look.fontOf(span)
	width := f.measure(span.Text)
	y := s.Size().Height - f.height - pad
	s.painter.shape(0, y-pad, width+4*pad, f.height+2*pad, 0, s.look.background)
	s.painter.text(span.Text, f, s.look.text[Muted], 2*pad, y, width)
}
