package sheet

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
)

// Scrolled implements [fyne.Scrollable].
func (s *Sheet) Scrolled(e *fyne.ScrollEvent) { s.scrollBy(-e.Scrolled.DY) }

func (s *Sheet) scrollBy(distance float32) {
	s.Hold()
	s.hidden += distance
	s.place()
}

// Hold keeps the top line where it is through the next change, as when a person
// unfolds something.
func (s *Sheet) Hold() {
	if s.anchor == atEnd {
		s.anchor = atLine
	}
}

// AtEnd reports whether a sheet with Tail is following its end.
func (s *Sheet) AtEnd() bool { return s.anchor != atLine }

// FollowEnd has the next change show the last line.
func (s *Sheet) FollowEnd() { s.anchor = atEnd }

// ScrollToEnd shows the last line.
func (s *Sheet) ScrollToEnd() {
	s.FollowEnd()
	s.place()
}

func (s *Sheet) scrollTo(top position) {
	s.anchor = atLine
	s.top = top
	s.hidden = 0
	s.place()
}

// The height of the whole is not known, so the scroll bar counts lines. Each child of
// the root stands for a few, and the sections that have been drawn add their own.
const linesOfAChild = 4

// A stretch is a node's share of the guessed lines.
type stretch struct{ start, length float64 }

func (p *place) stretch() stretch {
	if p.parent == nil {
		return stretch{length: float64(p.node.Len) * linesOfAChild}
	}
	outer := p.parent.stretch()
	length := outer.length / float64(p.parent.node.Len)
	return stretch{start: outer.start + float64(p.index)*length, length: length}
}

// linesBefore returns how many there seem to be above a position, and in all.
func (s *Sheet) linesBefore(p position) (before, all float64) {
	own := p.section.stretch
	before = own.start + float64(p.index)*(1+own.length/float64(len(p.section.lines)))
	all = (&place{node: s.root}).stretch().length
	for _, sec := range s.sections {
		all += float64(len(sec.lines))
		if sec.stretch.start < own.start {
			before += float64(len(sec.lines))
		}
	}
	return before, all
}

func (s *Sheet) linesInView() (above, inView, all float64) {
	above, all = s.linesBefore(s.rows[0].position)
	toBottom, _ := s.linesBefore(s.rows[len(s.rows)-1].position)
	return above, toBottom - above, all
}

// thumb returns the scroll bar's place. It has no height if all is in view.
func (s *Sheet) thumb() (top, height float32) {
	if len(s.rows) == 0 {
		return 0, 0
	}
	first := s.rows[0]
	last := s.rows[len(s.rows)-1]
	_, moreAbove := s.step(first.position, backward)
	_, moreBelow := s.step(last.position, forward)
	moreAbove = moreAbove || first.y < -1
	moreBelow = moreBelow || last.y+last.line().height > s.Size().Height+1
	if !moreAbove && !moreBelow {
		return 0, 0
	}
	above, inView, all := s.linesInView()
	below := max(all-above-inView, 1)
	if !moreAbove {
		above = 0
	}
	if !moreBelow {
		above = 1
		below = 0
	}
	room := s.Size().Height
	height = min(max(room*float32(inView/all), 8*s.look.pad), room*0.8)
	return (room - height) * float32(above/(above+below)), height
}

// scrollToShare shows the line that seems to be that far through the whole.
func (s *Sheet) scrollToShare(share float64) {
	switch {
	case len(s.rows) == 0:
		return
	case share <= 0:
		s.scrollTo(position{})
		return
	case share >= 1:
		s.ScrollToEnd()
		return
	}
	_, inView, all := s.linesInView()
	guessed, index := s.guessAt(share * (all - inView))
	leaf := &place{node: s.root}
	for leaf.node.Len > 0 {
		outer := leaf.stretch()
		i := int((guessed - outer.start) / outer.length * float64(leaf.node.Len))
		leaf = leaf.child(min(max(i, 0), leaf.node.Len-1))
	}
	top := position{leaf: leaf}
	if sec := s.sectionOf(leaf); index < len(sec.lines) {
		top = positionIn(leaf, sec, index)
	}
	s.scrollTo(top)
}

// guessAt undoes linesBefore.
func (s *Sheet) guessAt(lines float64) (guessed float64, index int) {
	var drawn []*section
	for _, sec := range s.sections {
		drawn = append(drawn, sec)
	}
	slices.SortFunc(drawn, func(a, b *section) int { return cmp.Compare(a.stretch.start, b.stretch.start) })
	for _, sec := range drawn {
		own := float64(len(sec.lines))
		into := (lines - sec.stretch.start) / (own + sec.stretch.length)
		if into < 0 {
			break
		}
		if into < 1 {
			return sec.stretch.start + sec.stretch.length/2, int(into * own)
		}
		lines -= own
	}
	return lines, 0
}
