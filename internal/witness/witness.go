// Package witness lets a store lend its stream to the deliveries of its commands,
// so that their results need no connection of their own. Like net/http/httptrace,
// it travels in the command's context.
package witness

import (
	"context"
	"iter"

	"github.com/evestore/evestore/event"
)

// A Source waits until a delivery can go no further, and returns the session's
// events from a line on. If it returns nil, the delivery reads for itself.
type Source func(ctx context.Context, deliveryID string, from int) iter.Seq2[event.Event, error]

type key struct{}

// With returns a context whose commands take their results from source.
func With(ctx context.Context, source Source) context.Context {
	return context.WithValue(ctx, key{}, source)
}

// From returns the context's source, or nil.
func From(ctx context.Context) Source {
	source, _ := ctx.Value(key{}).(Source)
	return source
}
