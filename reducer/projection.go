package reducer

import (
	"runtime"
	"slices"
	"sort"
	"sync"
	"weak"

	"github.com/evestore/evestore/event"
)

// A Projection is state of your own, folded from a session's events. One serves
// any number of sessions and goroutines.
type Projection[S any] struct {
	initial S
	step    func(S, event.Event) S

	mu sync.Mutex
	// trails has the states that were worked out for each session, oldest first.
	trails map[weak.Pointer[lineage]][]*waypoint[S]
}

// A lineage is shared by the conversations of one reducer. It has a size, and a
// pointer, so that it is collected by itself.
type lineage struct{ _ *lineage }

// A waypoint is the state after some number of stored lines.
type waypoint[S any] struct {
	lines int
	get   func() (S, event.Checkpoint)
}

// NewProjection returns a projection that begins as initial, and takes each event
// to step. That must be pure: it returns a new state and leaves the old one, which
// older snapshots still show, as it is.
//
// step gets every fact, and every event of an unknown type, in the stream's order.
// It gets no deltas or call progress, since those are not kept. So the value is the
// same whether the session was followed live, caught up with or restored.
func NewProjection[S any](initial S, step func(S, event.Event) S) *Projection[S] {
	return &Projection[S]{initial: initial, step: step, trails: map[weak.Pointer[lineage]][]*waypoint[S]{}}
}

// Of returns the value for a conversation, a root's or a child's. The work is done
// here, on the caller's goroutine, and only for the events since the value was
// last asked for. A projection that nobody reads costs nothing.
func (p *Projection[S]) Of(c *Conversation) S {
	if c.history.facts.Len() == 0 {
		return p.initial
	}
	state, _ := p.waypointOf(c).get()
	return state
}

func (p *Projection[S]) waypointOf(c *Conversation) *waypoint[S] {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := weak.Make(c.history.lineage)
	trail, known := p.trails[key]
	if !known {
		runtime.AddCleanup(c.history.lineage, forgetTrail[S](key), weak.Make(p))
		trail = append(trail, &waypoint[S]{get: func() (S, event.Checkpoint) { return p.initial, event.Checkpoint{} }})
	}
	lines := c.history.facts.Len()
	after := sort.Search(len(trail), func(i int) bool { return trail[i].lines > lines })
	nearest := trail[after-1]
	if nearest.lines == lines {
		return nearest
	}
	next := &waypoint[S]{lines: lines, get: sync.OnceValues(func() (S, event.Checkpoint) { return p.advance(nearest, c) })}
	p.trails[key] = thinned(slices.Insert(trail, after, next))
	return next
}

func (p *Projection[S]) advance(from *waypoint[S], to *Conversation) (S, event.Checkpoint) {
	state, at := from.get()
	facts := history{facts: to.history.facts}
	for line := range facts.lines(at, to.view.Position()) {
		for _, e := range line.Events {
			state = p.step(state, e)
		}
		at = line.Next
	}
	return state, at
}

// forgetTrail returns the cleanup for a session that nobody holds any more.
func forgetTrail[S any](key weak.Pointer[lineage]) func(weak.Pointer[Projection[S]]) {
	return func(projection weak.Pointer[Projection[S]]) {
		if p := projection.Value(); p != nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			delete(p.trails, key)
		}
	}
}

// thinned keeps waypoints the sparser the older they are, so that there are few,
// and a snapshot that is n lines behind the newest costs about n steps.
func thinned[S any](trail []*waypoint[S]) []*waypoint[S] {
	const plenty = 32
	if len(trail) <= plenty {
		return trail
	}
	newest := trail[len(trail)-1].lines
	for i := len(trail) - 2; i > 0; i-- {
		gap := trail[i+1].lines - trail[i-1].lines
		if gap <= newest-trail[i+1].lines {
			trail = slices.Delete(trail, i, i+1)
		}
	}
	return trail
}
