package web

import (
	"context"

	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/store"
)

// asCaller is the one way to the chat that the request names, and checks whose it is.
func (v *visit) asCaller() service.Visit {
	return service.Visit{Pool: v.pool, Secret: v.opts.Secret, Who: v.who, Chat: v.chat}
}

func (v *visit) acquire(ctx context.Context) (chat *store.Store, release func(), err error) {
	return v.asCaller().Acquire(ctx)
}
