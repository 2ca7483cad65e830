package evefyne

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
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
	// parts are the pieces inside it.
	parts []*piece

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

func (p *piece) wake() {
	if p.stop != nil || !p.Visible() {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	p.stop = cancel // following may lay it out
	unfollow := p.follow()
	p.stop = func() {
		cancel()
		unfollow()
	}
	go p.checkPresence(ctx)
}

func (p *piece) checkPresence(ctx context.Context) {
	ticker := time.NewTicker(presenceCheck)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !onLoop(ctx, p.sleepIfUnseen) {
			return
		}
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

// An arrangement is a layout that knows its objects.
type arrangement struct {
	arrange func(fyne.Size)
	least   func() fyne.Size
}

func (a arrangement) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	if size.Width > 0 {
		a.arrange(size)
	}
}

func (a arrangement) MinSize([]fyne.CanvasObject) fyne.Size { return a.least() }

func (a arrangement) of(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(a, objects...)
}

func atLeast(width, height float32) func() fyne.Size {
	return func() fyne.Size { return fyne.NewSize(width, height) }
}

// rearrange lays a container out without refreshing all that is in it.
func rearrange(c *fyne.Container) { c.Layout.Layout(c.Objects, c.Size()) }

func put(object fyne.CanvasObject, x, y, width, height float32) {
	object.Move(fyne.NewPos(x, y))
	object.Resize(fyne.NewSize(width, height))
}

func showIf(shown bool, object fyne.CanvasObject) {
	switch {
	case shown && !object.Visible():
		object.Show()
	case !shown && object.Visible():
		object.Hide()
	}
}

func windowOf(object fyne.CanvasObject) fyne.Window {
	driver := fyne.CurrentApp().Driver()
	on := driver.CanvasForObject(object)
	for _, window := range driver.AllWindows() {
		if window.Canvas() == on {
			return window
		}
	}
	return nil
}
