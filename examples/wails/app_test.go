package main

import (
	"errors"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/store"
)

func TestSend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := launch(t, t.TempDir())
		app.exchange("hello")
		if got := texts(app.store.Snapshot()); !slices.Equal(got, []string{"hello", "You said: hello"}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		message string
		answer  event.Answer
		want    string
	}{
		"approve":          {"approval", event.Answer{OptionID: "approve"}, "Deployed to staging."},
		"deny":             {"approval", event.Answer{OptionID: "deny"}, "Nothing was deployed."},
		"free text":        {"question", event.Answer{Text: "Green"}, "Results: Green"},
		"child's approval": {"delegate approval", event.Answer{OptionID: "approve"}, "Results: Deployed to staging."},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				app := launch(t, t.TempDir())
				must(t, app.Send(c.message))
				c.answer.InteractionID = app.prompt().InteractionID
				must(t, app.Answer(c.answer))
				if got := lastText(app.settle()); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
				if err := app.Answer(c.answer); !errors.Is(err, store.ErrNotOpen) {
					t.Errorf("a second answer gave %v", err)
				}
			})
		})
	}
}

func TestOnlyNewRefusalsAreReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := launch(t, t.TempDir())
		settle := func(outcome event.Outcome, reason string) {
			app.reportRefusal(event.Event{Data: event.ResponseSettled{Outcome: outcome, Reason: reason}})
		}
		settle(event.Refused, "From history.")
		must(t, app.Send("approval"))
		must(t, app.Answer(event.Answer{InteractionID: app.prompt().InteractionID, OptionID: event.OptionApprove}))
		settle(event.Applied, "")
		settle(event.Refused, "Not yours to decide.")
		if _, got := app.desktop.seen(); !slices.Equal(got, []string{"The answer was refused. Not yours to decide."}) {
			t.Errorf("the warnings are %q", got)
		}
	})
}

func TestStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := launch(t, t.TempDir())
		must(t, app.Send("stall"))
		app.waitForText("Wait for it")
		must(t, app.Stop())
		if got := lastOutcome(app.settle()); got != event.Cancelled {
			t.Errorf("the turn is %q", got)
		}
	})
}

func TestNewChatDuringATurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := launch(t, t.TempDir())
		must(t, app.Send("stall"))
		app.waitForText("Wait for it")
		must(t, app.NewChat())
		app.exchange("say fresh")
		if got := texts(app.store.Snapshot()); !slices.Equal(got, []string{"say fresh", "fresh"}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestOpenLinkTakesOnlyWebAddresses(t *testing.T) {
	desktop := new(fakeWindow)
	app := &App{window: desktop}
	web := []string{"https://example.com/sign-in?code=1", "http://example.com"}
	for _, link := range web {
		must(t, app.OpenLink(link))
	}
	for _, link := range []string{"", "javascript:void(0)", "file:///notes.txt", "ftp://example.com", "//example.com", "https:", "http://%zz"} {
		if app.OpenLink(link) == nil {
			t.Errorf("%q was accepted", link)
		}
	}
	if opened, _ := desktop.seen(); !slices.Equal(opened, web) {
		t.Errorf("opened %q", opened)
	}
}

func TestRemoteAgentSendsTheToken(t *testing.T) {
	server := evetest.NewServer(&evetest.Options{Authorize: func(r *http.Request) (string, bool) {
		return "user", r.Header.Get("Authorization") == "Bearer right"
	}})
	t.Cleanup(server.Close)
	for token, want := range map[string]error{"right": nil, "wrong": client.ErrUnauthorized} {
		agent, err := remoteAgent(server.URL, token)
		must(t, err)
		if err := launchWith(t, agent, t.TempDir()).Send("hello"); !errors.Is(err, want) {
			t.Errorf("the %s token gave %v", token, err)
		}
	}
}
