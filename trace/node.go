package trace

import (
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

// A node is a follower's note of one span. A change marks the path to the top of its
// session, and only that path is built again.
type node struct {
	work   view.Work
	parent *node
	span   *Span // as last built

	stale   bool    // its own fields need describing again
	pending bool    // it is in its parent's changed
	changed []*node // children to build
	edits   []edit  // children that are built

	traceID string
	held    []view.Held
	said    *said  // of a run
	share   *share // of a call that reached a child
	visit   *visit // set if the node is a child session
}

// said holds a run's completed parts.
type said struct {
	text, reasoning strings.Builder
	result          event.JSON
}

// invalidate notes that the node's own fields have changed.
func (n *node) invalidate() {
	n.stale = true
	for ; n != nil && !n.pending; n = n.parent {
		n.pending = true
		if n.parent != nil {
			n.parent.changed = append(n.parent.changed, n)
		}
	}
}

// build brings the node's span up to date, and those below it.
func (s *session) build(n *node) *Span {
	if !n.pending {
		return n.span
	}
	edits := slices.Grow(n.edits, len(n.changed))
	for _, child := range n.changed {
		edits = append(edits, put(s.build(child)))
	}
	span := new(Span)
	if n.span != nil {
		span.Key = n.span.Key
		span.Children = n.span.Children
	}
	if !n.stale {
		*span = *n.span
	}
	span.Children = span.Children.with(edits)
	if n.stale {
		s.describe(n, span)
	}
	span.sumUp()

	n.span = span
	n.stale = false
	n.pending = false
	n.changed = nil
	n.edits = nil
	return span
}
