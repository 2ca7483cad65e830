package sheet

import (
	"net/url"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

type pointer struct {
	at     fyne.Position
	inside bool
	drag   drag
	// tappedAt and tapped tell a double click. Fyne's own would hold every tap back.
	tappedAt time.Time
	tapped   fyne.Position
}

// A drag is what moving the pointer does while it is down.
type drag int

const (
	notDragging drag = iota
	selecting
	movingThumb
	panning
)

func (s *Sheet) onScrollBar(at fyne.Position) bool {
	_, height := s.thumb()
	return height > 0 && at.X > s.Size().Width-2.5*s.look.pad
}

func (s *Sheet) moveThumbTo(y float32) {
	_, height := s.thumb()
	s.scrollToShare(float64((y - height/2) / (s.Size().Height - height)))
}

// Dragged implements [fyne.Draggable].
func (s *Sheet) Dragged(e *fyne.DragEvent) {
	if s.pointer.drag == notDragging {
		s.beginDrag(e.Position.Subtract(e.Dragged))
	}
	switch s.pointer.drag {
	case movingThumb:
		s.moveThumbTo(e.Position.Y)
	case selecting:
		beyond := min(e.Position.Y, 0) + max(e.Position.Y-s.Size().Height, 0)
		s.scrollBy(beyond)
		s.choose(selection{from: s.selection.from, to: s.pointAt(e.Position)})
	case panning, notDragging:
		s.scrollBy(-e.Dragged.DY)
	}
}

func (s *Sheet) beginDrag(from fyne.Position) {
	switch {
	case s.onScrollBar(from):
		s.pointer.drag = movingThumb
	case s.Words == nil || fyne.CurrentDevice().IsMobile():
		s.pointer.drag = panning
	default:
		s.pointer.drag = selecting
		s.choose(selection{from: s.pointAt(from), to: s.pointAt(from)})
	}
}

// DragEnd implements [fyne.Draggable].
func (s *Sheet) DragEnd() {
	s.pointer.drag = notDragging
	s.place()
}

// Tapped implements [fyne.Tappable].
func (s *Sheet) Tapped(e *fyne.PointEvent) {
	again := e.Position == s.pointer.tapped && time.Since(s.pointer.tappedAt) < fyne.CurrentApp().Driver().DoubleTapDelay()
	s.pointer.tapped = e.Position
	s.pointer.tappedAt = time.Now()
	action := s.actionAt(e.Position)
	switch {
	case s.onScrollBar(e.Position):
		s.moveThumbTo(e.Position.Y)
	case action != nil && !again:
		action()
	case action == nil && again:
		s.selectWordAt(e.Position)
	default:
		s.selection = selection{}
		s.paint()
	}
}

func (s *Sheet) lineUnder(at fyne.Position) *line {
	r, ok := s.rowAt(at.Y)
	if !ok || at.Y > r.y+r.line().height {
		return new(line)
	}
	return r.line()
}

func (s *Sheet) linkAt(at fyne.Position) string {
	r := s.lineUnder(at).runAt(at.X)
	if r == nil || at.X < r.x || at.X > r.x+r.width {
		return ""
	}
	return r.Link
}

func (s *Sheet) actionAt(at fyne.Position) func() {
	if link := s.linkAt(at); link != "" {
		return func() { Open(link) }
	}
	return s.lineUnder(at).tapped
}

// Open shows a safe link in the browser.
func Open(link string) {
	address, err := url.Parse(link)
	if err == nil {
		err = fyne.CurrentApp().OpenURL(address)
	}
	if err != nil {
		fyne.LogError("A link could not be opened", nil) // the error may quote a sign-in link
	}
}

// TappedSecondary implements [fyne.SecondaryTappable].
func (s *Sheet) TappedSecondary(e *fyne.PointEvent) {
	app := fyne.CurrentApp()
	on := app.Driver().CanvasForObject(s)
	if s.Words == nil || on == nil {
		return
	}
	copyText := fyne.NewMenuItem(s.Words.Copy, s.copySelection)
	copyText.Disabled = s.selection.from == s.selection.to
	menu := fyne.NewMenu("", copyText, fyne.NewMenuItem(s.Words.SelectAll, s.selectAll))
	if link := s.linkAt(e.Position); link != "" {
		menu.Items = append(menu.Items, fyne.NewMenuItem(s.Words.CopyLink, func() { app.Clipboard().SetContent(link) }))
	}
	widget.ShowPopUpMenuAtPosition(menu, on, e.AbsolutePosition)
}

// MouseIn implements [desktop.Hoverable].
func (s *Sheet) MouseIn(e *desktop.MouseEvent) { s.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (s *Sheet) MouseMoved(e *desktop.MouseEvent) {
	changed := !s.pointer.inside || s.linkAt(e.Position) != s.linkAt(s.pointer.at)
	s.pointer.at = e.Position
	s.pointer.inside = true
	if changed {
		s.paint()
	}
}

// MouseOut implements [desktop.Hoverable].
func (s *Sheet) MouseOut() {
	s.pointer.inside = false
	s.paint()
}

// Cursor implements [desktop.Cursorable].
func (s *Sheet) Cursor() desktop.Cursor {
	l := s.lineUnder(s.pointer.at)
	switch {
	case s.actionAt(s.pointer.at) != nil:
		return desktop.PointerCursor
	case s.Words != nil && l.runAt(s.pointer.at.X) != nil && !s.onScrollBar(s.pointer.at):
		return desktop.TextCursor
	}
	return desktop.DefaultCursor
}

func (s *Sheet) focus() {
	if on := fyne.CurrentApp().Driver().CanvasForObject(s); on != nil && on.Focused() != s {
		on.Focus(s)
	}
}

// FocusGained implements [fyne.Focusable].
func (s *Sheet) FocusGained() {}

// FocusLost implements [fyne.Focusable].
func (s *Sheet) FocusLost() {}

// TypedRune implements [fyne.Focusable].
func (s *Sheet) TypedRune(rune) {}

// TypedKey implements [fyne.Focusable].
func (s *Sheet) TypedKey(e *fyne.KeyEvent) {
	step := 3 * s.look.textSize
	page := max(s.Size().Height-step, step)
	switch e.Name {
	case fyne.KeyUp:
		s.scrollBy(-step)
	case fyne.KeyDown:
		s.scrollBy(step)
	case fyne.KeyPageUp:
		s.scrollBy(-page)
	case fyne.KeyPageDown:
		s.scrollBy(page)
	case fyne.KeyHome:
		s.scrollTo(position{})
	case fyne.KeyEnd:
		s.ScrollToEnd()
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (s *Sheet) TypedShortcut(shortcut fyne.Shortcut) {
	switch shortcut.(type) {
	case *fyne.ShortcutCopy:
		s.copySelection()
	case *fyne.ShortcutSelectAll:
		s.selectAll()
	}
}
