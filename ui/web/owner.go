package web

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

// nameOf returns a chat's name in addresses. eve does not know who owns a session. So
// without storage the name carries the proof, and no instance has to remember it.
func (v *visit) nameOf(id string) string {
	if v.pool.HasStorage() {
		return id
	}
	return v.signed(id)
}

func (v *visit) signed(id string) string {
	mac := hmac.New(sha256.New, []byte(v.opts.Secret))
	fmt.Fprintf(mac, "%q%q", v.who.ID, id)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16]) + "." + id
}

// ownedID returns the id of the chat that the request names, if it is the caller's.
func (v *visit) ownedID(ctx context.Context) (string, error) {
	_, id, _ := strings.Cut(v.chat, ".")
	if hmac.Equal([]byte(v.chat), []byte(v.signed(id))) {
		return id, nil
	}
	if !v.pool.HasStorage() {
		return "", storage.ErrNotFound
	}
	owns, err := v.pool.Owns(ctx, v.who, v.chat)
	switch {
	case err != nil:
		return "", errors.Join(errStorage, err)
	case !owns:
		return "", storage.ErrNotFound
	}
	return v.chat, nil
}

// acquirePatience bounds the check of credentials and catching up, retries included.
const acquirePatience = 15 * time.Second

func (v *visit) acquire(ctx context.Context) (chat *store.Store, release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, acquirePatience)
	defer cancel()
	id, err := v.ownedID(ctx)
	if err != nil {
		return nil, nil, err
	}
	return v.pool.Acquire(ctx, v.who, id)
}
