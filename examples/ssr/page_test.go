package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/store"
)

const interactionField = `name="interaction" value="([^"]+)"`

func demoVisitor(t *testing.T) *visitor {
	t.Helper()
	return newVisitor(t, startInstance(t, startAgent(t, nil).URL, patience))
}

func TestPageHoldsTheWholeConversation(t *testing.T) {
	v := demoVisitor(t)
	v.get("/").expect(t, http.StatusOK, `value="weather Lima"`)
	chat := v.start("say **bold**").path
	for _, text := range []string{"slow 3", "nest weather Lima"} {
		v.post(chat+"/send", url.Values{"text": {text}})
	}
	page := v.get(chat)
	page.expect(t, http.StatusOK, "<strong>bold</strong>", "needs some thought", "The quick brown", "<code>weather</code>")
	if n := strings.Count(page.body, `class="agent"`); n != 3 {
		t.Errorf("%d nested agents, want 3", n)
	}
}

func TestAnswersWithPlainForms(t *testing.T) {
	for _, c := range []struct{ message, field, value, reply string }{
		{"approval", "option", "approve", "Deployed to staging."},
		{"approval", "option", "deny", "Nothing was deployed."},
		{"nest approval", "option", "approve", "Results: Results: Results: Deployed"},
		{"question", "option", "Blue", "Results: Blue"},
		{"question", "text", "Green", "Results: Green"},
	} {
		t.Run(c.message+" "+c.value, func(t *testing.T) {
			v := demoVisitor(t)
			page := v.start(c.message)
			if n := strings.Count(page.body, `class="prompt"`); n != 1 {
				t.Fatalf("%d sets of controls, want 1", n)
			}
			form := url.Values{"interaction": {page.find(t, interactionField)}, c.field: {c.value}}
			answered := v.post(page.path+"/answer", form)
			answered.expect(t, http.StatusOK, c.reply)
			answered.lacks(t, `class="prompt"`)
			v.post(page.path+"/answer", form).expect(t, http.StatusConflict)
		})
	}
}

func TestStopEndsOnlyTheTurnThatThePageShowed(t *testing.T) {
	v := demoVisitor(t)
	page := v.start("approval")
	form := url.Values{"turn": {page.find(t, `name="turn" value="([^"]+)"`)}}
	stopped := v.post(page.path+"/stop", form)
	stopped.expect(t, http.StatusOK, "Stopped.")
	stopped.lacks(t, `name="turn"`, `class="prompt"`)

	v.post(page.path+"/send", url.Values{"text": {"question"}})
	v.post(page.path+"/stop", form).expect(t, http.StatusOK, `name="turn"`, `class="prompt"`)
}

func TestRecordedSessionsShowTheirState(t *testing.T) {
	agent := startAgent(t, nil)
	v := newVisitor(t, startInstance(t, agent.URL, patience))
	for _, c := range []struct{ recording, stopAfter, want string }{
		{"sign-in", "interaction.opened", "Sign in to Demo Vault"},
		{"sign-in", "", "<b>connected</b>"},
		{"budget-stop", "interaction.opened", "Start a new usage window"},
		{"failed-turn", "", `<p class="notice bad">`},
		{"failed-session", "", "This chat has ended: "},
		{"structured-output", "", "&#34;count&#34;: 3"},
		{"subagent-of-task", "", `class="agent"`},
		{"attachment", "", "File: "},
	} {
		id := c.recording + c.stopAfter
		agent.Play(id, recordingUntil(c.recording, c.stopAfter), 0)
		v.open(id).expect(t, http.StatusOK, c.want)
	}
}

func BenchmarkPage(b *testing.B) {
	for _, turns := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(turns, "_turns"), func(b *testing.B) {
			snap := sessionOf(b, turns)
			size := 0
			for b.Loop() {
				w := httptest.NewRecorder()
				writePage(w, http.StatusOK, chatPage("/chat/name", snap))
				size = w.Body.Len()
			}
			b.ReportMetric(float64(size), "page-bytes")
		})
	}
}

// sessionOf returns a session whose turns are by turns Markdown and a tool call.
func sessionOf(b *testing.B, turns int) *store.Snapshot {
	b.Helper()
	chat := store.New(must(client.New(startAgent(b, nil).URL, nil)), nil)
	defer chat.Close()
	defer chat.Observe()()
	for i := range turns {
		text := []string{"say Some **bold** text, `code` and a [link](https://example.com).", "weather Lima"}[i%2]
		must(must(chat.Send(b.Context(), client.Text(text))).Result(b.Context()))
	}
	return chat.Snapshot()
}
