package store

import (
	"context"
	"net/http"
	"sync/atomic"

	"github.com/evestore/evestore/client"
)

// latestAuth is credentials that can be replaced under a read in progress.
type latestAuth struct {
	auth atomic.Pointer[client.Auth]
}

func (l *latestAuth) set(auth client.Auth) { l.auth.Store(&auth) }

func (l *latestAuth) apply(ctx context.Context, header http.Header) error {
	if auth := l.auth.Load(); auth != nil && *auth != nil {
		return (*auth)(ctx, header)
	}
	return nil
}
