package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/store"
)

func wantRestored(t *testing.T, dir string, want ...string) *launched {
	t.Helper()
	app := launch(t, dir)
	if got, warning := texts(app.store.Snapshot()), app.Welcome().Warning; !slices.Equal(got, want) || warning != "" {
		t.Fatalf("restored %q with the warning %q, want %q", got, warning, want)
	}
	return app
}

func TestRestoredChatGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		first := launch(t, dir)
		reply := first.exchange("nest say deep")
		must(t, first.quit())

		second := wantRestored(t, dir, "nest say deep", reply)
		second.exchange("say more")
		var replies []string
		for _, child := range second.store.Snapshot().Walk() {
			if o := child.Observation; o.CaughtUp && o.Reason == "" {
				replies = append(replies, o.Conversation.Messages().Last().Text())
			}
		}
		if want := []string{"Results: Results: deep", "Results: deep", "deep"}; !slices.Equal(replies, want) {
			t.Errorf("the children said %q, want %q", replies, want)
		}
		must(t, second.quit())
		wantRestored(t, dir, "nest say deep", reply, "say more", "more")
	})
}

func TestFinishedTurnIsSavedBeforeExit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		launch(t, dir).exchange("say kept")
		wantRestored(t, dir, "say kept", "kept")
	})
}

func TestDemoTurnOpenAtExitIsCancelled(t *testing.T) {
	for message, reach := range map[string]func(*launched){
		"stall":         func(l *launched) { l.waitForText("Wait for it") },
		"approval":      func(l *launched) { l.prompt() },
		"nest question": func(l *launched) { l.prompt() },
	} {
		t.Run(message, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := t.TempDir()
				first := launch(t, dir)
				must(t, first.Send(message))
				reach(first)
				want := texts(first.store.Snapshot())
				must(t, first.quit())

				second := wantRestored(t, dir, want...)
				snap := second.settle()
				if _, asked := snap.View().NextPrompt(); asked || lastOutcome(snap) != event.Cancelled || !slices.Equal(texts(snap), want) {
					t.Errorf("the turn is %q with %q; still asking: %v", lastOutcome(snap), texts(snap), asked)
				}
				if got := second.exchange("say next"); got != "next" {
					t.Errorf("the next reply is %q", got)
				}
			})
		})
	}
}

func TestNewChatReplacesTheSavedOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		app := launch(t, dir)
		app.exchange("say old")
		must(t, app.NewChat())
		wantRestored(t, dir)
		app.exchange("say new")
		wantRestored(t, dir, "say new", "new")
	})
}

func TestLastWindowToSaveWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		left, right := launch(t, dir), launch(t, dir)
		left.exchange("say left")
		right.exchange("say right")
		wantRestored(t, dir, "say right", "right")
	})
}

func TestAgentsHaveSeparateChats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		other, err := demoAgent(0)
		must(t, err)
		other.address = "https://other.example.com"
		launchWith(t, other, dir).exchange("hello")
		wantRestored(t, dir)
	})
}

func TestDamagedArchiveIsReportedAndKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		path := string(archiveFor(dir, "demo"))
		must(t, os.WriteFile(path, []byte("no archive"), 0o600))

		app := launch(t, dir)
		if warning := app.Welcome().Warning; !strings.Contains(warning, store.ErrArchiveDamaged.Error()) {
			t.Errorf("the warning is %q", warning)
		}
		if kept, err := os.ReadFile(path + ".unreadable"); string(kept) != "no archive" {
			t.Errorf("kept %q, %v", kept, err)
		}
		app.exchange("say fine")
		wantRestored(t, dir, "say fine", "fine")
	})
}

func TestFailedSaveIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "chats")
		app := launch(t, dir)
		must(t, os.WriteFile(dir, nil, 0o600))
		app.exchange("hello")
		if _, warnings := app.desktop.seen(); len(warnings) != 1 || !strings.Contains(warnings[0], "could not be saved") {
			t.Errorf("the warnings are %q", warnings)
		}
		if app.quit() == nil {
			t.Error("the save on exit reported nothing")
		}
	})
}
