package fold

import (
	"cmp"
	"slices"

	"github.com/evestore/evestore/event"
)

// Group cuts saved events into whole lines, in order and without repeats. It
// returns the events from the first incomplete line on as rest.
func Group(events []event.Event) (lines [][]event.Event, rest []event.Event) {
	order := func(a, b event.Event) int {
		p, q := a.Meta.Position, b.Meta.Position
		return cmp.Or(cmp.Compare(p.Line, q.Line), cmp.Compare(p.Index, q.Index))
	}
	for i := 1; i < len(events); i++ {
		if order(events[i-1], events[i]) >= 0 {
			events = slices.Clone(events)
			slices.SortStableFunc(events, order)
			events = slices.CompactFunc(events, func(a, b event.Event) bool { return order(a, b) == 0 })
			break
		}
	}
	for len(events) > 0 {
		n := 1
		for n < len(events) && events[n].Meta.Position.Line == events[0].Meta.Position.Line {
			n++
		}
		if !events[n-1].Meta.EndOfLine {
			break
		}
		lines, events = append(lines, events[:n:n]), events[n:]
	}
	return lines, events
}
