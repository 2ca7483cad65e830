package store

import (
	"context"
	"errors"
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
		if isStored && !cmd.state.outstanding() && (mark == c.markOf(cmd) || cmd.state == elsewhere) {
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
	c.queue.add(cmd, c, nil)
	cmd.setOutgoing(cmd.given)
	if m.DeliveryID == "" {
		c.queue.remember(cmd)
	}

	held := m.lease.Holder != c.store.lease().Holder && time.Now().Before(m.lease.Until)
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
	default:
		cmd.doubt = errStored
		cmd.enter(parked)
	}
	cmd.order = m.Order
	c.queue.lastOrder = max(c.queue.lastOrder, m.Order)
	return cmd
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
