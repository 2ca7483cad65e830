package sheet

import (
	"image/color"
	"slices"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
)

// A line is a strip across the sheet.
type line struct {
	height, baseline float32
	// at is where it begins in its section's text. It never falls from line to line.
	at   int
	runs []run
	// lead counts the runs before its text, such as a bullet.
	lead  int
	bands []band
	slots []slot
	// fitted is an object that fills the line, and whose height the line takes.
	fitted fyne.CanvasObject
	tapped func()
	// measured means that each run has its exact place.
	measured bool
}

// A run is a span, or the part of one that is on a line.
type run struct {
	Span
	font *font
	at   int
	// A run follows the one before it, unless it is pinned at x.
	pinned   bool
	x, width float32
	role     role
}

// A role says whether a run is drawn, and whether it is copied.
type role int

const (
	drawnAndCopied role = iota
	onlyCopied          // a separator
	onlyDrawn           // a caption
)

// A band is a background. Equal ones on neighbouring lines are drawn as one.
type band struct {
	left, right float32
	color       color.Color
}

// A slot is an object's place on a line.
type slot struct {
	object   fyne.CanvasObject
	x, width float32
}

func (l *line) measure() {
	if l.measured {
		return
	}
	l.measured = true
	var x float32
	for i := range l.runs {
		r := &l.runs[i]
		if !r.pinned {
			r.x = x
		}
		if r.role != onlyCopied {
			r.width = r.font.measure(r.Text)
		}
		x = r.x + r.width
	}
}

func (l *line) makeCaption() {
	l.runs = slices.DeleteFunc(l.runs, func(r run) bool { return r.role == onlyCopied })
	for i := range l.runs {
		l.runs[i].role = onlyDrawn
	}
}

// cutLine takes as much off the front of runs as fits in a width. It changes runs.
func cutLine(runs []run, width float32) (first, rest []run) {
	type cut struct{ run, offset int }
	var gap cut // the last place where a line may end
	var used float32
	var previous rune
	for i, r := range runs {
		for offset, char := range r.Text {
			if char == '\n' {
				return split(runs, i, offset+1)
			}
			advance := r.font.advance(char)
			if used > 0 && advance > 0 && mayBreak(previous, char) {
				gap = cut{run: i, offset: offset}
			}
			overflows := used > 0 && advance > 0 && used+advance > width
			switch {
			case overflows && char == ' ' && previous != ' ': // it hangs over the edge
			case overflows && gap != cut{}:
				return split(runs, gap.run, gap.offset)
			case overflows:
				return split(runs, i, offset)
			}
			used += advance
			previous = char
		}
	}
	return runs, nil
}

func mayBreak(before, after rune) bool {
	const firstIdeograph = '\u2e80'
	switch {
	case after == ' ':
		return false
	case before == ' ', before == '\t':
		return true
	}
	return max(before, after) >= firstIdeograph && before != '\u200d' && !unicode.IsPunct(after)
}

func split(runs []run, i, offset int) (first, rest []run) {
	first = append(first, runs[:i+1]...)
	first[i].Text = first[i].Text[:offset]
	runs[i].Text = runs[i].Text[offset:]
	runs[i].at += offset
	if runs[i].Text == "" {
		i++
	}
	return first, runs[i:]
}

// offsetAt returns the place in the section's text that is nearest to x.
func (l *line) offsetAt(x float32) int {
	nearest := l.runAt(x)
	if nearest == nil {
		return l.at
	}
	var estimate float32
	scale := nearest.width / max(nearest.font.estimate(nearest.Text), 1)
	for offset, char := range nearest.Text {
		advance := nearest.font.advance(char) * scale
		if char == '\n' || advance > 0 && nearest.x+estimate+advance/2 > x {
			return nearest.at + offset
		}
		estimate += advance
	}
	return nearest.end()
}

// runAt returns the last run that begins at or before x, or else the first.
func (l *line) runAt(x float32) (found *run) {
	for i := range l.runs {
		if r := &l.runs[i]; r.role != onlyCopied && (found == nil || r.x <= x) {
			found = r
		}
	}
	return found
}

func (r *run) end() int { return r.at + len(r.Text) }

// between returns the part of the run's text that lies between two places, and what is before it.
func (r *run) between(from, to int) (before, part string) {
	from = r.boundary(from)
	to = max(from, r.boundary(to))
	return r.Text[:from], r.Text[from:to]
}

// boundary allows for a place that was chosen in an earlier state of a streaming text.
func (r *run) boundary(at int) int {
	offset := min(max(at, r.at), r.end()) - r.at
	for offset < len(r.Text) && !utf8.RuneStart(r.Text[offset]) {
		offset++
	}
	return offset
}
