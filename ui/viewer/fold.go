package viewer

import "github.com/evestore/evestore/trace"

// Unfolding says how the spans stand that the person has not folded or unfolded.
type Unfolding string

// The unfoldings.
const (
	// AsNeeded folds a span that has many siblings, unless it is the newest turn or
	// holds a failure or an open request.
	AsNeeded    Unfolding = ""
	AllFolded   Unfolding = "none"
	AllUnfolded Unfolding = "all"
)

func (m *Model) chosenFolds() map[string]bool {
	if m.narrowed() {
		return m.narrowedFolds
	}
	return m.folds
}

func (m *Model) foldable(n *node) bool {
	if m.narrowed() {
		return n.kids.Len() > 0
	}
	return n.span.Counts.Spans > 1
}

// Toggle selects the span with the key, and folds or unfolds it.
func (m *Model) Toggle(key string) {
	if !m.Select(key) {
		return
	}
	if p := m.rowOf(&m.selected); p.end().span.Key == key && m.foldable(p.end()) {
		m.setFolded(p.spans(), p.end().unfolded)
	}
}

// Fold folds the selected span or, if that changes nothing, selects its parent.
func (m *Model) Fold() {
	p := m.rowOf(&m.selected)
	if n := p.end(); n.unfolded && m.foldable(n) {
		m.setFolded(p.spans(), true)
	} else {
		m.choose(p[:max(len(p)-1, 1)].spans(), 0)
	}
}

// Unfold unfolds the selected span or, if it is unfolded, selects its first child.
func (m *Model) Unfold() {
	p := m.rowOf(&m.selected)
	switch n := p.end(); {
	case !m.foldable(n):
	case n.unfolded:
		m.Move(1)
	default:
		m.setFolded(p.spans(), false)
	}
}

func (m *Model) setFolded(spans []*trace.Span, folded bool) {
	m.chosenFolds()[spans[len(spans)-1].Key] = folded
	m.choose(spans, 0)
}

// FoldAll ends any search and filter, and folds everything below the root.
func (m *Model) FoldAll() { m.setUnfolding(AllFolded) }

// UnfoldAll unfolds everything, and all that comes later.
func (m *Model) UnfoldAll() { m.setUnfolding(AllUnfolded) }

func (m *Model) setUnfolding(unfolding Unfolding) {
	if unfolding == AllFolded {
		m.query = query{}
		m.filter = ""
	}
	m.pilot = Manual
	m.unfolding = unfolding
	m.folds = map[string]bool{m.root.span.Key: false}
	m.regrow()
	m.scrollToSelection(m.height / 3)
}

// regrow starts again from the spans, after a change that may touch any of them.
func (m *Model) regrow() {
	m.narrowedFolds = map[string]bool{}
	m.root = m.grow(nil, m.root.span, false, nil)
}
