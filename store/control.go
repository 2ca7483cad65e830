package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/view"
)

// Cancel stops the active turn. If there is none but this store has a message on
// its way, it waits for that message's turn. It never stops a later turn.
//
// Like every control, it makes no request on a session that never started, and
// the delivery's outcome is then "ignored".
func (s *Store) Cancel(ctx context.Context) (*client.Delivery, error) {
	return s.control(ctx, func(op *operation, session *client.Session) (*client.Delivery, error) {
		turnID, err := op.turnToCancel()
		if err != nil {
			return nil, err
		}
		return session.CancelTurn(op.ctx, turnID)
	})
}

// CancelTurn stops that turn if it is still running.
func (s *Store) CancelTurn(ctx context.Context, turnID string) (*client.Delivery, error) {
	return s.control(ctx, func(op *operation, session *client.Session) (*client.Delivery, error) {
		return session.CancelTurn(op.ctx, turnID)
	})
}

// Compact is [client.Session.Compact], followed by the store.
func (s *Store) Compact(ctx context.Context) (*client.Delivery, error) {
	return s.control(ctx, inOrder((*client.Session).Compact))
}

// Clear is [client.Session.Clear], followed by the store.
func (s *Store) Clear(ctx context.Context) (*client.Delivery, error) {
	return s.control(ctx, inOrder((*client.Session).Clear))
}

// End is [client.Session.End], followed by the store. The messages stay.
func (s *Store) End(ctx context.Context, reason string) (*client.Delivery, error) {
	return s.control(ctx, end(reason))
}

// Reset ends the session and then empties the store, so that the next message
// starts afresh. If the session cannot be ended, the store stays as it is.
func (s *Store) Reset(ctx context.Context) error {
	op, err := s.begin(ctx, commanding)
	if err != nil {
		return err
	}
	defer op.end()
	if _, err := op.control(end("")); err != nil && !errors.Is(err, client.ErrNotActive) {
		return err
	}
	op.update(func() { s.replace(op.chat) })
	return nil
}

// Prewarm creates the session, or readies the one there is, ahead of a message.
func (s *Store) Prewarm(ctx context.Context) error {
	op, err := s.begin(ctx, reading)
	if err != nil {
		return err
	}
	defer op.end()
	session, err := op.session()
	if err != nil {
		return op.report(op.create(nil))
	}
	_, err = session.Prewarm(op.ctx)
	return op.explain(err)
}

// Follow reads on, and is busy, until a delivery of this session has settled. The
// receipt may come from another store or client.
func (s *Store) Follow(receipt client.Receipt) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch c := s.chat; {
	case c.ctx.Err() != nil:
		return ErrClosed
	case receipt.DeliveryID == "": // it had nothing to act on
	case !c.hasSession():
		return ErrNoSession
	case receipt.SessionID != c.cursor.SessionID:
		return fmt.Errorf("store: the receipt is for session %q, not %q", receipt.SessionID, c.cursor.SessionID)
	default:
		if d, _ := c.view().Delivery(receipt.DeliveryID); d.Status == view.StatusSettled {
			return nil
		}
		if !c.outbox.has(receipt.DeliveryID) {
			c.outbox.accept(nil, receipt.DeliveryID)
		}
		c.reopen()
		c.publish()
	}
	return nil
}

type control func(*operation, *client.Session) (*client.Delivery, error)

// inOrder makes a control act after the messages that were sent before it.
func inOrder(post func(*client.Session, context.Context) (*client.Delivery, error)) control {
	return func(op *operation, session *client.Session) (*client.Delivery, error) {
		if err := op.awaitEarlierMessages(nil); err != nil {
			return nil, err
		}
		return post(session, op.ctx)
	}
}

func end(reason string) control {
	return inOrder(func(session *client.Session, ctx context.Context) (*client.Delivery, error) {
		return session.End(ctx, reason)
	})
}

func (s *Store) control(ctx context.Context, post control) (*client.Delivery, error) {
	op, err := s.begin(ctx, commanding)
	if err != nil {
		return nil, err
	}
	defer op.end()
	return op.control(post)
}

func (op *operation) control(post control) (*client.Delivery, error) {
	err := op.await(op.ctx, func() bool { return op.hasSession() || !op.creating && !op.outbox.holdsAny(op.earlier) })
	if err != nil {
		return nil, op.explain(err)
	}
	session, err := op.session()
	if errors.Is(err, ErrNoSession) {
		return new(client.Delivery), nil
	}
	d, err := post(op, session)
	if err != nil {
		op.update(func() { op.tree.Report(err) })
		return nil, op.explain(err)
	}
	return op.accept(nil, session, d), nil
}

// turnToCancel returns "" if there is no such turn.
func (op *operation) turnToCancel() (turnID string, err error) {
	if turnID = op.activeTurn; turnID != "" {
		return turnID, nil
	}
	if err := op.catchUp(); err != nil {
		return "", err
	}
	var failure error
	first := true
	err = op.await(op.ctx, func() bool {
		turn, _ := op.view().ActiveTurn()
		ours := slices.ContainsFunc(op.earlier, func(item *submission) bool {
			d, _ := op.view().Delivery(item.DeliveryID)
			return d.TurnID == turn.TurnID
		})
		// A store that was not reading learns only now what was active.
		if turn.TurnID != "" && (ours || first && !op.wasLive) {
			turnID = turn.TurnID
		}
		first = false
		failure = op.stuck()
		return turnID != "" || failure != nil || !op.outbox.holdsAny(op.earlier)
	})
	return turnID, cmp.Or(err, failure)
}
