package event_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fixture"
)

func recordedLines() (lines []string) {
	for _, rec := range fixture.Recordings() {
		lines = append(lines, rec.Root...)
	}
	return lines
}

func TestRecordedEventsAreTypedAndRoundTrip(t *testing.T) {
	types := map[string]bool{}
	for _, line := range fixture.Decode(recordedLines()) {
		var stored struct {
			Facts    []fixture.Object
			Progress fixture.Object
		}
		fixture.Check(json.Unmarshal([]byte(line.Text()), &stored))
		if stored.Progress != nil {
			stored.Facts = append(stored.Facts, stored.Progress)
		}
		if line.Err != nil || len(line.Events) != len(stored.Facts) {
			t.Fatalf("%d events, error %v, from %s", len(line.Events), line.Err, line.Text())
		}
		for i, e := range line.Events {
			if _, unknown := e.Data.(event.Unknown); !unknown {
				types[e.Type()] = true
			}
			want := stored.Facts[i]
			want["meta"] = fixture.Object{
				"at": e.Meta.At, "endOfLine": i == len(stored.Facts)-1,
				"position": fixture.Object{"line": line.Next.Position - 1, "index": i},
			}
			fixture.SameJSON(t, "marshaled", e, want)

			var back event.Event
			fixture.Check(json.Unmarshal(fixture.Must(json.Marshal(e)), &back))
			fixture.SameJSON(t, "unmarshaled", back, want)

			// The typed fields alone hold all but one field that eve does not document.
			fixture.Visit(want, func(o fixture.Object) { delete(o, "decision") })
			back.Raw = ""
			fixture.SameJSON(t, "typed", back, want)
		}
	}
	if len(types) != 31 {
		t.Errorf("%d types were decoded, want 31", len(types))
	}
}

func TestChangedDataWinsOverRaw(t *testing.T) {
	e := fixture.Events(fixture.Load("plain").Root)[3]
	e.Data.(event.DeliveryConsumed).Parts[0].Text = "redacted"
	if text := string(fixture.Must(json.Marshal(e))); strings.Contains(text, "hello") || !strings.Contains(text, "redacted") {
		t.Errorf("marshaled %s", text)
	}
}

func TestUnknownThingsAreKept(t *testing.T) {
	line := fixture.Decode([]string{`{"at":"2026-01-01T00:00:00.120Z","new":1,"facts":[7,` +
		`{"type":"call.settled","data":{"callId":"c","outcome":"novel","new":[],"output":{"b":1.0, "a":"\ud83d"},"reason":5,"cause":{"novelId":"n"}}},` +
		`{"data":{"x":1},"type":"data.emitted"}]}`})[0]
	want := event.CallSettled{CallID: "c", Outcome: "novel", Output: `{"b":1.0, "a":"\ud83d"}`, Cause: event.Ref{Kind: "novelId", ID: "n"}}
	first, last := line.Events[0], line.Events[1]
	if first.Data != want || first.Meta.Position.Index != 1 || first.Meta.EndOfLine {
		t.Errorf("first event = %+v", first)
	}
	if last.Type() != "data.emitted" || last.Raw != `{"x":1}` || !last.Meta.EndOfLine || last.Meta.At.Time().Nanosecond() != int(120*time.Millisecond) {
		t.Errorf("last event = %+v", last)
	}
	if line.Err == nil {
		t.Error("the fact that is a number was not reported")
	}
}

func TestEndsTurn(t *testing.T) {
	for _, c := range []struct {
		data event.Data
		want bool
	}{
		{event.TurnSettled{}, true},
		{event.SessionEnded{}, true},
		{event.TurnPaused{Awaiting: []event.Ref{{Kind: event.RefInteraction, ID: "i"}}}, true},
		{event.TurnPaused{Awaiting: []event.Ref{{Kind: event.RefTask, ID: "k"}}}, false},
		{event.DeliverySettled{}, false},
	} {
		if got := (event.Event{Data: c.data}).EndsTurn(); got != c.want {
			t.Errorf("%#v: EndsTurn = %v", c.data, got)
		}
	}
}
