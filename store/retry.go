package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
)

// ErrNotRetryable refuses to retry or discard a message that is neither failed nor
// unconfirmed.
var ErrNotRetryable = errors.New("store: there is no such failed or unconfirmed message")

var errDiscarded = errors.New("store: the message was discarded")

// Retry sends a failed or unconfirmed message again, given its [reducer.Message.ID]
// or key, and returns as Send does. A failed one goes to the end of the messages.
//
// It cannot make a message run twice. Where that could happen, as with an anonymous
// caller's first message, it returns [client.ErrOutcomeUnknown] and sends nothing.
func (s *Store) Retry(ctx context.Context, messageID string) (*client.Delivery, error) {
	k, err := s.callMessage(ctx, func(c *chat) (*call, bool, error) {
		cmd := c.findUnsent(messageID)
		if cmd == nil {
			return nil, false, ErrNotRetryable
		}
		if cmd.state == failed && cmd.deliveryID != "" {
			cmd.forgetReceipt()
		}
		cmd.ofDraft = cmd.ofDraft && !c.hasSession() // a person has seen where it stands
		return c.repeat(ctx, cmd)
	})
	if err != nil {
		return nil, err
	}
	return k.wait(ctx)
}

// Discard removes a failed or unconfirmed message, given its [reducer.Message.ID] or
// key. The store stops asking about an unconfirmed one. If that has run after all,
// it shows as the session has it.
func (s *Store) Discard(messageID string) (err error) {
	s.update(func(c *chat) {
		cmd := c.findUnsent(messageID)
		if cmd == nil {
			err = ErrNotRetryable
			return
		}
		c.clearDoubt(cmd)
		cmd.answer(nil, unknownOutcome(errDiscarded))
		cmd.enter(settled)
	})
	return err
}

func (c *chat) findUnsent(messageID string) *command {
	i := slices.IndexFunc(c.queue.commands, func(cmd *command) bool {
		named := cmd.shown.ID == messageID || cmd.deliveryID != "" && cmd.deliveryID+":user" == messageID
		return named && cmd.isText() && cmd.state != settled && cmd.status() != reducer.Submitted
	})
	if i < 0 {
		return nil
	}
	return c.queue.commands[i]
}

// forgetReceipt readies a message that was accepted and did not run. Under its old
// key the server would only give the same receipt.
func (cmd *command) forgetReceipt() {
	cmd.delivery = nil
	cmd.deliveryID = ""
	cmd.shown.SentAt = event.Optional[int]{}
	cmd.key = rand.Text()
	cmd.keySent = false
}

// repeat makes another call for a message that the store has had before.
func (c *chat) repeat(ctx context.Context, cmd *command) (k *call, prepare bool, err error) {
	switch {
	case cmd.state == unresolved && cmd.deliveryID != "":
		return nil, false, unknownOutcome(fmt.Errorf("%w: it is gone", client.ErrNotActive))
	case cmd.delivery != nil:
		k = c.join(ctx, cmd)
		cmd.answer(cmd.delivery, nil)
		return k, false, nil
	case cmd.state.holdsTheQueue():
		return c.join(ctx, cmd), cmd.state == unconfirmed, nil
	case cmd.state == unresolved && cmd.viaCreate && (c.hasSession() || errors.Is(cmd.doubt, client.ErrAnonymous)):
		return nil, false, cmd.doubt
	}
	cmd.prepared = false
	cmd.values = context.WithoutCancel(ctx)
	c.err = nil
	return c.enqueue(ctx, cmd), true, nil
}
