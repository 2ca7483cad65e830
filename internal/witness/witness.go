// Package witness lets a store lend what it knows to the commands that it sends
// through a client. Like net/http/httptrace, it travels in the command's context.
package witness

import (
	"context"
	"iter"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

// A Witness is a store, as one of its commands sees it.
type Witness struct {
	// Await waits until a delivery can go no further, so that its result needs no
	// connection of its own. If it returns nil, the delivery reads for itself.
	Await func(ctx context.Context, deliveryID string) *Account
	// NewKey means that the message's idempotency key has never been sent.
	NewKey bool
	// InDoubt means that the message may have run, so it must not go without its key.
	InDoubt bool
}

// An Account is what a store has read of a delivery.
type Account struct {
	// Events begin no later than its admission.
	Events iter.Seq2[event.Event, error]
	// View is the whole session.
	View *view.View
}

type key struct{}

// With returns a context whose commands have the witness.
func With(ctx context.Context, w Witness) context.Context { return context.WithValue(ctx, key{}, w) }

// From returns the context's witness, or the zero one.
func From(ctx context.Context) Witness {
	w, _ := ctx.Value(key{}).(Witness)
	return w
}
