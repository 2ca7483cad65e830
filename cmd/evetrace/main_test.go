package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
)

type result struct {
	code           int
	stdout, stderr string
}

func evetrace(ctx context.Context, stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	code := run(ctx, args, strings.NewReader(stdin), &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

func (r result) json(t *testing.T) (o Object) {
	t.Helper()
	Equal(t, "exit code", r.code, 0)
	Equal(t, "standard error", r.stderr, "")
	Check(event.JSON(r.stdout).Decode(&o))
	return o
}

func serve(t *testing.T, opts evetest.Options) *evetest.Server {
	t.Helper()
	server := evetest.NewServer(&opts)
	t.Cleanup(server.Close)
	return server
}

func TestRecordings(t *testing.T) {
	server := serve(t, evetest.Options{})
	for _, rec := range Recordings() {
		want := rec.Expected("expected.json")
		SameJSON(t, rec.Name+" from a file", evetrace(Context(t), "", "-json", "-file", filepath.Join(rec.Dir, "root.ndjson")).json(t), want)
		if server.Play(rec.ID, rec.Recording, 0); len(rec.Children) > 0 {
			want["agents"] = rec.Expected("expected-tree.json")["agents"]
		}
		want["sessionId"] = rec.ID
		SameJSON(t, rec.Name+" from a server", evetrace(Context(t), "", "-json", "-once", "-url", server.URL, "-session", rec.ID).json(t), want)
	}
}

func TestDemoAdvances(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		r := evetrace(t.Context(), "")
		if took := time.Since(start); r.code != 0 || took < 4*time.Second || took > 6*time.Second ||
			!strings.Contains(r.stdout, "[intern] ● turn_0  running") || !strings.Contains(r.stdout, "└ ✓ intern") || strings.Contains(r.stdout, "\x1b") {
			t.Errorf("after %v: %+v", took, r)
		}
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	rec := Load("tool-call")
	clean, utf16le := Text(rec.Root), []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		utf16le = append(utf16le, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"curl":             strings.ReplaceAll("\n"+clean, "\n", "\n"+`{"$eve":"heartbeat"}`+"\n") + `{"$eve":"stream.lease-ended"}` + "\n",
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"no final newline": strings.TrimSpace(clean),
		"blank lines":      strings.ReplaceAll(clean, "\n", "\n \n"),
		"UTF-16":           string(utf16le),
	} {
		SameJSON(t, name, evetrace(Context(t), text, "-json", "-file", "-").json(t), rec.Expected("expected.json"))
	}
	for text, position := range map[string]string{
		clean[:len(clean)-9]: `"position":13,`, "oops\n" + clean: `"position":15,`, strings.Replace(clean, `"completed"`, `"Completed"`, 1): `"position":14,`,
	} {
		if r := evetrace(Context(t), text, "-json", "-file", "-"); r.code != 0 || !strings.Contains(r.stdout, position) || !strings.Contains(r.stderr, "not understood") {
			t.Errorf("want %s and a warning: %+v", position, r)
		}
	}
}

func TestFailuresTakeOneLine(t *testing.T) {
	t.Setenv("EVE_TOKEN", "wrong-token")
	open, locked, gone := serve(t, evetest.Options{}), serve(t, evetest.Options{Authorize: func(*http.Request) (string, bool) { return "", false }}), serve(t, evetest.Options{})
	gone.Close()
	for _, c := range []struct {
		cause, stdin string
		args         []string
	}{
		{"not an eve stream: it is empty", "\n", []string{"-file", "-"}},
		{"not an eve stream: line 1", "a,b\n1,2\n", []string{"-file", "-"}},
		{"not an eve stream: line 1", `{"name":"x"}`, []string{"-file", "-"}},
		{"version 26", `{"type":"message.received"}`, []string{"-file", "-"}},
		{"limit of 16777216", strings.Repeat("x", 17<<20), []string{"-file", "-"}},
		{"-archive", "", []string{"-file", "../../store/testdata/version1.archive"}},
		{"missing.ndjson", "", []string{"-file", "missing.ndjson"}},
		{"damaged archive", "", []string{"-archive", "main.go"}},
		{"-bogus", "", []string{"-bogus"}},
		{"need -url", "", []string{"-send", "hi"}},
		{"needs -session", "", []string{"-url", open.URL}},
		{"empty", "", []string{"-url", open.URL, "-send", ""}},
		{"404", "", []string{"-url", open.URL, "-session", "nobody"}},
		{"401", "", []string{"-url", locked.URL, "-session", "s"}},
		{"refused", "", []string{"-url", gone.URL, "-session", "s", "-once"}},
	} {
		r := evetrace(Context(t), c.stdin, c.args...)
		if r.code == 0 || r.stdout != "" || strings.Count(r.stderr, "\n") != 1 || !strings.Contains(r.stderr, c.cause) || strings.Contains(r.stderr, "wrong-token") {
			t.Errorf("%v: want %q, got %+v", c.args, c.cause, r)
		}
	}
}

func TestSendAndArchive(t *testing.T) {
	t.Setenv("EVE_TOKEN", "token")
	server := serve(t, evetest.Options{Authorize: func(r *http.Request) (string, bool) { return "", r.Header.Get("Authorization") == "Bearer token" }})
	archive := filepath.Join(t.TempDir(), "chat")
	first := evetrace(Context(t), "", "-url", server.URL, "-archive", archive, "-send", "nest say deep down")
	second := evetrace(Context(t), "", "-url", server.URL, "-archive", archive, "-send", "say again", "-json").json(t)
	server.Close()
	saved := Must(os.ReadFile(archive))
	offline := evetrace(Context(t), "", "-archive", archive, "-json").json(t)
	Equal(t, "sessions drawn", strings.Count(first.stdout, "✓ worker"), 3)
	SameJSON(t, "offline: offline", offline["messages"], second["messages"])
	SameJSON(t, "offline: value", len(offline["messages"].([]any)), 4)
	SameJSON(t, "offline: value", len(offline["agents"].(Object)), 1)
	Equal(t, "a failed read: code", evetrace(Context(t), "", "-url", server.URL, "-archive", archive).code, 1)
	Equal(t, "a failed read: the archive", Must(os.ReadFile(archive)), saved)
}

func TestDatabase(t *testing.T) {
	server := serve(t, evetest.Options{})
	dir := t.TempDir()
	db, copied, archive := filepath.Join(dir, "chats.db"), filepath.Join(dir, "copy.db"), filepath.Join(dir, "chat.archive")
	run := func(args ...string) result { return evetrace(Context(t), "", args...) }
	Equal(t, "a missing file", run("-db", db).code, 1)
	Equal(t, "files", len(Must(os.ReadDir(dir))), 0)

	sent := run("-db", db, "-url", server.URL, "-send", "nest say \x1b[2Jhello", "-json").json(t)
	id := run("-db", db, "-json").json(t)["chats"].([]any)[0].(Object)["id"].(string)
	list := run("-db", db).stdout
	if !strings.Contains(list, id) || !strings.Contains(list, "nest say") || strings.Contains(list, "\x1b") {
		t.Errorf("the list: %q", list)
	}
	Equal(t, "another owner's list", run("-db", db, "-owner", "bob", "-json").stdout, `{"chats":[]}`+"\n")
	tree := run("-db", db, "-url", server.URL, "-session", id, "-once").stdout
	server.Session(id).Expire()
	gone := run("-db", db, "-url", server.URL, "-session", id, "-once")
	Equal(t, "once it is gone", strings.Count(gone.stdout, "✓ "), strings.Count(tree, "✓ "))
	Equal(t, "a warning", strings.Contains(gone.stderr, "no longer has the session"), true)
	server.Close()

	for _, args := range [][]string{
		{"-db", db, "-session", id, "-once"},
		{"-db", db, "-session", id, "-archive", archive}, // out
		{"-db", copied, "-archive", archive},             // and in
		{"-db", copied, "-session", id},
	} {
		SameJSON(t, fmt.Sprint(args), run(append(args, "-json")...).json(t)["messages"], sent["messages"])
		Equal(t, fmt.Sprint(args)+": levels", strings.Count(run(args...).stdout, "✓ "), strings.Count(tree, "✓ "))
	}
	rec := Load("tool-call")
	run("-db", db, "-session", "saved", "-file", filepath.Join(rec.Dir, "root.ndjson"), "-json").json(t)
	want := rec.Expected("expected.json")
	want["sessionId"] = "saved"
	SameJSON(t, "a file", run("-db", db, "-session", "saved", "-json").json(t), want)
	for cause, args := range map[string][]string{"no such chat": {"-db", db, "-session", "other"}, "damaged database": {"-db", archive}} {
		if r := run(args...); r.code != 1 || !strings.Contains(r.stderr, cause) {
			t.Errorf("want %q, got %+v", cause, r)
		}
	}
}

func TestFollowsUntilTheEndOrAnInterrupt(t *testing.T) {
	for _, interrupted := range []bool{false, true} {
		ctx, interrupt := context.WithCancel(Context(t))
		var root *evetest.Session
		server := serve(t, evetest.Options{Fault: func(r *http.Request, _ string) evetest.Fault {
			if live := !r.URL.Query().Has("follow"); live && interrupted {
				interrupt()
			} else if live {
				root.Commit(event.SessionEnded{Outcome: event.Completed})
			}
			return evetest.Fault{}
		}})
		root = server.Play("root", Load("plain").Recording, 0)
		got := evetrace(ctx, "", "-url", server.URL, "-session", "root", "-json").json(t)
		SameJSON(t, "ended", got["session"].(Object)["status"] == "ended", !interrupted)
		interrupt()
	}
}

func TestArchiveOfBytesThatAreNotUTF8GetsAWarning(t *testing.T) {
	lines := strings.ReplaceAll(Text(Load("plain").Root), "You said", "Z\xfcrich")
	body := `{"$eve":"archive","version":1,"sessionId":"root"}` + "\n" +
		fmt.Sprintf(`{"$eve":"archive.session","path":[],"position":%d}`, strings.Count(lines, "\n")) + "\n" + lines
	sum := crc32.Checksum([]byte(body), crc32.MakeTable(crc32.Castagnoli))
	path := filepath.Join(t.TempDir(), "chat.archive")
	Check(os.WriteFile(path, fmt.Appendf([]byte(body), `{"$eve":"archive.end","crc32c":"%08x"}`+"\n", sum), 0o600))
	r := evetrace(Context(t), "", "-json", "-archive", path)
	Equal(t, "a warning", strings.Contains(r.stderr, "not UTF-8"), true)
	Equal(t, "the JSON is valid", r.code == 0 && utf8.ValidString(r.stdout), true)
}
