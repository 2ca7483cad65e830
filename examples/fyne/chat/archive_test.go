package chat

import (
	"os"
	"strings"
	"testing"
)

// waitUntilSaved waits for the file, as it stands, to end with a reply.
func (u *user) waitUntilSaved(reply string) {
	u.t.Helper()
	u.waitFor("an archive with "+reply, func() bool {
		saved, err := u.session.archive.read(nil, nil)
		return err == nil && saved.Snapshot().Messages().Last().Text() == reply
	})
}

func TestRestore(t *testing.T) {
	_, remote := serve(t, nil)
	for name, cfg := range map[string]Config{"remote": remote, "demo": {ArchiveDir: t.TempDir()}} {
		t.Run(name, func(t *testing.T) {
			u := launch(t, cfg)
			u.says("delegate say one two three")
			u.waitUntilSaved("Results: one two three")
			u.quit()

			for _, message := range []string{"second run", "third run"} {
				u = launch(t, cfg)
				u.sees(u.messages, "Results: one two three")
				u.sees(u.agents.tree, "worker", "done")
				u.says(message)
				u.sees(u.messages, "You said: "+message)
				u.quit()
			}
		})
	}
}

func TestDemoThatQuitMidTurnGoesOn(t *testing.T) {
	cfg := Config{ArchiveDir: t.TempDir()}
	launch(t, cfg).quit() // with nothing to stop
	u := launch(t, cfg)
	u.says("delegate approval")
	u.sees(u.prompts.root, "Approval needed")
	u.quit()

	u = launch(t, cfg)
	u.sees(u.agents.tree, "stopped")
	if u.prompts.root.Visible() {
		t.Error("a request that nobody can answer is open")
	}
	u.taps("weather Lima")
	u.sees(u.messages, `Results: {"city":"Lima"`)
}

func TestNewChatReplacesTheArchive(t *testing.T) {
	_, cfg := serve(t, nil)
	u := launch(t, cfg)
	u.says("old")
	u.waitUntilSaved("You said: old")
	u.taps("New chat")
	u.waitFor("an empty chat", u.welcome.Visible)
	u.says("new")
	u.waitUntilSaved("You said: new")
	u.quit()

	u = launch(t, cfg)
	if text := textOf(u.messages); text != "new\nYou said: new\n" {
		t.Errorf("restored %q, want only the new chat", text)
	}
	u.taps("New chat")
	u.quit()

	if text := textOf(launch(t, cfg).messages); text != "" {
		t.Errorf("restored %q after an empty new chat", text)
	}
}

func TestEachAgentHasItsOwnArchive(t *testing.T) {
	_, first := serve(t, nil)
	_, second := serve(t, nil)
	second.ArchiveDir = first.ArchiveDir
	u := launch(t, first)
	u.says("hello")
	u.waitUntilSaved("You said: hello")
	u.quit()

	if text := textOf(launch(t, second).messages); text != "" {
		t.Errorf("another agent's window shows %q", text)
	}
}

func TestDamagedArchiveIsReportedAndKept(t *testing.T) {
	_, cfg := serve(t, nil)
	path := newArchive(cfg.ArchiveDir, cfg.URL).path
	if err := os.WriteFile(path, []byte("scribble"), 0o600); err != nil {
		t.Fatal(err)
	}
	u := launch(t, cfg)
	u.sees(u.banner.root, "could not restore the last chat")
	u.says("hello")
	u.waitUntilSaved("You said: hello")
	if kept, err := os.ReadFile(path + ".unreadable"); err != nil || !strings.Contains(string(kept), "scribble") {
		t.Errorf("the damaged file holds %q, %v", kept, err)
	}
}
