package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"

	"golang.org/x/sync/singleflight"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/witness"
)

// An operation is one call in progress. It keeps the root being read, and ends
// early if its chat does.
type operation struct {
	*chat
	ctx context.Context
	end func()

	// How things stood when it began.
	wasLive    bool   // the root had caught up and was being read
	activeTurn string // known only if wasLive
	earlier    []*submission
}

// What an operation is for. Only a command makes the store busy.
const (
	reading    = 0
	commanding = 1
)

func (s *Store) begin(ctx context.Context, commands int) (*operation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.chat.begin(ctx, commands)
}

func (c *chat) begin(ctx context.Context, commands int) (*operation, error) {
	if err := cmp.Or(context.Cause(c.ctx), ctx.Err()); err != nil {
		return nil, err
	}
	if c.store.client == nil {
		return nil, errNoClient
	}
	ctx, cancel := context.WithCancel(witness.With(ctx, c.witness))
	unlink := context.AfterFunc(c.ctx, cancel)
	op := &operation{chat: c, ctx: ctx, wasLive: c.root.run != nil && c.root.caughtUp, earlier: slices.Clone(c.outbox.items)}
	if op.wasLive {
		op.activeTurn = fold.Value(c.tables().ActiveTurn()).ID
	}
	op.end = func() {
		unlink()
		cancel()
		c.locked(func() { c.holds, c.commands = c.holds-1, c.commands-commands })
	}
	c.holds, c.commands = c.holds+1, c.commands+commands
	if c.root.run == nil {
		c.reopen()
	}
	return op, nil
}

// explain adds why the chat ended to an error that it caused.
func (op *operation) explain(err error) error {
	if cause := context.Cause(op.chat.ctx); err != nil && cause != nil {
		return fmt.Errorf("%w: %w", cause, err)
	}
	return err
}

// session returns a handle at the store's position.
func (op *operation) session() (session *client.Session, err error) {
	op.locked(func() {
		if session = op.attach(); op.tree == nil {
			err = ErrNoSession
		}
	})
	return session, err
}

// catchUp waits until the root has caught up and has read end lines.
func (op *operation) catchUp(end int) error {
	var failure error
	err := op.await(op.ctx, func() bool {
		if op.root.failed() {
			failure = op.root.connection.Err
		}
		return failure != nil || op.root.ended || op.root.caughtUp && op.cursor.StreamIndex >= end
	})
	return op.explain(cmp.Or(err, failure))
}

// create makes the session unless there is one. Concurrent calls share a request,
// which outlives any one caller.
func (op *operation) create(header http.Header) error {
	c := op.chat
	var done <-chan singleflight.Result
	c.locked(func() {
		if c.tree != nil {
			return
		}
		c.creating = true
		done = c.creation.DoChan("", func() (any, error) {
			session, err := c.store.client.With(client.Headers(header)).Create(c.ctx)
			c.locked(func() {
				c.creation.Forget("")
				if c.creating = false; err == nil {
					c.root.fresh, c.err = true, nil
					c.setSession(session.Cursor())
				}
			})
			return nil, err
		})
	})
	if done == nil {
		return nil
	}
	select {
	case result := <-done:
		return result.Err
	case <-op.ctx.Done():
		return op.ctx.Err()
	}
}

// report records the failure of a command, unless its caller gave up on it.
func (op *operation) report(err error) error {
	if err = op.explain(err); err != nil && !errors.Is(err, context.Canceled) {
		op.locked(func() {
			if !errors.Is(err, op.err) { // a failed read has been reported already
				op.fail(err)
			}
		})
	}
	return err
}

// accept follows an accepted command, and returns its delivery with the store as
// the source of its result.
func (op *operation) accept(item *submission, session *client.Session, d *client.Delivery) *client.Delivery {
	c, sent := op.chat, session.Cursor()
	c.locked(func() {
		c.cursor.Inbox = sent.Inbox
		c.outbox.accept(item, d.DeliveryID)
	})
	return d
}

func (c *chat) witness(ctx context.Context, deliveryID string, from int) iter.Seq2[event.Event, error] {
	events, ok := c.eventsOnceSettled(ctx, deliveryID, from)
	if !ok {
		return nil
	}
	return func(yield func(event.Event, error) bool) {
		events(func(e event.Event) bool { return yield(e, nil) })
	}
}

func (c *chat) eventsOnceSettled(ctx context.Context, deliveryID string, from int) (events iter.Seq[event.Event], ok bool) {
	settled := func() bool {
		if t := c.tables(); t.Ended() || fold.Value(t.Deliveries.Get(deliveryID)).Outcome != "" {
			events = c.reducer.Conversation().Events(from)
		}
		return events != nil
	}
	var op *operation
	c.locked(func() {
		if !settled() {
			op, _ = c.begin(ctx, reading) // without one, the delivery reads for itself
		}
	})
	if op != nil {
		defer op.end()
		_ = c.await(op.ctx, func() bool { return settled() || c.root.run == nil })
	}
	return events, events != nil
}
