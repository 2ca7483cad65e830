package viewer

import (
	"slices"

	"github.com/evestore/evestore/trace"
)

// A cursor remembers a span while the trace changes. The zero cursor is the root.
type cursor struct {
	key    string
	places []int // where it was last seen
}

func cursorAt(spans []*trace.Span) cursor {
	c := cursor{key: spans[len(spans)-1].Key}
	for _, span := range spans[1:] {
		c.places = append(c.places, span.Place)
	}
	return c
}

// spansTo returns the spans from the root to the cursor's. If that is not in the
// trace, it returns those that are left of the way to it.
func (m *Model) spansTo(c *cursor) []*trace.Span {
	spans := []*trace.Span{m.root.span}
	for _, place := range c.places {
		child := spans[len(spans)-1].Children.Placed(place)
		if child == nil {
			break
		}
		spans = append(spans, child)
	}
	if c.key == "" || spans[len(spans)-1].Key == c.key {
		return spans
	}
	// A child's turn moves when its parent's stream says which call caused it.
	if found := search(m.root.span, c.key); found != nil {
		spans = found
	}
	*c = cursorAt(spans)
	return spans
}

// keyOf returns the cursor's key once it has left any span that is gone.
func (m *Model) keyOf(c *cursor) string {
	m.spansTo(c)
	return c.key
}

func search(root *trace.Span, key string) (spans []*trace.Span) {
	for depth, span := range root.Walk() {
		spans = append(spans[:depth], span)
		if span.Key == key {
			return spans
		}
	}
	return nil
}

// find returns the spans that lead to a key, or nil.
func (m *Model) find(key string) []*trace.Span {
	if spans := m.spansTo(&m.selected); spans[len(spans)-1].Key == key {
		return slices.Clip(spans)
	}
	return search(m.root.span, key)
}

// rowOf returns the path to the cursor's row or, if it has none, the nearest above it.
func (m *Model) rowOf(c *cursor) path {
	p := path{m.root}
	for _, span := range m.spansTo(c)[1:] {
		kid := p.end().kids.Get(span.Place)
		if kid == nil || !p.end().unfolded {
			break
		}
		p = append(p, kid)
	}
	return p
}
