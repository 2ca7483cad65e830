package web

import (
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/viewer"
)

// traceJSON writes the viewer's own types for the scripts, by the names of their fields.
var traceJSON = json.JoinOptions(json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true))

// A traceFrame is all that a page shows of a trace at one time.
type traceFrame struct {
	Summary viewer.Summary
	Ticks   []viewer.Tick
	Zoomed  bool
	Search  string
	Filter  trace.State
	// Rows are those in sight, from Top, and some around them to scroll to.
	Len, Top int
	Rows     []viewer.Row
	Detail   viewer.Detail
}

// maxTraceHeight is more rows than any screen has.
const maxTraceHeight = 400

func frameOf(m *viewer.Model, height int) traceFrame {
	axis := m.Axis()
	f := traceFrame{
		Summary: m.Summary(),
		Ticks:   axis.Ticks,
		Zoomed:  axis.Zoomed,
		Search:  m.Query(),
		Filter:  m.Filter().State,
		Len:     m.Len(),
		Top:     m.Top(),
		Detail:  m.Detail(),
	}
	f.Rows = m.Rows(f.Top-height/2, 2*height)
	for i := range f.Rows {
		trim(&f.Rows[i])
	}
	return f
}

// trim takes from a row what a page has no use for.
func trim(row *viewer.Row) {
	const steps = 10_000 // more than a bar has pixels
	row.Bar.From = math.Round(row.Bar.From*steps) / steps
	row.Bar.To = math.Round(row.Bar.To*steps) / steps
	row.Guides = nil
}

// A traceAction is something that a person did. It is named after the model's method.
type traceAction struct {
	Name   string
	Number int
	Text   string
}

// apply ignores an action that it does not know, as from a page of another release.
func (a traceAction) apply(m *viewer.Model) {
	switch a.Name {
	case "Select":
		m.Select(a.Text)
	case "Toggle":
		m.Toggle(a.Text)
	case "ToggleSelected":
		m.Toggle(m.Selected().Key)
	case "Move":
		m.Move(a.Number)
	case "First":
		m.First()
	case "Last":
		m.Last()
	case "Fold":
		m.Fold()
	case "Unfold":
		m.Unfold()
	case "FoldAll":
		m.FoldAll()
	case "UnfoldAll":
		m.UnfoldAll()
	case "NextFailure":
		m.NextFailure(a.Number)
	case "NextRequest":
		m.NextRequest(a.Number)
	case "NextMatch":
		m.NextMatch(a.Number)
	case "Search":
		m.Search(a.Text)
	case "SetFilter":
		m.SetFilter(trace.State(a.Text))
	case "ScrollTo":
		m.ScrollTo(a.Number)
	case "Zoom":
		m.Zoom()
	}
}
