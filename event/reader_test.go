package event_test

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fixture"
)

func read(r event.Reader, input io.Reader) (lines []event.Line, err error) {
	for batch, err := range r.Batches(input) {
		if err != nil {
			return lines, err
		}
		for _, line := range batch {
			line.Events = append([]event.Event(nil), line.Events...)
			lines = append(lines, line)
		}
	}
	return lines, nil
}

func TestKindsOfLine(t *testing.T) {
	for text, want := range map[string]struct {
		kind event.LineKind
		next int
	}{
		``:                                {event.LineSkipped, 5},
		" \t\r":                           {event.LineSkipped, 5},
		`{"$eve":"heartbeat"}`:            {event.LineSkipped, 5},
		`{"$eve":"novel","facts":[]}`:     {event.LineSkipped, 5},
		`{"$eve":"position","next":9}`:    {event.LineSkipped, 9},
		`{"$eve":"position","next":2}`:    {event.LineSkipped, 5},
		`{"$eve":"position","next":9.5}`:  {event.LineSkipped, 5},
		`{"$eve":"position","next":1e99}`: {event.LineSkipped, 5},
		`{"$eve":"stream.lease-ended"}`:   {event.LineLeaseEnded, 5},
		`{"$eve":"stream.ended"}` + "\r":  {event.LineStreamEnded, 5},
		`{"at":"x","facts":[]}`:           {event.LineCommit, 6},
		`{"$eve":1,"progress":{}}`:        {event.LineProgress, 6},
		`{"facts":[]}`:                    {event.LineInvalid, 6},
		`{"at":"x","facts":[]} more`:      {event.LineInvalid, 6},
		`{"at":"x","facts":[`:             {event.LineInvalid, 6},
		`{"type":"message.received"}`:     {event.LineInvalid, 6},
		strings.Repeat("[", 100_000):      {event.LineInvalid, 6},
	} {
		lines := fixture.Must(read(event.Reader{From: event.Checkpoint{Position: 5}}, strings.NewReader(text+"\n")))
		if got := lines[0]; got.Kind != want.kind || got.Next.Position != want.next || got.Kind == event.LineInvalid && got.Err == nil {
			t.Errorf("%.50q: kind %d, next %d, error %v; want %v", text, got.Kind, got.Next.Position, got.Err, want)
		}
	}
}

func TestFragmentIsDropped(t *testing.T) {
	lines, err := read(event.Reader{}, strings.NewReader("{}\n"+`{"at":"x","facts":[]}`))
	if len(lines) != 1 || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("%d lines, error %v", len(lines), err)
	}
}

type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestLineLimit(t *testing.T) {
	input := new(endless)
	_, err := read(event.Reader{}, input)
	if !errors.Is(err, event.ErrLineTooLong) || !strings.Contains(err.Error(), "16777216") || input.read > event.DefaultMaxLine+2 {
		t.Errorf("after %d bytes: %v", input.read, err)
	}
	for _, limit := range []int{10, 5000, 300_000} {
		fits := strings.Repeat("x", limit)
		lines, err := read(event.Reader{MaxLine: limit}, strings.NewReader(fits+"\r\n"+fits+"\n"+fits+"x\n"))
		if len(lines) != 2 || lines[1].Text() != fits || !errors.Is(err, event.ErrLineTooLong) {
			t.Errorf("limit %d: %d lines, error %v", limit, len(lines), err)
		}
	}
}

func delta(id, quoted string) string {
	return `{"progress":{"data":{"delta":` + quoted + `,"partId":"` + id + `"},"type":"content.delta"}}`
}

func TestSplitCharacterIsJoined(t *testing.T) {
	stream := []string{delta("p", `"a\ud83d"`), delta("q", `"\ud83e"`), delta("p", `""`), delta("p", `"\ude00b\\ud83d"`), delta("q", `"\udd14"`)}
	want := []string{"a", "", "", `😀b\ud83d`, "🤔"}
	var at event.Checkpoint // a new connection for every line
	for i, text := range stream {
		line := fixture.Must(read(event.Reader{From: at}, strings.NewReader(text+"\n")))[0]
		if got := line.Events[0].Data.(event.ContentDelta).Delta; got != want[i] {
			t.Errorf("delta %d = %q, want %q", i, got, want[i])
		}
		at = line.Next
	}
}

// readAlone reads a line after one that leaves no delta or scope to recognise.
func readAlone(at event.Checkpoint, text string) event.Line {
	at.Position--
	return fixture.Must(read(event.Reader{From: at, MaxLine: len(text) + 99}, strings.NewReader(`{"progress":{"type":"x","scope":null}}`+"\n"+text+"\r\n")))[1]
}

// FuzzReader checks the fast paths against the general one. An event whose "type"
// comes first has nothing to guess. What is JSON at all, jsontext decides.
func FuzzReader(f *testing.F) {
	for _, name := range []string{"slow-reasoning", "streamed-input", "imported-history", "subagent-question"} {
		lines := fixture.Load(name).Root
		for i := 0; i+3 < len(lines); i += 2 {
			f.Add(fixture.Text(lines[i : i+3]))
		}
	}
	for _, quoted := range []string{`"b"`, `"\n\u00e9"`, `"x","delta":"y"`, `"x","kind":"text"`, `null`, `"`, "\"\xff\"", "\"\t\"", `"\ude00"`, `"a" `} {
		f.Add(fixture.Text([]string{delta("p", `"a"`), delta("p", quoted), delta("p", `"c\ud83d"`), delta("p", quoted), delta("p", `"d"`)}))
	}
	f.Add(`{"at":"","facts":[{"data":{"runId":"r","x":{"type":"call.started"}},"type":"model.started"},{"data":{"callId":"c"},"type":"call.started"}]}` + "\n")
	f.Fuzz(func(t *testing.T, text string) {
		together, _ := read(event.Reader{}, strings.NewReader(text))
		if bytewise, _ := read(event.Reader{}, iotest.OneByteReader(strings.NewReader(text))); len(bytewise) != len(together) {
			t.Fatalf("%d lines, and %d byte by byte", len(together), len(bytewise))
		}
		var at event.Checkpoint
		for i, line := range together {
			want := readAlone(at, line.Text())
			if errors.Is(line.Err, event.ErrNotUTF8) { // its text has been mended
				want.Err = line.Err
			}
			if at = want.Next; line.Kind != want.Kind || line.Text() != want.Text() || (line.Err == nil) != (want.Err == nil) || !reflect.DeepEqual(line.Events, want.Events) {
				t.Fatalf("line %d = %+v, but alone %+v", i, line, want)
			}
			valid := jsontext.Value(line.Text()).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
			if refused := line.Err != nil && strings.HasPrefix(line.Err.Error(), "not JSON"); refused == valid && strings.TrimSpace(line.Text()) != "" && len(line.Text()) < 10_000 {
				t.Fatalf("jsontext says valid = %v of %+v", valid, line)
			}
			for _, e := range line.Events {
				checkAgainstTypeFirst(t, e)
			}
		}
	})
}

func checkAgainstTypeFirst(t *testing.T, e event.Event) {
	t.Helper()
	if _, unknown := e.Data.(event.Unknown); unknown || e.IsProgress() {
		return
	}
	again := fixture.Events([]string{`{"at":"","facts":[{"type":"` + e.Type() + `","data":` + string(e.Raw) + `}]}`})
	if len(again) != 1 || !reflect.DeepEqual(again[0].Data, e.Data) {
		t.Fatalf("%+v, but with its type first %+v", e, again)
	}
}
