package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/storage"
)

// LocalOwner owns the chats of a store whose options name no owner. A program for
// one person can use it as the ID of its [Caller] too.
const LocalOwner = "(local)"

var (
	// ErrNoStorage is returned by what needs [Options.Storage].
	ErrNoStorage = errors.New("store: it has no storage")
	// ErrUnsaved is what Close could not save. The error says how much, and why.
	ErrUnsaved = errors.New("store: not everything was saved")
)

// Saved says how far a chat is in storage.
type Saved struct {
	// Position is the number of the root's first line that is not.
	Position int
	// All means that everything in the snapshot is: each child, and each message.
	All bool
	// Err is why the last attempt to load or save failed.
	Err error
}

// Saved returns how far the chat is saved. It reports false if there is no storage.
func (s *Snapshot) Saved() (Saved, bool) { return s.saved, s.kept }

// MarshalJSON writes the error as its text.
func (s Saved) MarshalJSON() ([]byte, error) {
	return jsonout.Marshal(struct {
		Position int    `json:"position"`
		All      bool   `json:"all"`
		Error    string `json:"error,omitzero"`
	}{Position: s.Position, All: s.All, Error: textOf(s.Err)})
}

// ChatID returns the id under which a pool and storage know the chat. It is the
// session's or, until there is a session, that of a draft, which leads to the chat
// for ever. It is empty for a new chat without messages.
func (s *Snapshot) ChatID() string { return s.chatID }

func (k *keeper) status() Saved {
	return Saved{Position: k.position, All: k.saved == k.changes && k.err == nil, Err: k.err}
}

// Flush returns when all that the store has now is saved, or with the error of an
// attempt at that. The store goes on trying.
func (s *Store) Flush(ctx context.Context) error {
	k := s.currentChat().keeper
	if k == nil {
		return ErrNoStorage
	}
	return k.flush(ctx)
}

// openPatience is how long New waits for storage. The chat shows whenever it comes.
const openPatience = 2 * time.Second

func (s *Store) awaitStored() {
	k := s.chat.keeper
	if k == nil || s.Snapshot().chatID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), openPatience)
	defer cancel()
	_ = k.refresh(ctx, 0) // the snapshot shows it
}

const closePatience = 30 * time.Second

// close makes a last attempt to save, and ends the keeper.
func (k *keeper) close() error {
	if k.ctx.Err() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	err := k.flush(ctx)
	var left backlog
	var id string
	k.chat.update(func() {
		k.stop()
		left = k.backlog
		id = k.chat.id()
	})
	if err == nil || left == (backlog{}) && ctx.Err() == nil {
		return nil
	}
	return fmt.Errorf("%w: %d lines and %d messages of the chat %q: %w", ErrUnsaved, left.lines, left.messages, id, err)
}

// lease is zero unless the store is a pool's, since only a pool renews it.
func (s *Store) lease() storage.Lease {
	if s.entry == nil {
		return storage.Lease{}
	}
	return s.entry.pool.lease()
}

func (s *Store) hasCallerAuth() bool { return s.entry != nil && s.entry.auth.isSet() }
