package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/pace"
)

// A rootReader reads the root's stream whenever there is demand for it.
type rootReader struct {
	chat *chat
	// run is the current read. Commits of any other are discarded.
	run        *run
	connection Connection

	caughtUp bool
	resuming bool // catching up, and not for the sake of a command
	fresh    bool // the store made the session, so there is nothing to catch up on
	dormant  bool // FollowWhile said no
	ended    bool
}

type run struct {
	*rootReader
	ctx    context.Context
	cancel context.CancelFunc
	reader *client.Reader

	unpublished int // lines
	published   time.Time
}

func (r *rootReader) failed() bool { return r.connection.State == Closed && r.connection.Err != nil }

func (r *rootReader) reopen() {
	if r.failed() {
		r.connection.Err = nil
	}
	r.dormant = false
}

func (r *rootReader) steer(needed, observed bool) {
	if r.ended = r.ended || r.chat.tables().Ended(); r.ended {
		r.caughtUp = true
	}
	switch wanted := (needed || observed && !r.dormant) && !r.ended && !r.failed(); {
	case wanted && r.run == nil:
		r.run = &run{rootReader: r, reader: &r.chat.attach().Reader}
		r.run.ctx, r.run.cancel = context.WithCancel(r.chat.ctx)
		r.caughtUp, r.resuming, r.fresh = r.fresh, !r.fresh && !r.chat.pending(), false
		r.connection = Connection{State: Connecting}
		go r.run.read(!r.caughtUp)
	case !wanted && r.run != nil:
		r.stop(nil)
	}
}

func (r *rootReader) stop(err error) {
	r.run.cancel()
	r.run, r.resuming, r.connection = nil, false, Connection{Closed, err}
}

// locked makes and publishes a change unless the run is over, and reports whether
// it goes on.
func (r *run) locked(change func()) bool {
	return r.lockedIf(func() bool {
		change()
		return true
	})
}

func (r *run) lockedIf(change func() (publish bool)) bool {
	c := r.chat
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	if r.run == r && change() {
		r.unpublished, r.published = 0, time.Now()
		c.sync()
	}
	return r.run == r
}

// read reads to the present end if bounded, and then live.
func (r *run) read(bounded bool) {
	for {
		var from event.Checkpoint
		if !bounded {
			r.askFollowWhile()
		}
		if !r.locked(func() { from = r.chat.reducer.Checkpoint() }) {
			return
		}
		var err error
		for batch, readErr := range r.reader.Batches(r.ctx, from, &client.StreamOptions{Bounded: bounded}) {
			if err = readErr; err != nil || !r.commit(batch, !bounded) {
				break
			}
			if !bounded && len(batch.Lines) > 0 {
				r.askFollowWhile()
			}
		}
		switch {
		case !bounded && errors.Is(err, client.ErrGaveUp):
			// The server was there to catch up with, so this is an outage and not a mistake.
			r.locked(func() { r.connection = Connection{Reconnecting, err} })
			_ = pace.Sleep(r.ctx, pace.Jitter(outagePause)) // the next round sees a stop
		case err == nil && bounded:
			r.locked(func() { r.caughtUp, r.resuming, r.chat.err = true, false, r.chat.recordedFailure() })
			go r.read(false) // a quiet stream should not hold the stack that catching up grew
			return
		default:
			r.locked(func() {
				err = cmp.Or(err, errStreamClosed)
				r.stop(err)
				r.chat.fail(err)
			})
		}
	}
}

const (
	outagePause = 5 * time.Second
	// Each snapshot wakes its watchers, so catching up makes one only this often.
	catchUpLines, catchUpInterval = 8192, 50 * time.Millisecond
)

var errStreamClosed = errors.New("store: the stream closed, and reconnecting is disabled")

func (r *run) askFollowWhile() {
	s := r.chat.store
	if s.opts.FollowWhile == nil || r.ctx.Err() != nil {
		return
	}
	v, follow := s.Snapshot().View(), true
	s.callbacks.guard("FollowWhile", func() { follow = s.opts.FollowWhile(v) })
	r.locked(func() { r.dormant = !follow })
}

// commit folds a batch and reports whether the run goes on.
func (r *run) commit(batch client.Batch, live bool) bool {
	lines := batch.Lines
	for mayHold := true; ; mayHold = false {
		var receipt <-chan struct{}
		if !r.lockedIf(func() bool {
			if r.connection = (Connection{State: Live}); batch.Retry != nil {
				r.connection = Connection{Reconnecting, batch.Retry}
			}
			r.unpublished += len(lines)
			lines, receipt = r.fold(lines, live, mayHold)
			r.ended = batch.Ended && len(lines) == 0
			return live || len(batch.Lines) == 0 || r.unpublished >= catchUpLines || time.Since(r.published) >= catchUpInterval
		}) || len(lines) == 0 {
			return r.ctx.Err() == nil
		}
		select {
		case <-receipt:
		case <-r.ctx.Done():
		}
	}
}

// fold applies lines. It stops before a message that may be ours but whose
// receipt has not come, since showing it now would show it twice.
func (r *run) fold(lines []event.Line, live, mayHold bool) (rest []event.Line, receipt <-chan struct{}) {
	c := r.chat
	for i := range lines {
		line := &lines[i]
		if mayHold {
			if receipt := c.outbox.receiptFor(line.Events); receipt != nil {
				return lines[i:], receipt
			}
		}
		if !c.reducer.Apply(*line) {
			continue
		}
		c.store.callbacks.events(line.Events)
		if line.Kind == event.LineCommit {
			r.react(line.Events, live)
		}
	}
	return nil, nil
}

// react keeps the error up to date, and reports what ends live.
func (r *run) react(events []event.Event, live bool) {
	c, finished := r.chat, 0
	for i := range events {
		switch events[i].Data.(type) {
		case event.TurnStarted:
			if live {
				c.err = nil
			}
		case event.TurnSettled:
			finished++
		case event.SessionEnded:
			if !live {
				c.err = c.recordedFailure()
			}
		default:
			continue
		}
		if live {
			if err := c.failureIn(events[i]); err != nil {
				c.fail(err)
			}
		}
	}
	if live && finished > 0 && c.store.opts.OnFinish != nil {
		c.sync()
		for range finished {
			c.store.callbacks.finish(c.store.Snapshot())
		}
	}
}

func (c *chat) failureIn(e event.Event) error {
	v := c.reducer.Conversation().View()
	switch data := e.Data.(type) {
	case event.TurnSettled:
		if info, _ := v.Failure(data.TurnID); data.Outcome == event.Failed {
			return client.Failure{Kind: client.ErrTurnFailed, TurnID: data.TurnID, Info: info}
		}
	case event.SessionEnded:
		if info, failed := v.Failure(""); failed {
			return client.Failure{Kind: client.ErrSessionFailed, Info: info}
		}
	}
	return nil
}
