package client

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/evestore/evestore/event"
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
	if m.OutputSchema == "" {
		m.OutputSchema, err = schemaFor[T]()
		if err != nil {
			return value, result, invalid("%T has no JSON Schema: %v", value, err)
		}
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
	if result.Data == "" {
		return value, result, fmt.Errorf("eve: the delivery is %s, without structured output", result.Status)
	}
	if err := result.Data.Decode(&value); err != nil {
		return value, result, fmt.Errorf("eve: decoding the structured output: %w", err)
	}
	return value, result, nil
}

func schemaFor[T any]() (event.JSON, error) {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(schema)
	return event.JSON(data), err
}
