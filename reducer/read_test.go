package reducer_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/evestore/evestore/event"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
)

func readText(text string) (*reducer.File, error) { return reducer.Read(strings.NewReader(text)) }

func indented(lines []string) string {
	var out bytes.Buffer
	for _, line := range lines {
		Check(json.Indent(&out, []byte(line+"\n"), "", "  "))
	}
	return out.String()
}

func oneToALine[T any](values []T) (lines []string) {
	for _, value := range values {
		lines = append(lines, string(Must(json.Marshal(value))))
	}
	return lines
}

func inUTF16(order unicode.Endianness, text string) string {
	return Must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n")))
}

// Both files are of one session: eve's client saved the first, and the second is its stream.
func TestReadWhatEveSaved(t *testing.T) {
	object := string(Must(os.ReadFile("testdata/snapshot.json")))
	stream := string(Must(os.ReadFile("testdata/snapshot.ndjson")))
	var snapshot struct {
		Events  []json.RawMessage
		Session struct{ SessionID string }
	}
	Check(json.Unmarshal([]byte(object), &snapshot))
	events := oneToALine(snapshot.Events)
	array := "[" + strings.Join(events, ",") + "]"
	lines := strings.Split(strings.TrimSpace(stream), "\n")

	for name, text := range map[string]string{
		"object":          object,
		"object, twice":   object + object,
		"indented object": indented([]string{object}),
		"array":           array,
		"indented array":  indented([]string{array}),
		"events":          Text(events),
		"events, twice":   Text(events) + Text(events),
		"indented events": indented(events),
		"stream":          stream,
		"indented stream": indented(lines),
	} {
		for encoding, encoded := range map[string]string{
			"UTF-8":    text,
			"BOM":      "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
			"UTF-16LE": inUTF16(unicode.LittleEndian, text),
			"UTF-16BE": inUTF16(unicode.BigEndian, text),
		} {
			t.Run(name+"/"+encoding, func(t *testing.T) {
				file := Must(reducer.Read(iotest.HalfReader(strings.NewReader(encoded))))
				SameJSON(t, "state", Describe(file.Conversation), Describe(Fold(lines)))
				Equal(t, "warnings", len(file.Warnings), 0)
				Equal(t, "names the session", file.SessionID == snapshot.Session.SessionID, strings.Contains(name, "object"))
			})
		}
	}
}

func TestReadRecordings(t *testing.T) {
	for _, rec := range Recordings() {
		want := Describe(Fold(rec.Root))
		SameJSON(t, rec.Name+" indented", Describe(Must(readText(indented(rec.Root))).Conversation), want)
		SameJSON(t, rec.Name+" as events", Describe(Must(readText(Text(oneToALine(Events(rec.Root))))).Conversation), want)
	}
	long := Turns(300).Lines // of many batches
	SameJSON(t, "a long one", Must(readText(Text(long))).Conversation, Fold(long))
}

func TestReadWarns(t *testing.T) {
	lines := Load("tool-call").Root
	clean, events := Text(lines), oneToALine(Events(lines))
	for name, c := range map[string]struct {
		text, warning string
		position      int
	}{
		"a title":           {"My chat\n\n" + clean, "line 1: it is not a JSON object or array: `My chat`", 15},
		"a torn line":       {Text(lines[:4]) + lines[4][:50] + "\n" + Text(lines[5:]), "line 5: ", 14},
		"a torn record":     {indented(lines[:13]) + indented(lines[13:])[:90], "cut short", 13},
		"other JSON":        {Text(lines[:4]) + `{"type":"module"}` + "\n" + Text(lines[5:]), "line 5: it is neither", 14},
		"Latin-1":           {strings.ReplaceAll(clean, "Oslo", "Z\xfcrich"), "line 5: bytes that are not UTF-8", 14},
		"Latin-1 events":    {strings.ReplaceAll(Text(events), "Oslo", "Z\xfcrich"), "not UTF-8", 14},
		"Latin-1 array":     {strings.ReplaceAll("["+strings.Join(events, ",")+"]", "Oslo", "Z\xfcrich"), "not UTF-8", 14},
		"an unfinished one": {Text(events[:len(events)-1]), "line 13 lacks its last event", 13},
		"a later turn":      {Text(lines[1:]), "without its beginning", 13},
	} {
		t.Run(name, func(t *testing.T) {
			file := Must(readText(c.text))
			if len(file.Warnings) == 0 || !strings.Contains(file.Warnings[0].Error(), c.warning) {
				t.Errorf("warnings = %q, want %q", file.Warnings, c.warning)
			}
			Equal(t, "position", file.Conversation.View().Position(), c.position)
			Equal(t, "our JSON is UTF-8", utf8.Valid(Must(json.Marshal(Describe(file.Conversation)))), true)
		})
	}
	many := Must(readText(clean + strings.Repeat("{}\n", 50))).Warnings
	Equal(t, "the last of many", many[len(many)-1].Error(), "30 more records have flaws")
}

func TestReadRefuses(t *testing.T) {
	lines := Load("tool-call").Root
	clean, events := Text(lines), oneToALine(Events(lines))
	for cause, text := range map[string]string{
		"it is empty":                             " \n[]",
		"line 15: the stream was saved twice":     clean + clean,
		"line 15: " + reducer.ErrRepeated.Error(): clean + Text(Load("plain").Root),
		"line 8 is the same":                      Text(lines[:9]) + Text(lines[7:]),
		"two events differ at line 0":             Text(events) + Text(oneToALine(Events(Load("plain").Root))),
		`its first event is "call.requested"`:     Text(lines[4:]),
		"saved line 1: the stream was saved with": Text(events[2:]),
		"both a stream's lines and saved events":  clean + Text(events),
		"line 3: the file holds both":             Text(events[:2]) + clean,
		"version 26":                              `[{"type":"message.received","meta":{"id":"1"}}]`,
		"`<!doctype html>`":                       "<!doctype html>",
		"`{\"type\":\"module\"}`":                 "{\n  \"type\": \"module\"\n}",
		"cut short: `[{":                          "[" + events[0],
		"breaks on line 3, at `NaN}]`":            "\n[{\n\"a\": NaN}]",
		"wrong kind of value":                     `{"type":"session.started","data":{},"meta":{"position":{"line":"0"}}}`,
		"it is not UTF-8":                         "\x1f\x8b\x08\x00",
		"nor UTF-16 with a byte order mark":       inUTF16(unicode.LittleEndian, clean)[2:],
		"evetrace -db":                            "SQLite format 3\x00\x10",
		"evetrace -archive":                       string(Must(os.ReadFile("../store/testdata/version1.archive"))),
		"limit of 1000 damaged records":           clean + strings.Repeat("{oops\n", 2000),
	} {
		if _, err := readText(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	failure := errors.New("the disk failed")
	for _, before := range []string{"", clean, clean + "{", clean + "oops"} {
		_, err := reducer.Read(io.MultiReader(strings.NewReader(before), iotest.ErrReader(failure)))
		Is(t, err, failure)
	}
}

func TestReplayTakesOneWholeSession(t *testing.T) {
	lines := Load("multi-turn").Root
	events := Events(lines)
	for name, c := range map[string]struct {
		events []event.Event
		want   error
	}{
		"read twice":     {Events(slices.Concat(lines, lines)), reducer.ErrRepeated},
		"two sessions":   {slices.Concat(events, Events(Load("plain").Root)), reducer.ErrRepeated},
		"a suffix":       {events[2:], reducer.ErrNoBeginning},
		"a suffix, anew": {Events(lines[3:]), reducer.ErrNoBeginning},
	} {
		conversation, err := reducer.Of(c.events...)
		Is(t, err, c.want)
		Equal(t, name+": position", conversation.View().Position(), 0)
	}
	var r reducer.Reducer
	Check(r.Replay(Events(lines[:5])))
	Check(r.Replay(events))
	SameJSON(t, "a prefix, then all", r.Conversation(), Fold(lines))
}

func BenchmarkRead(b *testing.B) {
	lines := Turns(2000).Lines
	for name, text := range map[string]string{
		"stream":   Text(lines),
		"indented": indented(lines),
		"events":   string(Must(json.Marshal(Events(lines)))),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Must(readText(text))
			}
		})
	}
}
