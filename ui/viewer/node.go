package viewer

import (
	"slices"
	"time"

	"github.com/evestore/evestore/internal/tally"
	"github.com/evestore/evestore/trace"
)

// A node is a span as this viewer has it. Nodes never change: an update makes new ones
// along the paths that differ. They count what is below them, so that finding a row by
// its index, or the next failure, is one descent.
type node struct {
	span *trace.Span
	// kids are keyed by place. They are left out, and explored is false, where nothing
	// could ask for them.
	kids     tally.Map[*node, sum]
	explored bool
	unfolded bool
	matched  bool
	// crowded means that the span is one of many, and so starts folded.
	crowded bool
}

// A measure is something that nodes count.
type measure int

const (
	rows measure = iota
	matches
	failures
	requests
	working
	measures
)

func (by measure) weight(s *sum) int { return s.counts[by] }

// sum is what some siblings add up to.
type sum struct {
	counts [measures]int
	// longest and firstOpen set the length of the time axis.
	longest   time.Duration
	firstOpen int64 // in Unix milliseconds, or 0
}

func (s sum) Add(more sum) sum {
	for by := range measures {
		s.counts[by] += more.counts[by]
	}
	s.longest = max(s.longest, more.longest)
	if s.firstOpen == 0 || more.firstOpen != 0 && more.firstOpen < s.firstOpen {
		s.firstOpen = more.firstOpen
	}
	return s
}

// own returns 1 if the node itself counts.
func (n *node) own(by measure) int {
	counts := true
	switch by {
	case matches:
		counts = n.matched
	case failures:
		counts = n.span.State == trace.Failed
	case requests:
		// The others only relay it.
		counts = len(n.span.Prompts) > n.kids.Sum().counts[requests]
	case working:
		counts = n.span.Counts.Open > 0 && n.kids.Sum().counts[working] == 0
	default:
	}
	if counts {
		return 1
	}
	return 0
}

func (n *node) count(by measure) int {
	if by == rows && !n.unfolded {
		return 1
	}
	return n.own(by) + n.kids.Sum().counts[by]
}

func (n *node) sum() (s sum) {
	for by := range measures {
		s.counts[by] = n.count(by)
	}
	if start := n.span.Start; !start.IsZero() {
		s.longest = n.span.Latest.Sub(start)
		if n.span.Counts.Open > 0 {
			s.firstOpen = start.UnixMilli()
		}
	}
	return s
}

// crowd is the most siblings that start unfolded.
const crowd = 8

func needsAttention(span *trace.Span) bool { return span.Counts.Failed+span.Counts.Prompts > 0 }

// isCrowded spares the newest turn, which is where a conversation goes on.
func isCrowded(parent, child *trace.Span) bool {
	n := parent.Children.Len()
	return n > crowd && (child.Kind != trace.Turn || child != parent.Children.At(n-1))
}

func startsUnfolded(span *trace.Span, crowded bool) bool { return !crowded || needsAttention(span) }

func (m *Model) isUnfolded(n *node) bool {
	if folded, chosen := m.chosenFolds()[n.span.Key]; chosen {
		return !folded
	}
	switch {
	case m.narrowed() || m.unfolding == AllUnfolded:
		return true
	case m.unfolding == AllFolded:
		return false
	}
	return startsUnfolded(n.span, n.crowded)
}

// grow returns the node of span, and reuses what it can of old, which may be nil. It
// looks again at the spans of redo, a path from span down whose folds have changed.
func (m *Model) grow(old *node, span *trace.Span, crowded bool, redo []*trace.Span) *node {
	if old != nil && old.span == span && old.crowded == crowded && len(redo) == 0 {
		return old
	}
	n := &node{span: span, crowded: crowded}
	n.unfolded = m.isUnfolded(n)
	n.matched = m.narrowed() && m.accepts(old, span)
	n.explored = n.unfolded || m.narrowed() || needsAttention(span)
	if !n.explored {
		return n
	}
	if old == nil || !old.explored {
		old = &node{span: new(trace.Span)}
	}

	var edits []tally.Edit[*node, sum]
	revisit := func(was, is *trace.Span, redo []*trace.Span) {
		if edit, changed := m.regrowChild(old, span, was, is, redo); changed {
			edits = append(edits, edit)
		}
	}
	for was, is := range span.Children.Since(old.span.Children) {
		revisit(was, is, nil)
	}
	if !m.narrowed() {
		for _, child := range recrowded(old.span, span) {
			revisit(child, child, nil)
		}
	}
	if len(redo) > 1 {
		revisit(redo[1], redo[1], redo[1:])
	}
	n.kids = old.kids.With(edits)
	return n
}

func (m *Model) regrowChild(old *node, parent, was, is *trace.Span, redo []*trace.Span) (edit tally.Edit[*node, sum], changed bool) {
	if is == nil {
		edit.Key = was.Place
		return edit, true
	}
	edit.Key = is.Place
	before := old.kids.Get(is.Place)
	from := before
	if before == nil && m.narrowed() && was != nil && !was.Minor {
		from = &node{span: was, explored: true} // nothing in it matched
	}
	if is.Minor {
		return edit, before != nil
	}
	kid := m.grow(from, is, isCrowded(parent, is), redo)
	if m.narrowed() && kid.count(matches) == 0 {
		return edit, before != nil
	}
	edit.Value = kid
	edit.Sum = kid.sum()
	return edit, kid != before
}

// recrowded returns the children that may have joined or left a crowd without changing.
func recrowded(old, now *trace.Span) (children []*trace.Span) {
	had := old.Children.Len()
	has := now.Children.Len()
	switch {
	case had == 0:
	case (had > crowd) != (has > crowd):
		for _, child := range now.Children.All() {
			children = append(children, child)
		}
	case has > crowd:
		children = append(children, now.Children.Placed(old.Children.At(had-1).Place), now.Children.At(has-1))
	}
	return slices.DeleteFunc(children, func(child *trace.Span) bool { return child == nil })
}

// A path leads from the root to a node.
type path []*node

func (p path) end() *node { return p[len(p)-1] }

// locate returns the path to what is number i by a measure.
func (m *Model) locate(by measure, i int) path {
	p := path{m.root}
	for n := m.root; i >= n.own(by); p = append(p, n) {
		n, i = n.kids.Seek(i-n.own(by), by.weight)
	}
	return p
}

// before counts what comes before the end of the path.
func (p path) before(by measure) (total int) {
	for i, n := range p[:len(p)-1] {
		total += n.own(by) + n.kids.Before(p[i+1].span.Place, by.weight)
	}
	return total
}

func (p path) spans() []*trace.Span {
	spans := make([]*trace.Span, len(p))
	for i, n := range p {
		spans[i] = n.span
	}
	return spans
}
