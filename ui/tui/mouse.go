package tui

import (
	"image"

	tea "charm.land/bubbletea/v2"
)

const wheelLines = 3

func (m *Model) pointOf(mouse tea.Mouse) image.Point {
	return image.Pt(mouse.X, mouse.Y).Sub(m.bounds.Min)
}

// click folds a row by its arrow, and otherwise selects it or, if it is selected,
// shows or hides its details.
func (m *Model) click(mouse tea.Mouse) {
	at := m.pointOf(mouse)
	tree := m.layout().tree
	if mouse.Button != tea.MouseLeft || !at.In(tree) {
		return
	}
	rows := m.rowsInSight(columnsFor(tree.Dx()), tree.Dy())
	if at.Y-tree.Min.Y >= len(rows) {
		return
	}
	switch row := rows[at.Y-tree.Min.Y]; {
	case row.Foldable && arrowAt(row)-1 <= at.X && at.X <= arrowAt(row)+1:
		m.viewer.Toggle(row.Key)
	case row.Selected:
		m.toggleDetails()
	default:
		m.viewer.SelectIndex(row.Index)
	}
}

func (m *Model) wheel(mouse tea.Mouse) {
	lines := wheelLines
	if mouse.Button == tea.MouseWheelUp {
		lines = -wheelLines
	} else if mouse.Button != tea.MouseWheelDown {
		return
	}
	at := m.pointOf(mouse)
	switch l := m.layout(); {
	case at.In(l.tree):
		m.viewer.ScrollTo(m.viewer.Top() + lines)
	case at.In(l.pane):
		m.pane.scroll(lines)
	}
}
