package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/storage"
)

// Start begins a chat with its first message, and returns its id when the server has
// accepted that. Calls with the same IdempotencyKey give the same chat.
//
// With an error from the sending, there is an id too: the chat then shows the message
// as failed or unconfirmed, as after [Store.Send].
func (p *Pool) Start(ctx context.Context, caller Caller, m client.Message) (id string, err error) {
	if caller.ID == "" {
		return "", errNoCaller
	}
	if err := m.Check(); err != nil {
		return "", err
	}
	key := storage.Key{Owner: caller.ID, ID: newDraftID()}
	if m.IdempotencyKey != "" {
		sum := sha256.Sum256([]byte(m.IdempotencyKey))
		key.ID = fmt.Sprintf("%s%x", draftPrefix, sum[:16])
	}
	e, err := p.take(key)
	if err != nil {
		return "", err
	}
	defer e.release()
	e.offer(caller.Auth, p.calls.Add(1))
	e.store.awaitStored()
	if saved := e.store.Snapshot().saved; errors.Is(saved.Err, storage.ErrDeleted) {
		return "", saved.Err
	}
	err = e.store.sendFirst(ctx, m)
	if k := e.store.chat.keeper; k != nil {
		k.writeAhead(ctx) // so that any instance finds it
	}
	return e.store.Snapshot().chatID, err
}

// sendFirst is Send, but does nothing if the chat has a session by now.
func (s *Store) sendFirst(ctx context.Context, m client.Message) error {
	m = cloneMessage(m)
	k, err := s.callMessage(ctx, func(c *chat) (*call, bool, error) {
		if c.hasSession() {
			return nil, false, nil
		}
		return c.submit(ctx, m)
	})
	if k != nil {
		_, err = k.wait(ctx)
	}
	return err
}
