package event_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

func TestOptionalKeepsAbsenceThroughJSON(t *testing.T) {
	for text, want := range map[string]event.Optional[int]{"null": {}, "0": event.Some(0), "7": event.Some(7)} {
		Equal(t, "the JSON", string(Must(json.Marshal(want))), text)
		got := event.Some(99)
		Check(json.Unmarshal([]byte(text), &got))
		Equal(t, text, got, want)
	}
	var ref event.Optional[event.Ref]
	Check(json.Unmarshal([]byte("null"), &ref))
	Equal(t, "a reference to nothing", ref, event.Some(event.Ref{}))
}

func TestEnumsHaveNames(t *testing.T) {
	names := fmt.Sprintln(event.LineStreamEnded, reducer.Removed, store.Reconnecting, evetest.Compress)
	Equal(t, "known", names, "stream ended removed reconnecting compress\n")
	names = fmt.Sprintln(event.LineKind(-1), reducer.ChangeKind(0), store.ConnectionState(9))
	Equal(t, "unknown", names, "event.LineKind(-1) reducer.ChangeKind(0) store.ConnectionState(9)\n")
}
