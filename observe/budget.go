package observe

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// DefaultStreams is the size of a tree's own budget.
const DefaultStreams = 128

// maxReads limits the catch-ups and polls that run at once.
const maxReads = 64

// A Budget limits how many children hold a live stream. Share one between stores
// to limit them together. Beside the streams, it lets 64 short reads run at once.
type Budget struct {
	streams int
	reads   *semaphore.Weighted

	mu    sync.Mutex
	slots map[*slot]bool
}

// NewBudget returns a budget of live streams. With 0, children are only polled.
func NewBudget(streams int) *Budget {
	return &Budget{streams: streams, reads: semaphore.NewWeighted(maxReads), slots: map[*slot]bool{}}
}

// A slot is the right to one live stream, until its context ends.
type slot struct {
	ctx    context.Context
	cancel context.CancelFunc
	closed chan struct{}
	// quietAt is when the child went quiet, in Unix nanoseconds.
	quietAt atomic.Int64
}

const stillWorking = math.MaxInt64

// take returns a free slot or, for a working child, that of the child that has
// been quiet longest. It returns nil if there is none.
func (b *Budget) take(ctx context.Context, quietAt int64) *slot {
	s, evicted := b.claim(ctx, quietAt)
	if evicted != nil {
		evicted.cancel()
		<-evicted.closed
	}
	return s
}

func (b *Budget) claim(ctx context.Context, quietAt int64) (s, evicted *slot) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.slots) >= b.streams {
		oldest := time.Now().UnixNano()
		if quietAt <= oldest {
			return nil, nil
		}
		for held := range b.slots {
			if at := held.quietAt.Load(); at <= oldest {
				evicted, oldest = held, at
			}
		}
		if evicted == nil {
			return nil, nil
		}
		delete(b.slots, evicted)
	}
	s = &slot{closed: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.quietAt.Store(quietAt)
	b.slots[s] = true
	return s, evicted
}

func (b *Budget) release(s *slot) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.slots, s)
	s.cancel()
	close(s.closed)
}
