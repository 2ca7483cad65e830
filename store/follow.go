package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/witness"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/view"
)

// ErrAnsweredElsewhere is the snapshot's error after an answer that did not count,
// because another came first.
var ErrAnsweredElsewhere = errors.New("store: the request got another answer first")

// Follow reads on, and is busy, until a delivery of this session has settled. The
// receipt may come from another store or client.
func (s *Store) Follow(receipt client.Receipt) (err error) {
	s.update(func(c *chat) { err = c.follow(receipt) })
	return err
}

func (c *chat) follow(receipt client.Receipt) error {
	switch {
	case c.ctx.Err() != nil:
		return ErrClosed
	case receipt.DeliveryID == "": // it had nothing to act on
		return nil
	case !c.hasSession():
		return ErrNoSession
	case receipt.SessionID != c.cursor.SessionID:
		return fmt.Errorf("store: the receipt is for session %q, not %q", receipt.SessionID, c.cursor.SessionID)
	case c.hasSettled(receipt.DeliveryID):
		return nil
	}
	if !slices.Contains(c.queue.receipts(), receipt.DeliveryID) {
		cmd := &command{kind: control, deliveryID: receipt.DeliveryID}
		c.queue.add(cmd, c, nil)
		cmd.enter(accepted)
	}
	c.reopen()
	return nil
}

func (c *chat) hasSettled(deliveryID string) bool {
	d, _ := c.view().Delivery(deliveryID)
	return d.Status == view.StatusSettled || c.read.Over
}

// reconcile lets go of the commands that the stream now shows by itself.
func (c *chat) reconcile() {
	for _, cmd := range c.queue.commands {
		if cmd.state == accepted && c.hasSettled(cmd.deliveryID) {
			c.finishIfMissed(cmd)
			c.conclude(cmd)
		}
	}
	if !c.queue.busy() {
		c.reported = nil
	}
}

// finishIfMissed is for a message that went while catching up was failing. Its turn
// is news, though it was read with the history.
func (c *chat) finishIfMissed(cmd *command) {
	d, _ := c.view().Delivery(cmd.deliveryID)
	turn, _ := c.view().Turn(d.TurnID)
	sentSince := cmd.shown.SentAt.Valid && d.Line >= cmd.shown.SentAt.Value
	settled := turn.Outcome != "" && turn.Outcome != event.Interrupted
	if sentSince && settled && !slices.Contains(c.reported, turn.TurnID) {
		c.finish(turn.TurnID, turn.Outcome)
	}
}

func (c *chat) conclude(cmd *command) {
	v := c.view()
	for _, answer := range cmd.answers {
		ask, _ := v.Interaction(answer.InteractionID)
		if ask.Refusal != "" {
			c.fail(refusalOf(ask))
		} else if ask.Overrules(answer) {
			c.fail(ErrAnsweredElsewhere)
		}
	}
	d, _ := v.Delivery(cmd.deliveryID)
	cutShort := c.read.Over && v.Session().Status != view.StatusEnded
	switch {
	case !cmd.isText() || len(d.Parts) > 0:
		cmd.enter(settled)
	case cutShort && (d.Outcome == "" || d.Outcome == event.Interrupted):
		cmd.enter(unresolved)
	default:
		cmd.enter(failed)
	}
}

func refusalOf(ask view.Interaction) error {
	return client.Failure{Kind: client.ErrAnswerRefused, TurnID: ask.TurnID, Info: event.ErrorInfo{Code: "ANSWER_REFUSED", Message: ask.Refusal}}
}

// awaitDelivery gives a delivery its result from the store's own stream.
func (c *chat) awaitDelivery(ctx context.Context, deliveryID string) *witness.Account {
	var account *witness.Account
	done := func() bool {
		if c.hasSettled(deliveryID) {
			account = accountOf(c.read, deliveryID)
		}
		return account != nil
	}
	if c.unless(done) != nil {
		defer c.hold()()
		_ = c.awaitRoot(ctx, done) // the delivery then reads for itself
	}
	return account
}

func accountOf(read observe.State, deliveryID string) *witness.Account {
	v := read.Conversation.View()
	from := max(v.Position()-1, 0) // the line that ended the session
	if d, admitted := v.Delivery(deliveryID); admitted {
		from = d.Line
	}
	events := func(yield func(event.Event, error) bool) {
		for e := range read.Conversation.Events(from) {
			if !yield(e, nil) {
				return
			}
		}
		yield(event.Event{}, fmt.Errorf("%w: %w", client.ErrIncomplete, cmp.Or(read.Err, client.ErrNotActive)))
	}
	return &witness.Account{Events: events, View: v}
}
