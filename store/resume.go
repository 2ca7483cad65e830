package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/evestore/evestore/event"
)

// errStored is the doubt about a message that was found in storage.
var errStored = unknownOutcome(errors.New("the store that was sending the message has stopped"))

// restoreMessages brings the queue up to what storage has. A message that this store
// is working on, or has changed since it last wrote, stays as it is.
func (k *keeper) restoreMessages(messages []storedMessage) {
	c := k.chat
	for _, cmd := range c.queue.commands {
		mark, isStored := k.messages[cmd.shown.ID]
		if cmd.state == elsewhere || isStored && !cmd.state.outstanding() && mark == c.markOf(cmd) {
			if cmd.state == unresolved && cmd.doubt != nil {
				k.givenUp[cmd.shown.ID] = cmd.doubt
			}
			cmd.enter(settled)
			c.queue.forget(cmd)
			delete(k.messages, cmd.shown.ID)
		}
	}
	for _, m := range messages {
		_, known := k.messages[m.id]
		same := func(cmd *command) bool { return cmd.state != settled && (cmd.shown.ID == m.id || cmd.key == m.Key) }
		if !known && !c.queue.some(same) {
			k.messages[m.id] = c.markOf(c.restoreMessage(m))
		}
	}
	maps.DeleteFunc(k.givenUp, func(id string, _ error) bool {
		_, isStored := k.messages[id]
		return !isStored
	})
	c.resumeMessages()
}

func (c *chat) restoreMessage(m storedMessage) *command {
	cmd := newCommand(context.Background(), message)
	cmd.shown.ID = m.id
	cmd.shown.Time = m.Time
	cmd.shown.SentAt = event.Some(m.SentAt)
	cmd.given = m.message()
	cmd.key = m.Key
	cmd.keySent = true
	cmd.deliveryID = m.DeliveryID
	cmd.viaCreate = m.Creates
	cmd.personal = m.Personal
	cmd.final = m.Prepared
	cmd.ofDraft = m.InDraft
	c.queue.add(cmd, c, nil)
	cmd.setOutgoing(cmd.given)
	if m.DeliveryID == "" {
		c.queue.remember(cmd)
	}

	// A holder renews all its leases, also one that it has lost track of.
	const longestHold = 15 * time.Minute
	held := time.Now().Before(m.lease.Until) && time.Since(m.Time) < longestHold
	switch {
	case m.State == storedAccepted:
		cmd.enter(accepted)
	case m.State == storedFailed:
		cmd.enter(failed)
		cmd.shown.FailedAfter = event.Some(m.FailedAfter)
	case held:
		cmd.doubt = errStored
		cmd.enter(elsewhere)
	case m.DeliveryID != "":
		cmd.enter(unresolved)
	case m.State == storedUnresolved && c.keeper.givenUp[m.id] != nil:
		cmd.doubt = c.keeper.givenUp[m.id]
		cmd.enter(unresolved)
	default:
		cmd.doubt = errStored
		cmd.enter(parked)
	}
	cmd.order = m.Order
	c.queue.lastOrder = max(c.queue.lastOrder, m.Order)
	return cmd
}

// mayHavePassedOn reports whether another instance may have sent a message. It may if
// the message is in storage and this one is, or has been, out of touch with that.
func (c *chat) mayHavePassedOn(cmd *command) bool {
	if c.keeper == nil || c.store.entry == nil {
		return false
	}
	_, isStored := c.keeper.messages[cmd.shown.ID]
	return isStored && (c.keeper.err != nil || !c.store.entry.pool.tenure.covers(cmd.shown.Time))
}

// mayTakeAnotherRoute reports whether a message could run twice, since another sender
// of it may go another way. The server keeps the keys of a create and of each session apart.
func (c *chat) mayTakeAnotherRoute(cmd *command) bool {
	if c.keeper == nil {
		return false
	}
	// Only a first message that was stored with it leads every sender to one session.
	if cmd.ofDraft && c.hasSession() && !c.fromStoredDraft {
		return true
	}
	mark := c.keeper.messages[cmd.shown.ID]
	return mark.State == storedSending && mark.Creates == c.hasSession()
}

// resumeMessages asks again, under their keys, about the parked messages. One that
// went with a person's credentials must not go with the client's alone.
func (c *chat) resumeMessages() {
	s := c.store
	if c.admit(c.ctx) != nil || s.kind == loading {
		return
	}
	for _, cmd := range slices.Clone(c.queue.commands) {
		if cmd.state != parked || cmd.personal && !s.hasCallerAuth() {
			continue
		}
		k, _, _ := c.repeat(c.ctx, cmd) // it refuses no parked message
		given := cmd.given
		go func() {
			defer s.callbacks.rescue("PrepareSend")
			s.prepare(c.ctx, k, given)
			_, _ = k.wait(c.ctx) // the snapshot shows it
		}()
	}
}
