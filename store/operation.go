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
	"github.com/evestore/evestore/internal/witness"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/view"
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
	op := &operation{chat: c, ctx: ctx, wasLive: c.read.Phase == observe.Live, earlier: slices.Clone(c.outbox.items)}
	if op.wasLive {
		turn, _ := c.view().ActiveTurn()
		op.activeTurn = turn.TurnID
	}
	op.end = func() {
		unlink()
		cancel()
		c.update(func() { c.holds, c.commands = c.holds-1, c.commands-commands })
	}
	c.holds, c.commands = c.holds+1, c.commands+commands
	if commands == 0 {
		c.distrustMessageHeaders()
	}
	c.reopen()
	if commands == 0 {
		c.publish()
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
	op.update(func() {
		if session = op.attach(); !op.hasSession() {
			err = ErrNoSession
		}
	})
	return session, err
}

// catchUp waits until the root has caught up.
func (op *operation) catchUp() error {
	return op.awaitRoot(op.ctx, func() bool { return isCaughtUp(op.read.Phase) })
}

// check waits until the root has been read to the end that it has now.
func (op *operation) check() error {
	check, err := 0, ErrNoSession
	op.update(func() {
		if op.hasSession() {
			check, err = op.tree.Check(), nil
		}
	})
	if err != nil {
		return err
	}
	return op.awaitRoot(op.ctx, func() bool { return op.read.Checked >= check || op.read.Phase == observe.Ended })
}

func (op *operation) awaitRoot(ctx context.Context, done func() bool) error {
	var failure error
	err := op.await(ctx, func() bool {
		if done() {
			return true
		}
		failure = cmp.Or(op.stuck(), op.read.GaveUp)
		return failure != nil
	})
	return op.explain(cmp.Or(withCause(err, op.store.Snapshot().connection), failure))
}

// create makes the session unless there is one. Concurrent calls share a request,
// which outlives any one caller.
func (op *operation) create(header http.Header) error {
	c := op.chat
	var done <-chan singleflight.Result
	c.update(func() {
		if c.hasSession() {
			return
		}
		c.creating = true
		done = c.creation.DoChan("", func() (any, error) {
			session, err := c.store.client.With(client.Headers(header)).Create(c.ctx)
			c.update(func() {
				c.creation.Forget("")
				if c.creating = false; err == nil {
					c.err = nil
					c.setSession(session.Cursor(), observe.Created)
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
		op.update(func() {
			op.tree.Report(err)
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
	c.update(func() {
		c.cursor.Inbox = sent.Inbox
		c.outbox.accept(item, d.DeliveryID)
	})
	return d
}

func (c *chat) witness(ctx context.Context, deliveryID string, from int) iter.Seq2[event.Event, error] {
	var read *observe.State
	settled := func() bool {
		if d, _ := c.view().Delivery(deliveryID); d.Status == view.StatusSettled || c.read.Over {
			read = new(c.read)
		}
		return read != nil
	}
	var op *operation
	c.update(func() {
		if !settled() {
			op, _ = c.begin(ctx, reading) // without one, the delivery reads for itself
		}
	})
	if op != nil {
		defer op.end()
		_ = op.awaitRoot(op.ctx, settled)
	}
	if read == nil {
		return nil
	}
	return func(yield func(event.Event, error) bool) {
		for e := range read.Conversation.Events(from) {
			if !yield(e, nil) {
				return
			}
		}
		if read.Err != nil {
			yield(event.Event{}, fmt.Errorf("%w: %w", client.ErrIncomplete, read.Err))
		}
	}
}
