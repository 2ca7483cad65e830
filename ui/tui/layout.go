package tui

import (
	"image"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/evestore/evestore/internal/display"
)

// A layout divides the component. Parts that have no room are empty.
//
//	summary                  summary
//	axis                     axis   │ pane
//	tree            or       tree   │
//	pane                     notice
//	notice                   footer
//	footer
type layout struct {
	summary, axis, tree, pane, notice, footer image.Rectangle
}

const (
	narrow    = 40  // below this width, only what matters most
	wide      = 120 // the least width for the pane beside the tree
	tall      = 14  // the least height for the pane below it
	maxNotice = 4
)

func (m *Model) canSplit() bool { return m.bounds.Dx() >= wide || m.bounds.Dy() >= tall }

func (m *Model) layout() (l layout) {
	body := image.Rectangle{Max: m.bounds.Size()}
	if body.Dy() >= 4 {
		l.summary, body = cutTop(body, 1)
	}
	if body.Dy() >= 2 && !m.passive {
		body, l.footer = cutTop(body, body.Dy()-1)
	}
	body, l.notice = cutTop(body, body.Dy()-min(len(m.noticeLines()), maxNotice, body.Dy()/2))
	switch {
	case m.mode == reading || m.mode == helping:
		l.pane = body
		return l
	case body.Dx() >= wide && m.details != closed:
		l.pane = body
		l.pane.Min.X = body.Dx() - body.Dx()/3
		body.Max.X = l.pane.Min.X - dividerWidth
	case m.canSplit() && m.details == open:
		body, l.pane = cutTop(body, (body.Dy()+1)/2)
	}
	if body.Dy() >= 4 {
		l.axis, body = cutTop(body, 1)
	}
	l.tree = body
	return l
}

func cutTop(r image.Rectangle, height int) (top, rest image.Rectangle) {
	top = r
	top.Max.Y = r.Min.Y + height
	r.Min.Y = top.Max.Y
	return top, r
}

// fit tells the parts their sizes.
func (m *Model) fit() layout {
	l := m.layout()
	if !l.tree.Empty() {
		m.viewer.SetHeight(l.tree.Dy())
	}
	m.input.SetWidth(max(m.bounds.Dx()/2, 1))
	return l
}

func (m *Model) noticeLines() []string {
	text := display.Block(display.Head(strings.TrimSpace(m.notice), 2000))
	// The summary has too little room for the error of a connection.
	if connection := m.viewer.Summary().Connection; ansi.StringWidth(connection.Text) >= max(m.bounds.Dx()/2, narrow/2) {
		text = connection.Text
	}
	if text == "" {
		return nil
	}
	return wrap(text, m.bounds.Dx())
}

func wrap(text string, width int) []string {
	return strings.Split(ansi.Wrap(text, max(width, 1), ""), "\n")
}
