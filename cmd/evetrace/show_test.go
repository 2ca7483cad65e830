package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
)

func TestSendFailsWithItsTurn(t *testing.T) {
	server := serve(t, evetest.Options{})
	drawn := evetrace(Context(t), "", "-url", server.URL, "-send", "fail")
	if drawn.code != 1 || !strings.Contains(drawn.stdout, "✗ turn_") || strings.Count(drawn.stderr, "\n") != 1 || !strings.Contains(drawn.stderr, "model failed") {
		t.Errorf("drawn: %+v", drawn)
	}

	printed := evetrace(Context(t), "", "-url", server.URL, "-send", "fail", "-json")
	var state struct{ SessionID string }
	Check(event.JSON(printed.stdout).Decode(&state))
	Equal(t, "with -json", printed.code, 1)
	Equal(t, "only looking at it", evetrace(Context(t), "", "-url", server.URL, "-session", state.SessionID, "-once").code, 0)
	Equal(t, "a later turn", evetrace(Context(t), "", "-url", server.URL, "-session", state.SessionID, "-send", "hi").code, 0)
	Equal(t, "a child that failed", evetrace(Context(t), "", "-url", server.URL, "-send", "delegate fail").code, 0)
	Equal(t, "a turn that waits", evetrace(Context(t), "", "-url", server.URL, "-send", "approval").code, 0)
}

func TestHTMLFromEverySource(t *testing.T) {
	server := serve(t, evetest.Options{})
	rec := Load("subagent-sign-in")
	server.Play(rec.ID, rec.Recording, 0)
	dir := t.TempDir()
	db := filepath.Join(dir, "chats.db")
	archive := filepath.Join(dir, "chat.archive")
	page := filepath.Join(dir, "trace.html")
	for _, args := range [][]string{
		{},
		{"-file", filepath.Join(rec.Dir, "root.ndjson")},
		{"-url", server.URL, "-session", rec.ID, "-db", db, "-archive", archive},
		{"-archive", archive},
		{"-db", db, "-session", rec.ID},
	} {
		if r := evetrace(Context(t), "", append(args, "-html", page)...); r != (result{}) {
			t.Fatalf("%v: %+v", args, r)
		}
		Equal(t, "the page names the agent", strings.Contains(string(Must(os.ReadFile(page))), "scripted-agent"), true)
		Check(os.Remove(page))
	}
	Equal(t, "a failed turn", evetrace(Context(t), "", "-url", server.URL, "-send", "fail", "-html", page).code, 1)
	Must(os.Stat(page))

	for cause, args := range map[string][]string{
		"would replace":      {"-archive", archive, "-html", dir + "/./chat.archive"},
		"needs the -session": {"-db", db, "-html", page},
		"name of a file":     {"-html", "-"},
		"missing":            {"-archive", archive, "-html", filepath.Join(dir, "missing", "trace.html")},
	} {
		if r := evetrace(Context(t), "", args...); r.code == 0 || !strings.Contains(r.stderr, cause) {
			t.Errorf("want %q, got %+v", cause, r)
		}
	}
}
