package evefyne

import (
	"unicode"

	"fyne.io/fyne/v2"
)

func (t *spanTree) onScrollBar(at fyne.Position) bool {
	return t.trace.model.Len() > t.height() && at.X > t.Size().Width-3*t.Brush().Pad()
}

func (t *spanTree) moveThumbTo(y float32) {
	m := t.trace.model
	t.trace.do(func() { m.ScrollTo(int(y/t.Size().Height*float32(m.Len())) - t.height()/2) })
}

func (t *spanTree) Tapped(e *fyne.PointEvent) {
	focus(t)
	if t.onScrollBar(e.Position) {
		t.moveThumbTo(e.Position.Y)
		return
	}
	b := t.Brush()
	m := t.trace.model
	place := int(e.Position.Y/b.RowHeight()) - 1
	if place < 0 {
		return
	}
	for _, row := range m.Rows(m.Top()+place, 1) {
		if row.Foldable && e.Position.X < indentOf(b, t.columns(b), row.Depth)+6*b.Pad() {
			m.Toggle(row.Key)
		} else {
			m.SelectIndex(row.Index)
		}
	}
	t.trace.draw()
}

func (t *spanTree) Scrolled(e *fyne.ScrollEvent) {
	t.rest -= e.Scrolled.DY / t.Brush().RowHeight()
	rows := int(t.rest)
	t.rest -= float32(rows)
	m := t.trace.model
	t.trace.do(func() { m.ScrollTo(m.Top() + rows) })
}

func (t *spanTree) Dragged(e *fyne.DragEvent) {
	t.holdsThumb = t.holdsThumb || t.onScrollBar(e.Position.Subtract(e.Dragged))
	if t.holdsThumb {
		t.moveThumbTo(e.Position.Y)
	} else {
		t.Scrolled(&fyne.ScrollEvent{Scrolled: e.Dragged})
	}
}

func (t *spanTree) DragEnd()   { t.holdsThumb = false }
func (*spanTree) FocusGained() {}
func (*spanTree) FocusLost()   {}

func (t *spanTree) TypedKey(e *fyne.KeyEvent) {
	m := t.trace.model
	switch e.Name {
	case fyne.KeyUp:
		m.Move(-1)
	case fyne.KeyDown:
		m.Move(1)
	case fyne.KeyPageUp:
		m.Move(-t.height())
	case fyne.KeyPageDown:
		m.Move(t.height())
	case fyne.KeyHome:
		m.First()
	case fyne.KeyEnd:
		m.Last()
	case fyne.KeyLeft:
		m.Fold()
	case fyne.KeyRight:
		m.Unfold()
	case fyne.KeySpace, fyne.KeyReturn:
		m.Toggle(m.Detail().Key)
	case fyne.KeyEscape:
		m.Search("")
	}
	t.trace.draw()
}

func (t *spanTree) TypedRune(char rune) {
	m := t.trace.model
	step := 1
	if unicode.IsUpper(char) {
		step = -1
	}
	switch unicode.ToLower(char) {
	case '/':
		focus(t.trace.tools.search)
	case 'n':
		m.NextMatch(step)
	case 'f':
		m.NextFailure(step)
	case 'r':
		m.NextRequest(step)
	case 's':
		m.NextFilter(step)
	case '-':
		m.FoldAll()
	case '+':
		m.UnfoldAll()
	case 'z':
		m.Zoom()
	}
	t.trace.draw()
}
