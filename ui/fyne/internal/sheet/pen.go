package sheet

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
)

// A Pen writes the lines of one leaf, from the top down.
type Pen struct {
	*section
	sheet       *Sheet
	look        *look
	left, right float32
	bands       []band
	// marker waits for the next line of text.
	marker []run
}

// Keep returns the leaf's object of that name, and makes it if there is none. So it
// keeps its focus when the leaf is drawn again.
func Keep[T fyne.CanvasObject](p *Pen, name string, create func() T) T {
	if kept, ok := p.kept[name].(T); ok {
		return kept
	}
	if p.kept == nil {
		p.kept = map[string]fyne.CanvasObject{}
	}
	created := create()
	p.kept[name] = created
	return created
}

// Gap leaves room, in units of the theme's padding.
func (p *Pen) Gap(pads float32) { p.add(line{height: pads * p.look.pad, at: p.end}) }

func (p *Pen) add(l line) {
	l.bands = append(slices.Clip(p.bands), l.bands...)
	p.lines = append(p.lines, l)
}

// Text writes a paragraph.
func (p *Pen) Text(spans ...Span) {
	lead := p.separator("\n")
	for _, marker := range p.marker {
		marker.at = p.take(marker.Text)
		lead = append(lead, marker)
	}
	p.marker = nil
	p.flow(lead, p.runsOf(spans))
}

// Trailing writes a paragraph on the right.
func (p *Pen) Trailing(span Span) {
	inner := *p
	inner.left = max(p.left, p.right-p.look.fontOf(span).estimate(span.Text)-1)
	inner.Text(span)
}

// goOn adds to the last paragraph.
func (p *Pen) goOn(spans []Span) {
	last := p.lines[len(p.lines)-1]
	p.lines = p.lines[:len(p.lines)-1]
	text := slices.Concat(last.runs[last.lead:], p.runsOf(spans))
	p.flow(slices.Clip(last.runs[:last.lead]), joined(text))
}

// joined makes one run of neighbours that look the same, as they are in the whole text.
func joined(runs []run) (fewer []run) {
	for _, r := range runs {
		r.pinned = false
		if n := len(fewer); n > 0 && sameLooks(fewer[n-1].Span, r.Span) {
			fewer[n-1].Text += r.Text
		} else {
			fewer = append(fewer, r)
		}
	}
	return fewer
}

func sameLooks(a, b Span) bool {
	a.Text = b.Text
	return a == b
}

func (p *Pen) flow(lead, text []run) {
	for _, runs := range wrap(text, p.left, p.right) {
		l := p.lineOf(append(lead, runs...))
		l.lead = len(lead)
		p.add(l)
		lead = nil
	}
}

// wrap returns one line at least.
func wrap(text []run, left, right float32) (lines [][]run) {
	for len(lines) == 0 || len(text) > 0 {
		var first []run
		first, text = cutLine(text, right-left)
		if len(first) > 0 {
			first[0].pinned = true
			first[0].x = left
		}
		lines = append(lines, first)
	}
	return lines
}

func (p *Pen) lineOf(runs []run) line {
	l := line{runs: runs, at: p.end}
	var tallest *font
	for _, r := range runs {
		l.at = min(l.at, r.at)
		if r.role != onlyCopied && (tallest == nil || r.font.height > tallest.height) {
			tallest = r.font
		}
	}
	if tallest == nil {
		tallest = p.look.fontOf(Span{})
	}
	const leading = 1.15
	l.height = float32(math.Ceil(float64(tallest.height * leading)))
	l.baseline = tallest.baseline + (l.height-tallest.height)/2
	return l
}

func (p *Pen) runsOf(spans []Span) []run {
	runs := make([]run, 0, len(spans))
	for _, span := range spans {
		if span.Text != "" {
			runs = append(runs, run{Span: span, font: p.look.fontOf(span), at: p.take(span.Text)})
		}
	}
	return runs
}

// take gives a text its place in the section's.
func (p *Pen) take(text string) (at int) {
	at = p.end
	p.end += len(text)
	return at
}

func (p *Pen) separator(text string) []run {
	if p.end == 0 {
		return nil
	}
	return []run{{Span: Span{Text: text}, at: p.take(text), role: onlyCopied}}
}

// narrowest is the width that indenting leaves.
const narrowest = 96

// inset returns a pen for a narrower column.
func (p *Pen) inset(left, right float32) *Pen {
	inner := *p
	p.marker = nil
	if p.right-p.left-left-right >= narrowest {
		inner.left += left
		inner.right -= right
	}
	return &inner
}

// Indented returns a pen that writes further in, in units of the theme's padding.
func (p *Pen) Indented(pads float32) *Pen { return p.inset(pads*p.look.pad, 0) }

// behindBar returns a pen that writes to the right of a bar.
func (p *Pen) behindBar() *Pen {
	inner := p.Indented(3)
	inner.addBand(p.left+p.look.pad/2, p.left+p.look.pad, p.look.separator)
	return inner
}

// onTint returns a pen that writes on a background.
func (p *Pen) onTint(ink Ink) *Pen {
	inner := p.inset(2.5*p.look.pad, 2.5*p.look.pad)
	inner.addBand(p.left, p.right, p.look.tint[ink])
	return inner
}

func (p *Pen) addBand(left, right float32, c color.Color) {
	p.bands = append(slices.Clip(p.bands), band{left: left, right: right, color: c})
}

// Box writes on a background, with room above it.
func (p *Pen) Box(ink Ink, draw func(*Pen)) {
	p.Gap(1)
	inner := p.onTint(ink)
	inner.Gap(1.5)
	draw(inner)
	inner.Gap(1.5)
}

// Bubble writes a text in a box that fits it, on the right.
func (p *Pen) Bubble(spans ...Span) {
	const widestShare = 0.85
	width := 5*p.look.pad + 2
	for _, span := range spans {
		width += p.look.fontOf(span).estimate(span.Text)
	}
	width = min(width, max((p.right-p.left)*widestShare, narrowest))
	p.Gap(1)
	inner := *p
	inner.left = max(p.left, p.right-width)
	inner.addBand(inner.left, inner.right, p.look.tint[Accent])
	inner.left += 2.5 * p.look.pad
	inner.right -= 2.5 * p.look.pad
	inner.Gap(1.5)
	inner.Text(spans...)
	inner.Gap(1.5)
}

// Code writes a text in a fixed font, in a box.
func (p *Pen) Code(text string) {
	p.Box(Normal, func(p *Pen) { p.Text(codeSpan(strings.TrimRight(text, "\n"))) })
}

func codeSpan(text string) Span {
	return Span{Text: text, Style: fyne.TextStyle{Monospace: true}}
}

// rule draws a thin line.
func (p *Pen) rule() {
	p.add(line{height: 1, at: p.end, bands: []band{{left: p.left, right: p.right, color: p.look.separator}}})
}
