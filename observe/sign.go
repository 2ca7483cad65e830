package observe

import (
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/pace"
)

// sign handles a hint, in a parent's stream, that the child has new lines. Until
// that is checked the child has not caught up, so whoever sees a call settle and
// then waits for the tree gets the child's part too.
func (f *follower) sign() {
	f.signs++
	f.dry, f.busyUntil, f.target = 0, time.Now().Add(grace).UnixNano(), event.Optional[int]{}
	f.node.caughtUp = false
	f.assess()
	f.probe()
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// quietFrom returns when the child stops counting as working, which may be ahead.
func (f *follower) quietFrom() int64 { return max(f.quietAt, f.busyUntil) }

// assess works out whether the child is working and, on a live stream, whether it
// has made up for the last sign.
func (f *follower) assess() {
	n := f.node
	quiet := n.quiet()
	if !quiet {
		f.quietAt = stillWorking
	} else if f.quietAt == stillWorking {
		f.quietAt = time.Now().UnixNano()
	}
	if f.slot == nil {
		return
	}
	f.slot.quietAt.Store(f.quietFrom())
	finished := quiet && n.tables().ActiveTurn() == nil
	n.caughtUp = n.caughtUp || finished || f.target.Valid && n.tables().Position >= f.target.Value
}

// probe asks where the stream ends, which a live read cannot tell. The live read
// stays open: the history of a child that ends now is gone a moment later.
func (f *follower) probe() {
	if f.slot == nil || f.slot.ctx.Err() != nil || f.node.caughtUp || f.probing {
		return
	}
	reader, err := f.node.reader(f.tree.session)
	if err != nil {
		return
	}
	f.probing = true
	ctx, signs, reads := f.slot.ctx, f.signs, f.tree.budget.reads
	go func() {
		end, err := 0, reads.Acquire(ctx, 1)
		if err == nil {
			end, err = reader.Len(ctx)
			reads.Release(1)
		}
		if err != nil {
			_ = pace.Sleep(ctx, stalledPoll) // a cancelled stream is not probed again
		}
		f.locked(func() bool {
			was := f.node.caughtUp
			if f.probing = false; err == nil && signs == f.signs {
				f.target = event.Some(end)
				f.assess()
			} else {
				f.probe()
			}
			return f.node.caughtUp != was
		})
	}()
}
