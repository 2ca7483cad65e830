package evefyne

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// narrowest is the least width of a piece.
const narrowest = 160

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

type focusableObject interface {
	fyne.CanvasObject
	fyne.Focusable
}

func focus(object focusableObject) {
	if on := fyne.CurrentApp().Driver().CanvasForObject(object); on != nil {
		on.Focus(object)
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
