package observe

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/reducer"
)

const (
	// A working child is polled sooner the more recently it wrote.
	busyPoll, stalledPoll = 500 * time.Millisecond, 2 * time.Second
	quietPoll             = 10 * time.Second
	untilSign             = 100 * 365 * 24 * time.Hour
	// grace is how long a sign makes a child count as working. A cancelled child
	// writes its last lines about a second after its parent says so.
	grace = 5 * time.Second

	retryBase, retryLimit = 250 * time.Millisecond, 5 * time.Second
	// After patience failed reads in a row a child is unavailable, so that nobody
	// waits for it. It is still polled.
	patience = 12
)

// A follower reads one child until it is stopped. It catches up, then streams if
// the budget has room, and otherwise sleeps until its next poll or a sign.
type follower struct {
	tree *Tree
	node *node
	ctx  context.Context
	stop context.CancelFunc
	wake chan struct{}

	// Guarded by the tree's lock.
	slot      *slot // while streaming
	signs     int
	quietAt   int64
	busyUntil int64
	probing   bool
	target    event.Optional[int] // where the stream ended after the last sign
	setbacks  int                 // failures since the last progress
	misses    int                 // failures since the last catch-up
	dry       int                 // polls since the last progress or sign
}

func startFollower(t *Tree, n *node) *follower {
	f := &follower{tree: t, node: n, wake: make(chan struct{}, 1), quietAt: stillWorking}
	f.ctx, f.stop = context.WithCancel(context.Background())
	go f.run()
	return f
}

// locked runs change under the tree's lock, unless the follower was stopped, and
// tells the tree's owner if change reports any news.
func (f *follower) locked(change func() (news bool)) (running bool) {
	f.tree.mu.Lock()
	news := f.node.follower == f && change()
	if news {
		f.tree.changed(f.node)
	}
	running = f.node.follower == f
	f.tree.mu.Unlock()
	if news {
		f.tree.onChange()
	}
	return running
}

func (f *follower) run() {
	for {
		err := f.catchUp()
		if err == nil {
			err = f.stream()
		}
		var pause time.Duration
		if !f.locked(func() (news bool) {
			pause, news = f.pauseAfter(err)
			return news
		}) {
			return
		}
		timer := time.NewTimer(pause)
		select {
		case <-timer.C:
		case <-f.wake:
		case <-f.ctx.Done():
		}
		timer.Stop()
	}
}

func (f *follower) catchUp() error {
	reads := f.tree.budget.reads
	if err := reads.Acquire(f.ctx, 1); err != nil {
		return err
	}
	defer reads.Release(1)
	var signs int
	f.locked(func() bool {
		select {
		case <-f.wake:
		default:
		}
		signs = f.signs
		f.dry++
		return false
	})
	if err := f.read(f.ctx, true); err != nil {
		return err
	}
	f.locked(func() bool {
		n := f.node
		// A sign during the read may be about lines that came after its end.
		news := n.failure != failure{} || !n.caughtUp && signs == f.signs
		n.failure, n.caughtUp, f.misses = failure{}, signs == f.signs, 0
		f.assess()
		return news
	})
	return nil
}

func (f *follower) stream() error {
	var quietAt int64
	if !f.locked(func() bool { quietAt = f.quietFrom(); return false }) {
		return nil
	}
	s := f.tree.budget.take(f.ctx, quietAt)
	if s == nil {
		f.locked(func() bool { f.setbacks = 0; return false })
		return nil
	}
	defer f.tree.budget.release(s)
	f.locked(func() bool {
		was := f.node.caughtUp
		f.slot = s
		f.assess()
		f.probe()
		return f.node.caughtUp != was
	})
	opened := time.Now()
	err := f.read(s.ctx, false)
	f.locked(func() bool {
		if f.slot = nil; time.Since(opened) > quietPoll {
			f.setbacks = 0
		}
		return false
	})
	if s.ctx.Err() != nil {
		return nil
	}
	return err
}

// errRetry marks a failure that can pass. The follower does the waiting itself,
// so that a failing child holds no share of the budget meanwhile.
var errRetry = errors.New("retry")

func (f *follower) read(ctx context.Context, bounded bool) (err error) {
	var reader *client.Reader
	var from event.Checkpoint
	if !f.locked(func() bool {
		reader, err = f.node.reader(f.tree.session)
		from = f.node.reducer.Checkpoint()
		return false
	}) || err != nil {
		return err
	}
	for batch, readErr := range reader.Batches(ctx, from, &client.StreamOptions{Bounded: bounded}) {
		if batch.Retry != nil || errors.Is(readErr, client.ErrGaveUp) {
			return errRetry
		}
		if readErr != nil {
			return readErr
		}
		if !f.locked(func() (news bool) {
			news, err = f.commit(batch)
			return news
		}) || err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) commit(batch client.Batch) (news bool, err error) {
	t, n := f.tree, f.node
	if n.key == "" && !t.identify(n, batch.Key) {
		return true, nil
	}
	if n.key != batch.Key {
		return false, errors.ErrUnsupported
	}
	news, n.started = !n.started, true
	for _, line := range batch.Lines {
		n.reducer.Apply(line)
	}
	if len(batch.Lines) > 0 {
		news, f.setbacks, f.misses, f.dry = true, 0, 0, 0
		t.scan(n)
		f.assess()
	}
	if batch.Ended || n.tables().Ended() {
		news, n.done, n.caughtUp, n.failure = true, true, true, failure{}
		t.schedule(n)
	}
	return news, nil
}

// pauseAfter records how a round ended and returns the time until the next.
func (f *follower) pauseAfter(err error) (pause time.Duration, news bool) {
	n := f.node
	if err == nil {
		if f.quietFrom() > time.Now().UnixNano() {
			return pace.Backoff(f.dry, busyPoll, stalledPoll), false
		}
		return pace.Jitter(quietPoll), false
	}
	f.setbacks++
	f.misses++
	failed, pause := failure{reducer.Unavailable, reducer.ReasonTransport}, pace.Jitter(quietPoll)
	refused, _ := errors.AsType[*client.ResponseError](err)
	switch {
	case errors.Is(err, errRetry) && f.misses < patience:
		failed.status, pause = reducer.Interrupted, pace.Backoff(f.setbacks, retryBase, retryLimit)
	case errors.Is(err, client.ErrUnauthorized):
		failed.reason, pause = reducer.ReasonUnauthorized, untilSign
	case errors.Is(err, client.ErrExpired):
		failed.reason, n.done = reducer.ReasonExpired, true
	case refused != nil && refused.Code == "cycle":
		failed.reason, n.done = reducer.ReasonCycle, true
	case refused != nil && refused.StatusCode == http.StatusUnprocessableEntity,
		errors.Is(err, errors.ErrUnsupported), errors.Is(err, client.ErrUnsupportedVersion), errors.Is(err, event.ErrLineTooLong):
		failed.reason, n.done = reducer.ReasonUnsupported, true
	}
	news = n.failure != failed || n.caughtUp
	n.failure, n.caughtUp = failed, false
	f.tree.schedule(n)
	return pause, news
}
