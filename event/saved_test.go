package event_test

import (
	"encoding/json"
	"testing"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fixture"
)

func TestBytesThatAreNotUTF8AreReplaced(t *testing.T) {
	// A browser replaces a character that is cut short once, and each stray byte.
	const broken, mended = "a\xf0\x9f\x98b\xff\xff", "a\ufffdb\ufffd\ufffd"
	record := func(text string) string { return `{"type":"call.settled","data":{"output":"` + text + `"}}` }
	line := fixture.Decode([]string{`{"at":"","facts":[` + record(broken) + `]}`})[0]
	fixture.Is(t, line.Err, event.ErrNotUTF8)
	fixture.Equal(t, "a line", line.Events[0].Data.(event.CallSettled).Output, `"`+mended+`"`)

	var saved event.Event
	fixture.Check(json.Unmarshal([]byte(record(broken)), &saved))
	fixture.Equal(t, "a saved event", saved.Raw, line.Events[0].Raw)
	fixture.Equal(t, "a program's value", string(fixture.Must(json.Marshal(event.JSON(`"`+broken+`"`)))), `"`+mended+`"`)
}

func TestSavedEventIsNotOfVersion26(t *testing.T) {
	for text, want := range map[string]error{
		`{"type":"turn.started","data":{},"meta":{"position":{"line":0,"index":0}}}`: event.ErrSavedEvent,
		`{"type":"turn.started","data":{},"meta":{"id":"1"}}`:                        event.ErrOldFormat,
	} {
		fixture.Is(t, fixture.Decode([]string{text})[0].Err, want)
	}
}
