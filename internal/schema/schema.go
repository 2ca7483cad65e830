// Package schema ties structured output to Go types.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/evestore/evestore/event"
)

// For returns the given schema or, if that is empty, the one of T.
func For[T any](given event.JSON) (event.JSON, error) {
	if given != "" {
		return given, nil
	}
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		return "", fmt.Errorf("%T has no JSON Schema: %w", *new(T), err)
	}
	data, err := json.Marshal(schema)
	return event.JSON(data), err
}

// Decode returns structured output as a T.
func Decode[T any](output event.JSON) (value T, err error) {
	if output == "" {
		return value, errors.New("there is no structured output")
	}
	if err := output.Decode(&value); err != nil {
		return value, fmt.Errorf("decoding the structured output: %w", err)
	}
	return value, nil
}
