package sheet

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/evestore/evestore/ui/markdown"
)

// A table is what the pieces of one share.
type table struct {
	header *markdown.Block
	// widths is empty if the columns do not fit. Each row is then a list of its cells.
	widths []float32
}

func (p *Pen) table(b *markdown.Block, text Markdown) {
	if !b.Continues && len(b.Children) > 0 {
		p.prose.table = table{header: b.Children[0], widths: p.columnsOf(b, text)}
	}
	t := p.prose.table
	for _, row := range b.Children {
		switch {
		case len(t.widths) > 0:
			p.tableRow(row, t.widths, text)
		case !row.Header || len(b.Children) == 1:
			p.record(row, t.header, text)
		}
	}
}

func (text Markdown) cell(cell *markdown.Block) []Span {
	return text.spans(cell, Span{Style: fyne.TextStyle{Bold: cell.Header}})
}

func (p *Pen) gutter() float32 { return 3 * p.look.pad }

// columnsOf gives narrow columns what they need, and shares the rest among the others.
func (p *Pen) columnsOf(b *markdown.Block, text Markdown) []float32 {
	widths := make([]float32, len(b.Children[0].Children))
	for _, row := range b.Children {
		for i, cell := range row.Children[:min(len(widths), len(row.Children))] {
			width := p.gutter() + 1
			for _, span := range text.cell(cell) {
				width += p.look.fontOf(span).estimate(span.Text)
			}
			widths[i] = max(widths[i], width)
		}
	}
	order := make([]int, len(widths))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(widths[i], widths[j]) })
	room := p.right - p.left
	for done, i := range order {
		share := room / float32(len(order)-done)
		if widths[i] > share && share < 5*p.look.textSize {
			return nil
		}
		widths[i] = min(widths[i], share)
		room -= widths[i]
	}
	// Rows that are yet to come may need what is left.
	for i := range widths {
		widths[i] += room / float32(len(widths))
	}
	return widths
}

func (p *Pen) tableRow(row *markdown.Block, widths []float32, text Markdown) {
	p.Gap(1)
	at := p.end
	lines := [][]run{p.separator("\n")}
	left := p.left
	for i, cell := range row.Children[:min(len(widths), len(row.Children))] {
		if i > 0 {
			lines[0] = append(lines[0], p.separator("\t")...)
		}
		right := left + widths[i] - p.gutter()
		for n, runs := range wrap(p.runsOf(text.cell(cell)), left, right) {
			if n == len(lines) {
				lines = append(lines, nil)
			}
			align(runs, cell.Align, right)
			lines[n] = append(lines[n], runs...)
		}
		left += widths[i]
	}
	for _, runs := range lines {
		l := p.lineOf(runs)
		l.at = at
		p.add(l)
	}
	p.Gap(1)
	p.rule()
}

func align(runs []run, how markdown.Align, right float32) {
	if len(runs) == 0 || how != markdown.Right && how != markdown.Center {
		return
	}
	slack := right - runs[0].x
	for _, r := range runs {
		slack -= r.font.estimate(r.Text)
	}
	if how == markdown.Center {
		slack /= 2
	}
	runs[0].x += max(slack, 0)
}

func (p *Pen) record(row, header *markdown.Block, text Markdown) {
	p.Gap(1)
	for i, cell := range row.Children[:min(len(header.Children), len(row.Children))] {
		spans := text.cell(header.Children[i])
		if !row.Header {
			spans = slices.Concat(spans, []Span{{Text: ": "}}, text.cell(cell))
		}
		p.Text(spans...)
	}
	p.Gap(1)
	p.rule()
}
