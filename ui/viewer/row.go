package viewer

import (
	"cmp"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/display"
	"github.com/evestore/evestore/trace"
)

// Tone says how something should look. Each view has a colour for each.
type Tone string

// The tones.
const (
	Plain Tone = "plain"
	Muted Tone = "muted"
	Busy  Tone = "busy"
	Good  Tone = "good"
	// Urgent needs a person.
	Urgent Tone = "urgent"
	Bad    Tone = "bad"
)

// A Phrase is some text on one line.
type Phrase struct {
	Text string
	Tone Tone
}

// A Row is one line of the tree. Its text is short, but a view must still clip it.
type Row struct {
	// Key is that of the span.
	Key   string
	Index int
	Depth int
	// Guides has an item for each level below the root, down to the row's own. It is
	// true where more siblings follow, so that a line goes on downwards.
	Guides []bool

	Foldable, Folded bool
	Selected         bool
	// Match is false for a row that a search or filter shows only for what is below it.
	Match bool

	Kind  trace.Kind
	State trace.State
	// Mark is a symbol for the state, which tells states apart without colour. Status
	// is its word, and Tone its colour and the bar's.
	Mark, Status string
	Tone         Tone
	Name         string
	// Tags are words such as "abandoned" and "2 retries". On a folded row they also
	// tell of the failures and requests below.
	Tags []Phrase
	// Note is the open request, the error, or else the beginning of the text or input.
	Note Phrase
	// Duration, Tokens and Cost are empty where there is none.
	Duration, Tokens, Cost string
	Bar                    Bar
}

// Len returns the number of rows. The root is always the first.
func (m *Model) Len() int { return m.root.count(rows) }

// Rows returns up to count rows, beginning with the one at index from.
func (m *Model) Rows(from, count int) []Row {
	from = max(from, 0)
	count = max(min(count, m.Len()-from), 0)
	selected := m.SelectedIndex()
	scale := m.scale()
	window := make([]Row, count)
	for i := range window {
		p := m.locate(rows, from+i)
		n := p.end()
		row := m.rowFor(n.span, scale.bar(p[min(1, len(p)-1)].span, n.span))
		row.Index = from + i
		row.Depth = len(p) - 1
		row.Guides = make([]bool, row.Depth)
		for level := range row.Guides {
			row.Guides[level] = p[level+1].span.Place != p[level].kids.LastKey()
		}
		row.Foldable = m.foldable(n)
		row.Folded = row.Foldable && !n.unfolded
		row.Selected = row.Index == selected
		row.Match = n.matched || !m.narrowed()
		if row.Folded {
			row.Tags = append(row.Tags, m.needs(below(n.span))...)
		}
		window[i] = row
	}
	return window
}

// below returns a span's counts without what its own row shows.
func below(span *trace.Span) trace.Counts {
	counts := span.Counts
	if span.State == trace.Failed {
		counts.Failed--
	}
	counts.Prompts -= len(span.Prompts)
	return counts
}

var looks = map[trace.State]Phrase{
	trace.Unknown:   {Text: "·", Tone: Muted},
	trace.Idle:      {Text: "○", Tone: Muted},
	trace.Running:   {Text: "●", Tone: Busy},
	trace.Waiting:   {Text: "?", Tone: Urgent},
	trace.Completed: {Text: "✓", Tone: Good},
	trace.Failed:    {Text: "✗", Tone: Bad},
	trace.Rejected:  {Text: "⊘", Tone: Bad},
	trace.Cancelled: {Text: "–", Tone: Muted},
}

// rowFor fills in what does not depend on the row's place.
func (m *Model) rowFor(span *trace.Span, bar Bar) Row {
	look := cmp.Or(looks[span.State], looks[trace.Unknown])
	row := Row{
		Key:      span.Key,
		Kind:     span.Kind,
		State:    span.State,
		Mark:     look.Text,
		Status:   m.words.status(span),
		Tone:     look.Tone,
		Name:     m.line(m.words.name(span)),
		Note:     m.note(span),
		Duration: display.Duration(span.Duration(m.now)),
		Cost:     cost(span.Usage),
		Bar:      bar,
	}
	if tokens := span.Usage.InputTokens + span.Usage.OutputTokens; tokens > 0 {
		row.Tokens = fill(m.words.Tokens, abbreviate(tokens))
	}
	if span.State == trace.Cancelled || span.State == trace.Rejected {
		row.Tags = append(row.Tags, Phrase{Text: row.Status, Tone: row.Tone})
	}
	if len(span.Retries) > 0 {
		row.Tags = append(row.Tags, Phrase{Text: m.words.Retries.Of(len(span.Retries)), Tone: Urgent})
	}
	return row
}

func (m *Model) note(span *trace.Span) Phrase {
	switch {
	case len(span.Prompts) > 0:
		return Phrase{Text: m.line(span.Prompts[0]), Tone: Urgent}
	case !span.Error.IsZero():
		return Phrase{Text: m.line(cmp.Or(span.Error.Message, span.Error.Code)), Tone: Bad}
	case span.Kind == trace.Gap:
		return Phrase{Text: m.line(m.words.gap(span)), Tone: Urgent}
	case span.Kind == trace.Session:
		return Phrase{Tone: Muted}
	case span.Kind == trace.Run && span.Open():
		return Phrase{Text: display.Flat(m.secrets.hideTail(cmp.Or(span.Text, span.Reasoning), streamingNote)), Tone: Muted}
	case span.Kind == trace.Call && span.Input != "{}":
		return Phrase{Text: m.line(m.safeJSON(span.Input)), Tone: Muted}
	}
	return Phrase{Text: m.line(span.Text), Tone: Muted}
}

// streamingNote is short, so that a narrow view still shows the newest words.
const streamingNote = 40

// safeJSON undoes the escapes in which a secret could hide.
func (m *Model) safeJSON(value event.JSON) string {
	if m.secrets.none() || !strings.Contains(string(value), `\`) {
		return string(value)
	}
	return reformat(value)
}

func (m *Model) line(text string) string { return display.Line(m.secrets.hide(text)) }
