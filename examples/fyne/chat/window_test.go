package chat

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/evetest"
)

func TestSendAndStream(t *testing.T) {
	proceed := make(chan struct{})
	u := launchWith(t, func(turn *evetest.Turn) {
		turn.Think("Let me see.")
		turn.Say("First half.")
		select {
		case <-proceed:
		case <-turn.Context().Done():
		}
		turn.Call("weather", `{"city":"Lima"}`, `{"celsius":14}`)
		turn.Say("Second half.")
	})
	u.says("Hello")
	u.sees(u.messages, "Hello", "Let me see.", "First half.")
	u.sees(u.header.root, "Live", "thinking")
	if u.composer.entry.Text != "" || u.composer.stop.Disabled() {
		t.Errorf("while streaming: entry = %q, Stop disabled = %v", u.composer.entry.Text, u.composer.stop.Disabled())
	}
	close(proceed)
	u.sees(u.messages, `{"city":"Lima"}`, `{"celsius":14}`, "done", "Second half.")
	u.waitUntilIdle()
}

func TestStop(t *testing.T) {
	u := launchWith(t, evetest.Demo)
	u.says("stall")
	u.sees(u.messages, "Wait for it")
	u.taps("Stop")
	u.waitUntilIdle()
	u.says("again")
	u.sees(u.messages, "You said: again")
}

func TestNestedAgents(t *testing.T) {
	u := launchWith(t, evetest.Demo)
	u.says("nest approval")
	u.waitFor("three waiting agents", func() bool { return strings.Count(textOf(u.agents.tree), "needs an answer") == 3 })
	var indents []float32
	for _, row := range visible[*agentRow](u.agents.tree) {
		indents = append(indents, row.name.Position().X)
	}
	if len(slices.Compact(indents)) != 3 || !slices.IsSorted(indents) {
		t.Errorf("indents = %v, want each agent further in than its parent", indents)
	}

	u.agents.tree.Select(2)
	u.sees(u.agents.messages, "needs approval")
	if buttons := visible[*widget.Button](u.agents.root); len(buttons) > 0 {
		t.Errorf("a child has the control %q, but only the root takes answers", buttons[0].Text)
	}
	u.taps("Approve")
	u.sees(u.agents.messages, "Deployed to staging.")
	u.waitFor("three finished agents", func() bool { return strings.Count(textOf(u.agents.tree), "done") == 3 })

	u.taps("New chat")
	u.sees(u.agents.root, "No work is delegated yet.")
	if text := textOf(u.agents.tree) + textOf(u.agents.messages); text != "" {
		t.Errorf("a new chat still shows %q", text)
	}
}

func TestFailedTurnShowsUntilTheNextMessage(t *testing.T) {
	u := launchWith(t, evetest.Demo)
	u.says("fail")
	u.sees(u.banner.root, "The scripted model failed.")
	u.says("hello")
	u.sees(u.messages, "You said: hello")
	if u.banner.root.Visible() {
		t.Errorf("the banner still says %q", u.banner.text.Text)
	}
}

func TestTokenAndReconnect(t *testing.T) {
	var revoked atomic.Bool
	_, cfg := serve(t, &evetest.Options{Authorize: func(r *http.Request) (string, bool) {
		return "alice", r.Header.Get("Authorization") == "Bearer secret" && !revoked.Load()
	}})
	cfg.Token = "secret"
	u := launch(t, cfg)
	u.says("hello")
	u.sees(u.messages, "You said: hello")
	u.quit()

	revoked.Store(true)
	u = launch(t, cfg)
	u.sees(u.header.root, "Disconnected")
	u.sees(u.messages, "You said: hello")
	if !u.banner.root.Visible() {
		t.Error("the refusal is not explained")
	}
	revoked.Store(false)
	u.taps("Reconnect")
	u.sees(u.header.root, "Live")

	revoked.Store(true)
	u.says("lost")
	u.sees(u.messages, "Not delivered")
}

func TestWindowWorksWhileTheServerHangs(t *testing.T) {
	_, cfg := serve(t, &evetest.Options{Fault: func(*http.Request, string) evetest.Fault { return evetest.Fault{Kind: evetest.Hang} }})
	u := launch(t, cfg)
	u.says("anyone there?")
	u.sees(u.messages, "anyone there?")
	u.taps("New chat")
	u.waitFor("an empty chat", u.welcome.Visible)
}

func TestMarkdownStaysText(t *testing.T) {
	const markup = "![x](picture.png) [y](file:///notes.txt) **z**"
	u := launchWith(t, evetest.Demo)
	u.says(markup)
	u.sees(u.messages, "You said: "+markup)
	if n := len(visible[*canvas.Image](u.messages)) + len(visible[*widget.Hyperlink](u.messages)); n > 0 {
		t.Errorf("the text made %d images or links", n)
	}
}
