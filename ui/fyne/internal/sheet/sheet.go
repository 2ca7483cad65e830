package sheet

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/ui"
)

// A Sheet is the widget. Set its fields before it is shown.
type Sheet struct {
	widget.BaseWidget
	// Margin is the room at each side, in units of the theme's padding.
	Margin float32
	// Column keeps its lines short enough to read, in the middle.
	Column bool
	// Tail makes it begin at the end, and stay there for as long as the reader does.
	Tail bool
	// Words, if set, makes its text selectable, and labels the menu for that.
	Words *ui.Words
	// OnPlaced is called after each change of what is in view.
	OnPlaced func()

	root     Node
	look     *look
	sections map[string]*section
	frame    int

	// top is the first line in view, of which hidden is above the edge.
	top    position
	hidden float32
	anchor anchor
	rows   []row

	selection selection
	pointer   pointer
	painter   painter
}

// An anchor says what stays in place when the content changes.
type anchor int

const (
	atOrigin anchor = iota // nothing has been placed
	atLine
	atEnd
)

// New returns an empty sheet.
func New() *Sheet {
	s := &Sheet{Margin: 3, sections: map[string]*section{}}
	s.ExtendBaseWidget(s)
	return s
}

// SetRoot shows a newer state of the tree.
func (s *Sheet) SetRoot(root Node) {
	s.root = root
	s.top = s.top.within(root)
	s.selection.moveTo(root)
	s.place()
}

// Reset forgets the position, the selection and all that was drawn, before another tree.
func (s *Sheet) Reset() {
	clear(s.sections)
	s.top = position{}
	s.hidden = 0
	s.anchor = atOrigin
	s.selection = selection{}
}

// Height returns that of the content, or limit if that is less.
func (s *Sheet) Height(limit float32) float32 {
	if s.Size().Width <= 0 {
		return 0
	}
	var height float32
	for at, ok := s.settle(s.start(), forward); ok && height < limit; at, ok = s.step(at, forward) {
		height += at.line().height
	}
	return min(height, limit)
}

// themed puts an object under the sheet's theme, if a host has overridden the app's.
// Fyne does that only for the objects that are there at the time.
func (s *Sheet) themed(object fyne.CanvasObject) fyne.CanvasObject {
	if s.look.text[Normal] == theme.Color(theme.ColorNameForeground) {
		return object
	}
	return container.NewThemeOverride(object, s.Theme())
}

// CreateRenderer implements [fyne.Widget].
func (s *Sheet) CreateRenderer() fyne.WidgetRenderer {
	s.look = lookOf(s.Theme())
	return renderer{s}
}

type renderer struct{ *Sheet }

func (r renderer) Layout(fyne.Size)             { r.place() }
func (r renderer) MinSize() fyne.Size           { return fyne.NewSize(narrowest, 0) }
func (r renderer) Objects() []fyne.CanvasObject { return r.painter.objects }
func (r renderer) Destroy()                     {}

func (r renderer) Refresh() {
	r.look = lookOf(r.Theme())
	r.place()
}
