package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// ErrNotOpen refuses an answer to an interaction that is unknown, decided, or
// being answered by this store. The server would take it for a new message.
var ErrNotOpen = fmt.Errorf("%w: the interaction is not open", client.ErrInvalidMessage)

// Send shows a message at once and returns when the server has accepted it. It
// creates the session if there is none, and waits for any catching up.
//
// The message keeps its id when a turn takes it in, and shows as failed if none
// will. By the time the delivery has a result, the snapshot shows it. A message's
// Header also serves the store's reads and controls, until the next message.
func (s *Store) Send(ctx context.Context, m client.Message) (*client.Delivery, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	op, item, err := s.submit(ctx, m)
	if err != nil {
		return nil, err
	}
	defer op.end()
	accepted := false
	defer func() { // also if PrepareSend panics
		if !accepted {
			op.update(func() { op.outbox.drop(item, reducer.Failed) })
		}
	}()
	d, err := op.send(item, m)
	if accepted = err == nil; errors.Is(err, ErrNotOpen) {
		return nil, err
	}
	return d, op.report(err)
}

// Respond sends a message of answers.
func (s *Store) Respond(ctx context.Context, answers ...event.Answer) (*client.Delivery, error) {
	return s.Send(ctx, client.Message{Answers: answers})
}

func (s *Store) submit(ctx context.Context, m client.Message) (*operation, *submission, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chat
	for _, answer := range m.Answers {
		if !c.hasSession() || c.outbox.answers(answer.InteractionID) {
			return nil, nil, notOpen(answer)
		}
	}
	op, err := c.begin(ctx, commanding)
	if err != nil {
		return nil, nil, err
	}
	item := c.outbox.add(m)
	c.headers.set(m.Header)
	c.err = nil
	c.publish()
	return op, item, nil
}

func notOpen(answer event.Answer) error {
	return fmt.Errorf("%w: %q", ErrNotOpen, answer.InteractionID)
}

func (op *operation) send(item *submission, m client.Message) (_ *client.Delivery, err error) {
	if prepare := op.store.opts.PrepareSend; prepare != nil {
		if m, err = prepare(op.ctx, m); err != nil {
			return nil, fmt.Errorf("store: preparing the message: %w", err)
		}
		if err := m.Check(); err != nil {
			return nil, err
		}
		op.update(func() {
			op.outbox.show(item, m)
			op.headers.set(m.Header)
		})
	}
	var receipt chan struct{}
	if len(m.Parts) > 0 {
		receipt = make(chan struct{})
		defer close(receipt)
		if err := op.awaitEarlierMessages(receipt); err != nil {
			return nil, err
		}
		if err := op.create(m.Header); err != nil {
			return nil, err
		}
	}
	if err := op.catchUpToSend(m); err != nil {
		return nil, err
	}
	var session *client.Session
	op.update(func() {
		session, op.err = op.store.client.Attach(op.cursor), nil
		item.SentAt, op.outbox.changed = event.Some(op.cursor.StreamIndex), true
		v := op.view()
		for _, answer := range m.Answers {
			if ask, _ := v.Interaction(answer.InteractionID); ask.Status != view.StatusOpen || op.read.Over {
				err = cmp.Or(err, notOpen(answer))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	d, err := session.Send(op.ctx, m)
	if err != nil {
		return nil, err
	}
	return op.accept(item, session, d), nil
}

// awaitEarlierMessages keeps requests in the order of their calls. If mine is
// not nil, later calls wait for it in turn.
func (op *operation) awaitEarlierMessages(mine <-chan struct{}) error {
	var earlier <-chan struct{}
	op.update(func() {
		if earlier = op.outbox.last; mine != nil {
			op.outbox.last = mine
		}
	})
	if earlier == nil {
		return nil
	}
	select {
	case <-earlier:
		return nil
	case <-op.ctx.Done():
		return op.ctx.Err()
	}
}

// failingPatience is how long a text waits for a catch-up that is failing.
const failingPatience = time.Second

// catchUpToSend lets a text go though the session cannot be read. The server's
// answer then says best whether the session is over.
func (op *operation) catchUpToSend(m client.Message) error {
	if len(m.Parts) == 0 {
		return op.catchUp()
	}
	caughtUp := func() bool { return isCaughtUp(op.read.Phase) }
	patience, cancel := context.WithTimeout(op.ctx, failingPatience)
	defer cancel()
	_ = op.awaitRoot(patience, caughtUp) // the next wait gives the same error
	return op.awaitRoot(op.ctx, func() bool {
		failing := op.read.Err != nil && op.read.Phase != observe.Failed
		return caughtUp() || failing && op.read.Gone.Reason != observe.HistoryShorter
	})
}
