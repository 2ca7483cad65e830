package evefyne

import (
	"context"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/evestore/evestore/ui/fyne/internal/sheet"
	"github.com/evestore/evestore/ui/viewer"
)

// A Trace is a tree of a chat's spans with time bars, search and a detail pane.
//
// In the tree the arrow keys move and fold, and - and + fold and unfold all. / searches,
// s filters and z zooms. n goes to the next match, f to the next failure and r to the
// next open request, or with Shift to the one before.
type Trace struct {
	piece
	feed  *Feed
	model *viewer.Model

	summary, detail *sheet.Sheet
	tools           *traceTools
	tree            *spanTree
	split           *container.Split
	panel           *fyne.Container

	detailOf string
	// clock runs while durations change by themselves.
	clock     demand
	stopClock func()
}

const clockInterval = 200 * time.Millisecond

// NewTrace returns the trace of a feed. To see inside agents, its store must follow them.
func NewTrace(f *Feed, opts *viewer.Options) *Trace {
	t := &Trace{feed: f, model: viewer.New(opts), summary: sheet.New(), detail: sheet.New()}
	t.summary.Margin = 2
	t.detail.Margin = 2
	t.detail.Words = f.opts.Words
	t.tools = newTraceTools(t)
	t.tree = newSpanTree(t)
	t.split = container.NewVSplit(t.tree, t.detail)
	t.split.Offset = 0.62
	t.clock.start = t.runClock
	t.panel = arrangement{arrange: t.arrange, least: atLeast(320, 280)}.of(t.summary, t.tools.Container, t.split)
	t.extend(t, t.panel, t.followFeed)
	return t
}

// Viewer returns the model, through which a host can select, search or keep the view's
// state. Call Refresh after changing it.
func (t *Trace) Viewer() *viewer.Model { return t.model }

// Refresh draws the model again.
func (t *Trace) Refresh() {
	t.piece.Refresh()
	t.draw()
}

func (t *Trace) followFeed() (stop func()) {
	unlisten := t.feed.listen(func() {
		t.model.Update(t.feed.snap.Load())
		t.runClockIf(t.model.Moving())
		t.draw()
	})
	return func() {
		unlisten()
		t.runClockIf(false)
	}
}

func (t *Trace) runClockIf(moving bool) {
	switch {
	case moving && t.stopClock == nil:
		t.stopClock = t.clock.hold()
	case !moving && t.stopClock != nil:
		t.stopClock()
		t.stopClock = nil
	}
}

func (t *Trace) runClock(ctx context.Context) {
	go repeatOnLoop(ctx, clockInterval, func() { t.do(t.model.Tick) })
}

// do changes the model, and draws it.
func (t *Trace) do(change func()) {
	change()
	t.draw()
}

func (t *Trace) draw() {
	summary := t.model.Summary()
	t.drawSummary(summary)
	t.tools.show(summary)
	rearrange(t.panel)
	t.tree.Repaint()
	t.drawDetail(t.model.Detail())
}

var viewerInks = map[viewer.Tone]sheet.Ink{
	viewer.Muted: sheet.Muted, viewer.Busy: sheet.Accent, viewer.Good: sheet.Good, viewer.Urgent: sheet.Warning, viewer.Bad: sheet.Bad,
}

func spanOf(phrase viewer.Phrase) sheet.Span {
	return sheet.Span{Text: phrase.Text, Ink: viewerInks[phrase.Tone], Scale: small}
}

func (t *Trace) drawSummary(summary viewer.Summary) {
	spans := []sheet.Span{bold(summary.Title)}
	for _, fact := range append(summary.Facts, summary.Connection, viewer.Phrase{Text: summary.Matches}) {
		if fact.Text != "" {
			fact.Text = strings.ReplaceAll(fact.Text, " ", "\u00a0") // it stays on one line
			spans = append(spans, aside("   "), spanOf(fact))
		}
	}
	t.summary.SetRoot(sheet.Leaf("", fmt.Sprint(summary), func(p *sheet.Pen) {
		p.Gap(1)
		p.Text(spans...)
	}))
}

func (t *Trace) drawDetail(detail viewer.Detail) {
	if detail.Key != t.detailOf {
		t.detailOf = detail.Key
		t.detail.Reset()
	}
	status := viewer.Phrase{Text: detail.Status, Tone: detail.Tone}
	nodes := []sheet.Node{sheet.Leaf("title", [...]string{detail.Title, detail.Status}, func(p *sheet.Pen) {
		p.Gap(1)
		p.Text(bold(detail.Title), aside("   "), spanOf(status))
	})}
	for i, field := range detail.Fields {
		nodes = append(nodes, sheet.Leaf(fmt.Sprint(i, field.Label), field, func(p *sheet.Pen) { writeField(p, field) }))
	}
	t.detail.SetRoot(sheet.Group("", nodes...))
}

func writeField(p *sheet.Pen, field viewer.Field) {
	text := sheet.Span{Text: field.Text, Ink: viewerInks[field.Tone], Style: fyne.TextStyle{Monospace: field.Code}}
	if !field.Block {
		p.Text(aside(field.Label+"  "), text)
		return
	}
	p.Gap(1)
	p.Text(aside(field.Label))
	p.Box(text.Ink, func(p *sheet.Pen) { p.Text(text) })
	p.Gap(1)
}

func (t *Trace) arrange(size fyne.Size) {
	const roomForDetailBeside = 860
	t.summary.Resize(fyne.NewSize(size.Width, t.summary.Size().Height))
	top := t.summary.Height(size.Height / 4)
	put(t.summary, 0, 0, size.Width, top)
	tools := t.tools.MinSize().Height
	put(t.tools.Container, 0, top, size.Width, tools)
	top += tools
	put(t.split, 0, top, size.Width, size.Height-top)
	if beside := size.Width >= roomForDetailBeside; beside != t.split.Horizontal {
		t.split.Horizontal = beside
		t.split.Refresh()
	}
}
