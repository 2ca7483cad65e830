package evefyne

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"
)

// A piece is a widget that follows something while it is shown.
//
// Fyne does not tell a widget that a parent has been hidden or shown, as by a tab. So a
// piece wakes when Fyne lays it out or walks into it, and looks now and then whether it
// can still be found on a canvas.
type piece struct {
	widget.BaseWidget
	body fyne.CanvasObject
	// follow begins to follow, and returns how to stop.
	follow func() (stop func())
	// parts are the pieces inside it, which are awake only while their whole is.
	parts []*piece
	whole *piece

	marker  canvas.Rectangle
	objects []fyne.CanvasObject
	stop    func() // nil while it sleeps
}

const presenceCheck = 2 * time.Second

func (p *piece) extend(outer fyne.Widget, body fyne.CanvasObject, follow func() (stop func())) {
	p.body = body
	p.follow = follow
	p.marker.Move(fyne.NewPos(1, 1))
	p.objects = []fyne.CanvasObject{&p.marker, body}
	p.ExtendBaseWidget(outer)
}

func (p *piece) contain(parts ...*piece) {
	p.parts = parts
	for _, part := range parts {
		part.whole = p
	}
}

func (p *piece) wake() {
	if p.stop != nil || !p.Visible() || p.whole != nil && p.whole.stop == nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	p.stop = cancel // following may lay it out
	unfollow := p.follow()
	p.stop = func() {
		cancel()
		unfollow()
	}
	for _, part := range p.parts {
		part.wake()
	}
	if p.whole == nil {
		go repeatOnLoop(ctx, presenceCheck, p.sleepIfUnseen)
	}
}

func (p *piece) sleepIfUnseen() {
	// All that cannot be found is said to be in one place.
	driver := fyne.CurrentApp().Driver()
	if driver.AbsolutePositionForObject(&p.marker) == driver.AbsolutePositionForObject(p.body) {
		p.sleep()
	}
}

func (p *piece) sleep() {
	if p.stop != nil {
		p.stop()
		p.stop = nil
	}
	for _, part := range p.parts {
		part.sleep()
	}
}

// Hide hides the widget, which stops following.
func (p *piece) Hide() {
	p.BaseWidget.Hide()
	p.sleep()
}

// CreateRenderer implements [fyne.Widget].
func (p *piece) CreateRenderer() fyne.WidgetRenderer { return pieceRenderer{p} }

type pieceRenderer struct{ piece *piece }

func (r pieceRenderer) Layout(size fyne.Size) {
	r.piece.body.Resize(size)
	r.piece.wake()
}

func (r pieceRenderer) Objects() []fyne.CanvasObject {
	r.piece.wake()
	return r.piece.objects
}

func (r pieceRenderer) Refresh() {
	r.piece.body.Refresh()
	r.piece.wake()
}

func (r pieceRenderer) MinSize() fyne.Size { return r.piece.body.MinSize() }
func (r pieceRenderer) Destroy()           { r.piece.sleep() }
