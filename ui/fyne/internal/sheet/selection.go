package sheet

import (
	"math"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
)

// A point is a place in a leaf's text.
type point struct {
	leaf   *place
	offset int
}

// A selection goes from where it was begun to where the pointer has taken it.
type selection struct{ from, to point }

func (s *selection) moveTo(root Node) {
	if s.from.leaf == nil {
		return
	}
	from := s.from.leaf.within(root)
	to := s.to.leaf.within(root)
	if from.id != s.from.leaf.id || to.id != s.to.leaf.id {
		*s = selection{}
		return
	}
	s.from.leaf = from
	s.to.leaf = to
}

func (s selection) ordered() (first, last point) {
	order := s.from.leaf.compare(s.to.leaf)
	if order > 0 || order == 0 && s.from.offset > s.to.offset {
		return s.to, s.from
	}
	return s.from, s.to
}

// rangeIn returns what is selected of a leaf's text.
func (s selection) rangeIn(leaf *place) (from, to int) {
	if s.from.leaf == nil {
		return 0, 0
	}
	first, last := s.ordered()
	sinceFirst := leaf.compare(first.leaf)
	sinceLast := leaf.compare(last.leaf)
	if sinceFirst < 0 || sinceLast > 0 {
		return 0, 0
	}
	to = math.MaxInt
	if sinceFirst == 0 {
		from = first.offset
	}
	if sinceLast == 0 {
		to = last.offset
	}
	return from, to
}

func (s *Sheet) selectedText() string {
	if s.selection.from.leaf == nil {
		return ""
	}
	var texts []string
	first, last := s.selection.ordered()
	for leaf := first.leaf; leaf != nil && leaf.compare(last.leaf) <= 0; leaf = leaf.next(forward) {
		from, to := s.selection.rangeIn(leaf)
		if text := textOf(s.sectionOf(leaf).lines, from, to); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (s *Sheet) copySelection() {
	if text := s.selectedText(); text != "" {
		fyne.CurrentApp().Clipboard().SetContent(text)
	}
}

func (s *Sheet) pointAt(at fyne.Position) point {
	r, ok := s.rowAt(at.Y)
	if !ok {
		return point{}
	}
	return point{leaf: r.leaf, offset: r.line().offsetAt(at.X)}
}

func (s *Sheet) choose(chosen selection) {
	if s.Words == nil || chosen.from.leaf == nil || chosen.to.leaf == nil {
		return
	}
	s.selection = chosen
	s.focus()
	s.paint()
}

func (s *Sheet) selectAll() {
	s.choose(selection{from: point{leaf: s.start()}, to: point{leaf: s.end(), offset: math.MaxInt}})
}

func (s *Sheet) selectWordAt(at fyne.Position) {
	r, ok := s.rowAt(at.Y)
	if !ok || r.line().runAt(at.X) == nil {
		return
	}
	word := r.line().runAt(at.X)
	before, after := word.between(r.line().offsetAt(at.X), word.end())
	inWord := func(char rune) bool { return unicode.In(char, unicode.L, unicode.N, unicode.M, unicode.Pc) }
	s.choose(selection{
		from: point{leaf: r.leaf, offset: word.at + len(strings.TrimRightFunc(before, inWord))},
		to:   point{leaf: r.leaf, offset: word.end() - len(strings.TrimLeftFunc(after, inWord))},
	})
}
