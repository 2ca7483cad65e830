package observe

import (
	"iter"
	"slices"
	"sync"

	"github.com/evestore/evestore/event"
)

// A journal keeps, until the next state, what must not be lost when states coalesce.
type journal struct {
	milestones []event.Event
	pages      []*page
	states     []State
}

// Catching up passes every event through a page, so pages are reused.
type page struct{ events []event.Event }

const pageSize = 64

var sparePages = sync.Pool{New: func() any { return &page{events: make([]event.Event, 0, pageSize)} }}

func (p *page) recycle() {
	clear(p.events)
	p.events = p.events[:0]
	sparePages.Put(p)
}

func (j *journal) addEvents(events []event.Event) {
	n := len(j.pages)
	if n == 0 || len(j.pages[n-1].events)+len(events) > pageSize {
		j.pages = append(j.pages, sparePages.Get().(*page))
	}
	last := j.pages[len(j.pages)-1]
	last.events = append(last.events, events...)
}

// addMilestones reports whether a turn settled.
func (j *journal) addMilestones(events []event.Event) (turnSettled bool) {
	for i := range events {
		switch events[i].Data.(type) {
		case event.TurnSettled:
			turnSettled = true
		case event.TurnStarted, event.ContextSettled, event.SessionEnded:
		default:
			continue
		}
		j.milestones = append(j.milestones, events[i])
	}
	return turnSettled
}

func (j *journal) take() (milestones []event.Event, events iter.Seq[event.Event]) {
	milestones = j.milestones
	j.milestones = nil
	if len(j.pages) == 0 {
		return milestones, nil
	}
	// The last page may be nearly empty, and may wait long for a slow consumer.
	full := j.pages[:len(j.pages)-1]
	last := j.pages[len(j.pages)-1]
	rest := slices.Clone(last.events)
	last.recycle()
	clear(j.pages[len(full):])
	j.pages = nil

	return milestones, func(yield func(event.Event) bool) {
		for len(full) > 0 {
			p := full[0]
			full = full[1:]
			if !yieldAll(p.events, yield) {
				return
			}
			p.recycle()
		}
		yieldAll(rest, yield)
		rest = nil
	}
}

func yieldAll(events []event.Event, yield func(event.Event) bool) bool {
	for i := range events {
		if !yield(events[i]) {
			return false
		}
	}
	return true
}
