package event_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/evestore/evestore/event"
)

func ExampleReader_Batches() {
	stream := strings.NewReader(`{"$eve":"heartbeat"}
{"progress":{"type":"content.delta","data":{"partId":"p","kind":"text","delta":"Hello"}}}
{"at":"2026-01-01T00:00:00.000Z","facts":[{"type":"turn.settled","data":{"turnId":"t","outcome":"completed"}}]}
`)
	for lines, err := range (event.Reader{}).Batches(stream) {
		if err != nil {
			log.Fatal(err)
		}
		for _, line := range lines {
			for _, e := range line.Events {
				switch data := e.Data.(type) {
				case event.ContentDelta:
					fmt.Println(e.Meta.Position.Line, data.Delta)
				case event.TurnSettled:
					fmt.Println(e.Meta.Position.Line, data.Outcome, e.EndsTurn())
				}
			}
		}
	}
	// Output:
	// 0 Hello
	// 1 completed true
}
