// Package service has what ui/web and ui/js both do for a caller over HTTP: whose a
// chat is, the commands, and the wording of failures.
package service

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
)

// A Visit is a caller's dealings with one chat.
type Visit struct {
	Pool *store.Pool
	// Secret signs the names of chats if the pool has no storage.
	Secret string
	Who    store.Caller
	// Chat is its name, or "" for a new one.
	Chat string
}

// NameOf returns the name that a page has for a chat. eve does not know who owns a session.
// So without storage the name carries the proof, and no instance has to remember it.
func (v Visit) NameOf(id string) string {
	if v.Pool.HasStorage() {
		return id
	}
	return v.signed(id)
}

func (v Visit) signed(id string) string {
	mac := hmac.New(sha256.New, []byte(v.Secret))
	fmt.Fprintf(mac, "%q%q", v.Who.ID, id)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16]) + "." + id
}

// ownedID returns the id of the chat, if it is the caller's.
func (v Visit) ownedID(ctx context.Context) (string, error) {
	_, id, _ := strings.Cut(v.Chat, ".")
	if hmac.Equal([]byte(v.Chat), []byte(v.signed(id))) {
		return id, nil
	}
	if !v.Pool.HasStorage() {
		return "", storage.ErrNotFound
	}
	owns, err := v.Pool.Owns(ctx, v.Who, v.Chat)
	switch {
	case err != nil:
		return "", FromStorage(err)
	case !owns:
		return "", storage.ErrNotFound
	}
	return v.Chat, nil
}

// acquirePatience bounds the check of credentials and catching up, retries included.
const acquirePatience = 15 * time.Second

// Acquire returns the chat's store, if the chat is the caller's.
func (v Visit) Acquire(ctx context.Context) (chat *store.Store, release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, acquirePatience)
	defer cancel()
	id, err := v.ownedID(ctx)
	if err != nil {
		return nil, nil, err
	}
	return v.Pool.Acquire(ctx, v.Who, id)
}

// IsRefused reports whether only acquiring the store again can revive it.
func IsRefused(snap *store.Snapshot) bool {
	_, gone := snap.Gone()
	return !gone && snap.Connection().State == store.Closed && snap.Connection().Err != nil
}

// FromStorage marks an error, if there is one, as that of storage.
func FromStorage(err error) error {
	if err == nil {
		return nil
	}
	return errors.Join(errStorage, err)
}
