package view

import (
	"errors"
	"fmt"

	"github.com/evestore/evestore/event"
)

// A ToolCall is a call whose input and output have Go types.
type ToolCall[In, Out any] struct {
	Call  Call
	Input In
	// Output is set once the call has completed.
	Output Out
	// Err says what did not fit its type, as when a model wrote a bad input.
	Err error
}

// CallsOf returns the calls of the tool with the name, in the order they were requested.
func CallsOf[In, Out any](v *View, name string) []ToolCall[In, Out] {
	calls := v.Calls(CallFilter{Name: name})
	typed := make([]ToolCall[In, Out], len(calls))
	for i, call := range calls {
		t := &typed[i]
		t.Call = call
		t.Err = errors.Join(decode("input", call.Input, &t.Input), decode("output", call.Output, &t.Output))
	}
	return typed
}

func decode[T any](what string, value event.JSON, into *T) error {
	if value == "" {
		return nil
	}
	if err := value.Decode(into); err != nil {
		return fmt.Errorf("the call's %s: %w", what, err)
	}
	return nil
}
