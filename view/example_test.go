package view_test

import (
	"fmt"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

func ExampleView_Fold() {
	line := func(n int, data event.Data) event.Event {
		return event.Event{Data: data, Meta: event.Meta{Position: event.Position{Line: n}, EndOfLine: true}}
	}
	before := view.Of(line(0, event.TurnStarted{TurnID: "t"}))
	after := before.Fold(
		line(1, event.CallRequested{
			CallID: "c", Owner: event.Ref{Kind: event.RefTurn, ID: "t"},
			Capability: event.Capability{Kind: event.CallTool, Name: "get_weather"},
		}),
		line(2, event.CallStarted{CallID: "c"}),
	)
	fmt.Println(before.Activity("").Kind)
	fmt.Println(after.Activity("").Kind, after.Activity("").Names)
	// Output:
	// thinking
	// calling [Get weather]
}
