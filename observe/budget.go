package observe

import (
	"container/list"
	"context"
	"sync"
)

// DefaultStreams is how many quiet children hold a live stream by default.
const DefaultStreams = 128

// maxPolls limits the short reads that run at once.
const maxPolls = 64

// A Budget limits the requests that are made for children. Share one between stores
// to limit them together. A child without a stream is polled, and less often the
// longer it is quiet.
type Budget struct {
	kind    budgetKind
	streams int
	// polls is for all short reads, and loads for those that stand in for streams.
	polls, loads gate

	mu    sync.Mutex
	held  int
	quiet list.List // of slots, the longest quiet first
}

type budgetKind int

const (
	hardLimit budgetKind = iota
	quietLimitOnly
)

// NewBudget returns a hard limit: that many live streams, and 64 short reads at a
// time. With 0, children are only polled. Where a tree is read once, its short
// reads are held to the number of streams too.
//
// A working child takes the stream of the child that has been quiet longest. If
// there is none it is polled, and can lose its last lines if it then ends.
func NewBudget(streams int) *Budget {
	b := &Budget{kind: hardLimit, streams: max(streams, 0)}
	b.polls.limit = maxPolls
	b.loads.limit = maxPolls
	if streams > 0 {
		b.loads.limit = min(streams, maxPolls)
	}
	return b
}

// NewQuietBudget returns the kind of budget that is the default. It gives every
// working child a live stream, and that many to quiet children. Each store has 64
// short reads at a time for quiet ones.
func NewQuietBudget(streams int) *Budget {
	b := &Budget{kind: quietLimitOnly, streams: max(streams, 0)}
	b.polls.perOwner = maxPolls
	return b
}

func (b *Budget) gatesFor(working, once bool) []*gate {
	switch {
	case b.kind == quietLimitOnly && working:
		return nil
	case b.kind == hardLimit && once:
		return []*gate{&b.loads, &b.polls}
	}
	return []*gate{&b.polls}
}

// A slot is the right to one live stream. A nil slot is outside any budget.
type slot struct {
	budget *Budget
	// previous is the slot that this one took over, whose stream must close first.
	previous *slot
	released chan struct{}

	// The budget's lock guards the rest.
	place   *list.Element // in quiet
	stop    context.CancelFunc
	evicted bool
}

// claim returns a slot, or nil if there is none for such a child.
func (b *Budget) claim(working bool) *slot {
	b.mu.Lock()
	defer b.mu.Unlock()
	var previous *slot
	switch {
	case b.kind == quietLimitOnly && (working || b.quiet.Len() < b.streams):
	case b.kind == hardLimit && b.held < b.streams:
	case b.kind == hardLimit && working && b.quiet.Len() > 0:
		previous = b.evictLongestQuiet()
	default:
		return nil
	}
	s := &slot{budget: b, previous: previous, released: make(chan struct{})}
	b.held++
	if !working {
		s.place = b.quiet.PushBack(s)
	}
	return s
}

func (b *Budget) evictLongestQuiet() *slot {
	s := b.quiet.Front().Value.(*slot)
	s.leaveQuiet()
	s.evicted = true
	b.held--
	if s.stop != nil {
		s.stop()
	}
	return s
}

func (s *slot) leaveQuiet() {
	if s.place != nil {
		s.budget.quiet.Remove(s.place)
		s.place = nil
	}
}

// occupy waits until the slot is free. An eviction will call stop.
func (s *slot) occupy(stop context.CancelFunc) {
	if s == nil {
		return
	}
	if s.previous != nil {
		<-s.previous.released
		s.previous = nil
	}
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	s.stop = stop
	if s.evicted {
		stop()
	}
}

func (s *slot) setWorking(working bool) {
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case working:
		s.leaveQuiet()
	case s.place == nil && !s.evicted:
		s.place = b.quiet.PushBack(s)
		if b.kind == quietLimitOnly && b.quiet.Len() > b.streams {
			b.evictLongestQuiet()
		}
	}
}

func (s *slot) release() {
	if s == nil {
		return
	}
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	s.leaveQuiet()
	if !s.evicted {
		s.evicted = true
		b.held--
	}
	close(s.released)
}
