package sheet

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/evestore/evestore/ui/markdown"
)

// Markdown is a text that may still grow.
type Markdown struct {
	Text      string
	Streaming bool
	Ink       Ink
	// Image goes before the description of a picture.
	Image string
}

// Prose returns a leaf of Markdown. When that grows, only its last lines are drawn again.
func Prose(key string, text Markdown) Node {
	return Leaf(key, text, func(p *Pen) { p.markdown(text) })
}

type prose struct {
	stream markdown.Stream
	shown  markdown.Document
	// marks has the state before each block, and after the last.
	marks []mark
	table table
}

// A mark is a state of a section to go back to.
type mark struct {
	lines, end int
	// last is the line that the next block may have gone on with.
	last  line
	table table
}

func (sec *section) mark() mark {
	m := mark{lines: len(sec.lines), end: sec.end, table: sec.prose.table}
	if m.lines > 0 {
		m.last = sec.lines[m.lines-1]
	}
	return m
}

func (sec *section) rewind(m mark) {
	sec.lines = sec.lines[:m.lines]
	sec.end = m.end
	sec.prose.table = m.table
	if m.lines > 0 {
		sec.lines[m.lines-1] = m.last
	}
}

func (p *Pen) markdown(text Markdown) {
	state := &p.prose
	var now markdown.Document
	if text.Streaming {
		now = state.stream.Update(text.Text)
	} else {
		now = state.stream.End(text.Text)
	}
	shared := now.Shared(state.shown)
	if state.marks == nil {
		shared = 0
		state.marks = []mark{{}}
	}
	state.shown = now
	state.marks = state.marks[:shared+1]
	p.rewind(state.marks[shared])
	for b := range now.From(shared) {
		if !b.Continues && len(p.lines) == 0 {
			p.Gap(1)
		} else if !b.Continues {
			p.blankLine()
		}
		p.block(b, text)
		state.marks = append(state.marks, p.mark())
	}
}

// blankLine is a gap that is copied too.
func (p *Pen) blankLine() {
	at := p.end
	p.add(line{height: 2 * p.look.pad, at: at, runs: p.separator("\n")})
}

func (p *Pen) block(b *markdown.Block, text Markdown) {
	switch b.Kind {
	case markdown.Paragraph:
		if b.Continues && len(p.lines) > 0 {
			p.goOn(text.spans(b, Span{}))
		} else {
			p.Text(text.spans(b, Span{})...)
		}
	case markdown.Heading:
		scale := max(1.6-0.2*float32(b.Level), 1)
		p.Text(text.spans(b, Span{Style: fyne.TextStyle{Bold: true}, Scale: scale})...)
	case markdown.Code:
		p.code(b)
	case markdown.Rule:
		p.rule()
	case markdown.Quote:
		text.Ink = Muted
		p.behindBar().blocks(b.Children, text)
	case markdown.List:
		for i, item := range b.Children {
			p.item(item, markerOf(b, i), text)
		}
	case markdown.Table:
		p.table(b, text)
	case markdown.Item, markdown.Row, markdown.Cell: // their lists and tables draw them
	}
}

func (p *Pen) blocks(blocks []*markdown.Block, text Markdown) {
	for i, b := range blocks {
		if i > 0 && b.Kind != markdown.List {
			p.blankLine()
		}
		p.block(b, text)
	}
	if p.marker != nil {
		p.Text()
	}
}

func markerOf(list *markdown.Block, i int) string {
	switch task := list.Children[i].Task; {
	case task == markdown.ToDo:
		return "[ ] "
	case task == markdown.Done:
		return "[x] "
	case list.Ordered:
		return strconv.Itoa(list.Start+i) + ". "
	}
	return "• "
}

func (p *Pen) item(item *markdown.Block, marker string, text Markdown) {
	span := Span{Text: marker, Ink: Muted}
	f := p.look.fontOf(span)
	width := f.estimate(marker)
	inner := p.inset(max(width, 7*p.look.pad), 0)
	if !item.Continues {
		inner.marker = append(inner.marker, run{Span: span, font: f, pinned: true, x: inner.left - width})
	}
	inner.blocks(item.Children, text)
}

var tokenInks = map[markdown.Token]Ink{
	markdown.Keyword: Accent, markdown.Name: Bad, markdown.Literal: Good, markdown.Number: Warning,
	markdown.Comment: Muted, markdown.Inserted: Good, markdown.Deleted: Bad,
}

func (p *Pen) code(b *markdown.Block) {
	inner := p.onTint(Normal)
	if !b.Continues {
		first := len(p.lines) + 1
		sec := p.section
		box := inner.bands[len(inner.bands)-1]
		button := p.IconButton("copy "+strconv.Itoa(first), theme.ContentCopyIcon(), func() {
			fyne.CurrentApp().Clipboard().SetContent(sec.textOnBand(first, box))
		})
		inner.Row(Row{Name: Span{Text: b.Language, Ink: Muted, Scale: 0.85}, Trail: button})
		p.lines[first-1].makeCaption()
	}
	spans := make([]Span, len(b.Spans))
	for i, span := range b.Spans {
		spans[i] = codeSpan(span.Text)
		spans[i].Ink = tokenInks[span.Token]
	}
	inner.Text(spans...)
	if !b.Continued {
		inner.Gap(2)
	}
}

// textOnBand returns a block of code, in however many pieces it has come so far.
func (sec *section) textOnBand(first int, box band) string {
	lines := sec.lines[first:]
	if end := slices.IndexFunc(lines, func(l line) bool { return !slices.Contains(l.bands, box) }); end >= 0 {
		lines = lines[:end]
	}
	lead := lines[0].runs[:lines[0].lead]
	if len(lead) == 0 {
		return textOf(lines, 0, sec.end)
	}
	return textOf(lines, lead[len(lead)-1].end(), sec.end)
}

func (text Markdown) spans(b *markdown.Block, base Span) []Span {
	spans := make([]Span, len(b.Spans))
	for i, source := range b.Spans {
		span := base
		span.Text = source.Text
		span.Ink = text.Ink
		span.Link = source.Link
		span.Style.Bold = base.Style.Bold || source.Style&markdown.Bold != 0
		span.Style.Italic = source.Style&markdown.Italic != 0
		span.Struck = source.Style&markdown.Struck != 0
		if source.Style&markdown.Monospace != 0 {
			span.Style = fyne.TextStyle{Monospace: true}
			span.Tinted = true
		}
		if source.Style&markdown.Image != 0 {
			span.Text = text.Image + span.Text
		}
		spans[i] = span
	}
	return spans
}
