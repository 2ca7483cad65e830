package viewer

import "github.com/evestore/evestore/trace"

// Pilot says who moves the selection as the trace changes.
type Pilot string

// The pilots.
const (
	// Auto lasts until the person first acts. It selects the first failure or open
	// request or else the newest work that goes on, and the last row once that is over.
	Auto Pilot = ""
	// Tail keeps to the last row, after [Model.Last].
	Tail Pilot = "tail"
	// Manual stays on the selected span.
	Manual Pilot = "manual"
)

func (m *Model) steer() {
	if m.pilot == Manual {
		return
	}
	if target := m.target(); target != nil {
		m.selected = cursorAt(target.spans())
	}
	m.scrollToSelection(m.height / 3)
}

func (m *Model) target() path {
	if m.pilot == Tail {
		return m.last(rows)
	}
	switch need := m.firstNeed(); {
	case need != nil:
		return need
	case m.isLive():
		return m.last(working)
	case m.selected.key != "":
		return m.last(rows)
	}
	return nil
}

func (m *Model) last(by measure) path { return m.locate(by, m.root.count(by)-1) }

// firstNeed returns the path to the first failure or open request, or nil.
func (m *Model) firstNeed() (first path) {
	for _, by := range [...]measure{failures, requests} {
		if m.root.count(by) == 0 {
			continue
		}
		if p := m.locate(by, 0); first == nil || p.before(rows) < first.before(rows) {
			first = p
		}
	}
	return first
}

// Selected returns the selected span as it is in the trace: its text is not made safe,
// and nothing is left out of it.
func (m *Model) Selected() *trace.Span { return m.rowOf(&m.selected).end().span }

// SelectedIndex returns the index of the selected row. There always is one.
func (m *Model) SelectedIndex() int { return m.rowOf(&m.selected).before(rows) }

// Select selects the span with the key, unfolds the way to it and scrolls to it. It
// reports whether the trace has that span.
func (m *Model) Select(key string) bool {
	spans := m.find(key)
	if spans != nil {
		m.choose(spans, m.height/3)
	}
	return spans != nil
}

// SelectIndex selects row i, or the nearest that exists.
func (m *Model) SelectIndex(i int) { m.choose(m.locate(rows, m.clamp(i)).spans(), 0) }

// Move moves the selection down by some rows, or up if that is negative.
func (m *Model) Move(by int) { m.SelectIndex(m.SelectedIndex() + by) }

// First selects the first row.
func (m *Model) First() { m.SelectIndex(0) }

// Last selects the last row, and keeps to it until the selection is moved.
func (m *Model) Last() {
	m.pilot = Tail
	m.steer()
}

// NextFailure selects the next span that failed, or the previous one if step is
// negative. It wraps around, and reports whether there is any.
func (m *Model) NextFailure(step int) bool { return m.next(failures, step) }

// NextRequest is like [Model.NextFailure] for spans that wait for an answer.
func (m *Model) NextRequest(step int) bool { return m.next(requests, step) }

// NextMatch is like [Model.NextFailure] for spans that match the search and the filter.
func (m *Model) NextMatch(step int) bool { return m.next(matches, step) }

func (m *Model) next(by measure, step int) bool {
	total := m.root.count(by)
	if total == 0 {
		return false
	}
	from := m.rowOf(&m.selected)
	i := from.before(by) + from.end().own(by)
	if step < 0 {
		i = from.before(by) - 1 + total
	}
	m.choose(m.locate(by, i%total).spans(), m.height/3)
	return true
}

// choose selects the last of the spans for the person. The way to it then stays
// unfolded, whatever becomes of the spans on it.
func (m *Model) choose(spans []*trace.Span, margin int) {
	m.pilot = Manual
	m.selected = cursorAt(spans)
	for _, span := range spans[:len(spans)-1] {
		m.chosenFolds()[span.Key] = false
	}
	m.root = m.grow(m.root, m.root.span, false, spans)
	m.scrollToSelection(margin)
}

func (m *Model) clamp(i int) int { return max(min(i, m.Len()-1), 0) }

// SetHeight says how many rows the view shows at once. A selection that was in sight
// stays in sight.
func (m *Model) SetHeight(height int) {
	height = max(height, 1)
	if height == m.height {
		return
	}
	inSight := m.inSight(m.SelectedIndex())
	m.height = height
	if m.pilot == Auto {
		m.top = cursor{}
		m.steer()
	} else if inSight {
		m.scrollToSelection(0)
	}
}

// Top returns the index of the first row in sight. Rows that come or go above that row
// do not move it.
func (m *Model) Top() int { return max(min(m.rowOf(&m.top).before(rows), m.Len()-m.height), 0) }

// ScrollTo makes row i the first in sight, as far as there are rows to fill the view.
func (m *Model) ScrollTo(i int) {
	m.pilot = Manual
	m.setTop(i)
}

func (m *Model) setTop(i int) {
	m.top = cursorAt(m.locate(rows, m.clamp(min(i, m.Len()-m.height))).spans())
}

func (m *Model) inSight(i int) bool {
	top := m.Top()
	return top <= i && i < top+m.height
}

// scrollToSelection leaves a margin of rows beyond a selection that was out of sight.
func (m *Model) scrollToSelection(margin int) {
	switch i := m.SelectedIndex(); {
	case m.inSight(i):
	case i < m.Top():
		m.setTop(i - margin)
	default:
		m.setTop(i + margin + 1 - m.height)
	}
}
