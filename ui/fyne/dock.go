package evefyne

import (
	"fyne.io/fyne/v2"

	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// A dock is a piece that is as high as its content, up to a limit, and then scrolls.
type dock struct {
	piece
	sheet  *sheet.Sheet
	height float32
	// resized is called when its content has another height.
	resized func()
}

// dockLimit is the most that a dock asks for. A host may give it more.
const dockLimit = 280

func (d *dock) extend(outer fyne.Widget, f *Feed, draw func()) {
	d.sheet = sheet.New()
	d.sheet.Margin = 2
	d.sheet.Column = true
	d.sheet.Words = f.opts.Words
	d.resized = func() {}
	arrange := func(size fyne.Size) {
		d.sheet.Resize(size)
		d.height = d.sheet.Height(dockLimit)
	}
	least := func() fyne.Size { return fyne.NewSize(narrowest, d.height) }
	body := arrangement{arrange: arrange, least: least}.of(d.sheet)
	d.piece.extend(outer, body, func() func() { return f.listenToControls(draw) })
}

func (d *dock) setRoot(root sheet.Node) {
	d.sheet.SetRoot(root)
	d.height = d.sheet.Height(dockLimit)
	d.resized()
}

// heightAt gives the dock a width, and returns the height that it then needs.
func (d *dock) heightAt(width, limit float32) float32 {
	d.Resize(fyne.NewSize(width, d.Size().Height))
	return d.sheet.Height(limit)
}
