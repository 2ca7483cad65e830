package trace

import (
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/tally"
)

// Children is an immutable list of spans, which successive traces share. Its JSON is
// an array.
type Children struct{ spans tally.Map[*Span, totals] }

// Len returns the number of spans.
func (c Children) Len() int { return c.spans.Len() }

// At returns span i, or nil if there is none.
func (c Children) At(i int) *Span { return c.spans.At(i) }

// Placed returns the span whose [Span.Place] is place, or nil.
func (c Children) Placed(place int) *Span { return c.spans.Get(place) }

// All yields the indexes and spans in order.
func (c Children) All() iter.Seq2[int, *Span] {
	return func(yield func(int, *Span) bool) {
		i := 0
		for span := range c.spans.All() {
			if !yield(i, span) {
				return
			}
			i++
		}
	}
}

// Since yields the spans that differ from old's in the same place, in order. was is
// nil for one that came, and is for one that left. For two lists from one [Follower]
// it takes time in proportion to the change.
func (c Children) Since(old Children) iter.Seq2[*Span, *Span] { return c.spans.Since(old.spans) }

// MarshalJSON writes an array.
func (c Children) MarshalJSON() ([]byte, error) {
	return jsonout.Marshal(slices.AppendSeq([]*Span{}, c.spans.All()))
}

// UnmarshalJSON reads an array.
func (c *Children) UnmarshalJSON(data []byte) error {
	var spans []*Span
	if err := json.Unmarshal(data, &spans); err != nil {
		return err
	}
	var edits []edit
	for i, span := range spans {
		if span != nil {
			span.Place = i
			edits = append(edits, put(span))
		}
	}
	*c = Children{}.with(edits)
	return nil
}

type edit = tally.Edit[*Span, totals]

func put(span *Span) edit {
	return edit{Key: span.Place, Value: span, Sum: totals{usage: span.Usage, counts: span.Counts, latest: span.Latest, waited: span.Waited}}
}

func (c Children) with(edits []edit) Children { return Children{spans: c.spans.With(edits)} }

// totals is what spans add to their parent.
type totals struct {
	usage  event.Usage
	counts Counts
	latest time.Time
	waited time.Duration
}

func (t totals) Add(more totals) totals {
	t.usage = t.usage.Add(more.usage)
	t.latest = later(t.latest, more.latest)
	t.waited += more.waited
	t.counts.Spans += more.counts.Spans
	t.counts.Open += more.counts.Open
	t.counts.Failed += more.counts.Failed
	t.counts.Gaps += more.counts.Gaps
	t.counts.Prompts += more.counts.Prompts
	t.counts.SignIns += more.counts.SignIns
	return t
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// sumUp sets the fields that depend on the children.
func (s *Span) sumUp() {
	below := s.Children.spans.Sum()
	s.Usage = below.usage.Add(s.Own)
	s.Latest = later(below.latest, later(s.Start, s.End))
	s.Counts = below.counts
	s.Minor = s.Minor && s.Children.Len() == 0 && len(s.Requests) == 0
	if s.Minor {
		return
	}
	s.Counts.Spans++
	s.Counts.Prompts = max(s.Counts.Prompts, len(s.Prompts))
	switch {
	case s.Open():
		s.Counts.Open++
	case s.State == Failed:
		s.Counts.Failed++
	case s.Kind == Gap:
		s.Counts.Gaps++
	}
	for _, request := range s.Requests {
		s.Latest = later(s.Latest, later(request.Start, request.End))
		if request.Kind == event.RequestSignIn {
			s.Counts.SignIns++
		}
	}
}
