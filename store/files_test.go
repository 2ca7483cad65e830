package store_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"golang.org/x/text/encoding/unicode"

	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/internal/archive"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

func restoreText(text string, opts *store.Options) (*store.Store, error) {
	return store.Restore(nil, strings.NewReader(text), opts)
}

func archiveOfLines(lines []string) string {
	var out strings.Builder
	root := archive.Session{Path: []string{}, Position: len(lines), Text: []byte(Text(lines))}
	Check(archive.Archive{SessionID: "root", Sessions: []archive.Session{root}}.Write(&out))
	return out.String()
}

func weatherIn(city string) []string {
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(Text(Load("tool-call").Root), "Oslo", city)), "\n")
}

func TestArchiveThatPowerShellSaved(t *testing.T) {
	lines := weatherIn("Zürich 😀")
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text := Must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(archiveOfLines(lines), "\n", "\r\n")))
		snap := Must(restoreText(text, nil)).Snapshot()
		SameJSON(t, "messages", snap.Messages(), Fold(lines).Messages())

		path := t.TempDir() + "/chat"
		Check(os.WriteFile(path, []byte(text), 0o600))
		Check(snap.SaveArchive(path))
		Equal(t, "saved over it", string(Must(os.ReadFile(path))[:8]), `{"$eve":`)
	}
}

func TestRestoreSaysWhatAFileIs(t *testing.T) {
	lines := weatherIn("Zürich")
	var indented bytes.Buffer
	first, _, _ := strings.Cut(archiveOfLines(lines), "\n")
	Check(json.Indent(&indented, []byte(first), "", "  "))
	for _, c := range []struct{ cause, text string }{
		{"it is empty", "\n"},
		{"evetrace -file", Text(lines)},
		{"evetrace -file", `{"$eve":"heartbeat"}`},
		{"evetrace -file", string(Must(json.Marshal(Events(lines))))},
		{"evetrace -file", string(Must(os.ReadFile("../reducer/testdata/snapshot.json")))},
		{"evetrace -db", "SQLite format 3\x00"},
		{"indented", indented.String()},
		{"`a,b`", "a,b\n"},
		{"follows its end: `PS C:", archiveOfLines(lines) + `PS C:\>`},
		{"it is not UTF-8", "\x1f\x8b\x08"},
		{"it is not UTF-8", strings.ReplaceAll(archiveOfLines(lines), "ü", "\xfc")},
	} {
		_, err := restoreText(c.text, nil)
		Is(t, err, store.ErrArchiveDamaged)
		if !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %q", err, c.cause)
		}
	}
}

func TestArchiveOfBytesThatAreNotUTF8(t *testing.T) {
	var log strings.Builder
	s := Must(restoreText(archiveOfLines(weatherIn("Z\xfcrich")), &store.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}))
	Equal(t, "a warning", strings.Contains(log.String(), "not UTF-8"), true)
	Equal(t, "messages", Must(s.Snapshot().Conversation().MarshalJSON()), Must(Fold(weatherIn("Z\ufffdrich")).MarshalJSON()))
}

func TestEventsWithoutTheirBeginningAreReadAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rec := Load("multi-turn")
		server, c := Serve(t, evetest.Options{})
		server.Play("root", rec.Recording, 0)
		opts := store.Options{SessionID: "root", Events: Events(rec.Root)[6:]}
		Is(t, store.New(nil, &opts).Snapshot().Err(), reducer.ErrNoBeginning)

		s := Observe(t, c, opts)
		synctest.Wait()
		SameJSON(t, "messages", s.Snapshot().Messages(), Fold(rec.Root).Messages())
	})
}
