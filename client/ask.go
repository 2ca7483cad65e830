package client

import (
	"context"
	"fmt"

	"github.com/evestore/evestore/internal/schema"
)

// A Sender is a [*Session] or a store.
type Sender interface {
	Send(ctx context.Context, m Message) (*Delivery, error)
}

// Ask sends a message and returns the agent's structured output as a T. Unless
// the message has an OutputSchema, it is made from T: json tags name the fields,
// omitempty makes them optional, and a jsonschema tag describes them.
//
// If the delivery settles without output, as when it waits for an approval, the
// error says so and the Result tells the rest.
func Ask[T any](ctx context.Context, to Sender, m Message) (value T, result Result, err error) {
	m.OutputSchema, err = schema.For[T](m.OutputSchema)
	if err != nil {
		return value, result, invalid("%v", err)
	}
	d, err := to.Send(ctx, m)
	if err != nil {
		return value, result, err
	}
	result, err = d.Result(ctx)
	if err != nil {
		return value, result, err
	}
	if result.Err != nil {
		return value, result, result.Err
	}
	value, err = schema.Decode[T](result.Data)
	if err != nil {
		return value, result, fmt.Errorf("eve: the delivery is %s: %w", result.Status, err)
	}
	return value, result, nil
}
