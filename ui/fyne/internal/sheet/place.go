package sheet

// A position is a line of a leaf.
type position struct {
	leaf    *place
	section *section
	index   int
	// at is where the line begins in the text, by which it is found again.
	at int
}

// A row is a line in view.
type row struct {
	position
	y float32
}

func (p position) line() *line {
	l := &p.section.lines[p.index]
	if l.fitted != nil {
		l.height = l.fitted.MinSize().Height
	}
	return l
}

func (p position) within(root Node) position {
	if p.leaf == nil {
		return p
	}
	leaf := p.leaf.within(root).enter(forward)
	if leaf.id != p.leaf.id {
		return position{leaf: leaf}
	}
	p.leaf = leaf
	return p
}

func (s *Sheet) start() *place { return (&place{node: s.root}).enter(forward) }
func (s *Sheet) end() *place   { return (&place{node: s.root}).enter(backward) }

// settle returns the first line that is met from a leaf on.
func (s *Sheet) settle(leaf *place, going direction) (position, bool) {
	for ; leaf != nil; leaf = leaf.next(going) {
		sec := s.sectionOf(leaf)
		switch {
		case len(sec.lines) == 0:
		case going == forward:
			return positionIn(leaf, sec, 0), true
		default:
			return positionIn(leaf, sec, len(sec.lines)-1), true
		}
	}
	return position{}, false
}

func positionIn(leaf *place, sec *section, i int) position {
	return position{leaf: leaf, section: sec, index: i, at: sec.lines[i].at}
}

func (s *Sheet) step(from position, going direction) (position, bool) {
	if i := from.index + int(going); i >= 0 && i < len(from.section.lines) {
		return positionIn(from.leaf, from.section, i), true
	}
	return s.settle(from.leaf.next(going), going)
}

// place works out the rows in view, and paints them.
func (s *Sheet) place() {
	if s.Size().Width <= 0 {
		return
	}
	s.frame++
	s.rows = s.rows[:0]
	showsEnd := true
	if s.findTop() {
		var slack float32
		slack, showsEnd = s.fill()
		if slack > 0 {
			s.hidden -= slack
			s.fill()
		}
	}
	s.anchor = atLine
	if showsEnd && s.Tail && s.pointer.drag != selecting {
		s.anchor = atEnd
	}
	s.forget()
	s.paint()
	if s.OnPlaced != nil {
		s.OnPlaced()
	}
}

// findTop reports false if there are no lines at all.
func (s *Sheet) findTop() (ok bool) {
	if s.anchor == atEnd || s.anchor == atOrigin && s.Tail {
		return s.topFromEnd()
	}
	if s.top.leaf == nil {
		s.top.leaf = s.start()
	}
	if sec := s.sectionOf(s.top.leaf); len(sec.lines) > 0 {
		at := s.top.at
		s.top = positionIn(s.top.leaf, sec, sec.lineAt(s.top.index, at))
		return true
	}
	s.hidden = 0
	s.top, ok = s.settle(s.top.leaf, forward)
	return ok || s.topFromEnd()
}

func (s *Sheet) topFromEnd() (ok bool) {
	s.top, ok = s.settle(s.end(), backward)
	if ok {
		s.hidden = s.top.line().height - s.Size().Height
	}
	return ok
}

// fill moves top to the line at the edge, and lists the rows from there. If it comes to
// the end, it returns the room that is left.
func (s *Sheet) fill() (slack float32, showsEnd bool) {
	for s.hidden < 0 {
		before, ok := s.step(s.top, backward)
		if !ok {
			s.hidden = 0
			break
		}
		s.top = before
		s.hidden += before.line().height
	}
	s.rows = s.rows[:0]
	const rounding = 0.5
	y := -s.hidden
	for at, ok := s.top, true; ok; at, ok = s.step(at, forward) {
		if y >= s.Size().Height+rounding {
			return 0, false
		}
		if y <= 0 {
			s.top = at
			s.hidden = -y
			s.rows = s.rows[:0]
		}
		s.rows = append(s.rows, row{position: at, y: y})
		y += at.line().height
	}
	slack = s.Size().Height - y
	return slack, slack > -rounding
}

// rowAt returns the row that is nearest to y.
func (s *Sheet) rowAt(y float32) (found row, ok bool) {
	for _, r := range s.rows {
		if !ok || r.y <= y {
			found = r
			ok = true
		}
	}
	return found, ok
}
