package chat

import (
	"testing"

	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/reducer"
)

func TestChoosingAnOption(t *testing.T) {
	for _, c := range []struct{ message, prompt, button, reply string }{
		{"approval production", `{"target":"production"}`, "Approve", "Deployed to production."},
		{"approval", "Approval needed", "Deny", "Nothing was deployed."},
		{"question", "Which colour do you want?", "Blue", "Results: Blue"},
	} {
		t.Run(c.button, func(t *testing.T) {
			u := launchWith(t, evetest.Demo)
			u.says(c.message)
			u.sees(u.prompts.root, c.prompt)
			u.taps(c.button)
			u.sees(u.messages, c.reply, "—  "+c.button)
			if u.prompts.root.Visible() {
				t.Error("the controls outlive the answer")
			}
		})
	}
}

func TestTypingAnAnswer(t *testing.T) {
	u := launchWith(t, evetest.Demo)
	u.says("question")
	u.sees(u.prompts.root, "Question")
	submit(visible[*widget.Entry](u.prompts.root)[0], "Green")
	u.sees(u.messages, "Results: Green")
}

func TestAnsweringOutOfOrder(t *testing.T) {
	u := launchWith(t, evetest.Demo)
	u.says("fanout 2 approval")
	u.taps("1 of 2  ›")
	second := u.prompts.shownID
	u.taps("Deny")
	u.waitFor("the first request", func() bool { return u.prompts.root.Visible() && u.prompts.shownID != second })
	u.taps("Approve")
	u.sees(u.messages, "Results: ", "Nothing was deployed.", "Deployed to staging.")
}

// launchAsked opens a chat in which the agent makes a request that has no call.
func launchAsked(t *testing.T, request event.Request) *user {
	t.Helper()
	server, cfg := serve(t, nil)
	u := launch(t, cfg)
	u.says("stall")
	u.sees(u.messages, "Wait for it")
	snap := u.session.store.Snapshot()
	turn, _ := snap.View().ActiveTurn()
	server.Session(snap.Cursor().SessionID).CommitIn(event.Scope{TurnID: turn.TurnID},
		event.InteractionOpened{InteractionID: "asked", Subject: event.Ref{Kind: event.RefTurn, ID: turn.TurnID}, Request: request})
	u.sees(u.prompts.root, request.Prompt)
	return u
}

func TestSignInLinksOnlyToTheWeb(t *testing.T) {
	for address, wantLinks := range map[string]int{"https://vault.example/login": 1, "file://vault.example/login": 0, "javascript:run()": 0} {
		t.Run(address, func(t *testing.T) {
			u := launchAsked(t, event.Request{Kind: event.RequestSignIn, Prompt: "Connect the vault", SignIn: event.SignIn{URL: address, UserCode: "AB-12"}})
			u.sees(u.prompts.root, "AB-12")
			links := visible[*widget.Hyperlink](u.Content())
			if len(links) != wantLinks || wantLinks > 0 && links[0].URL.String() != address {
				t.Errorf("links = %v, want %d to %s", links, wantLinks, address)
			}
		})
	}
}

func TestBudgetPrompt(t *testing.T) {
	u := launchAsked(t, event.Request{Kind: event.RequestBudget, Prompt: "Spend more?", Options: []event.Option{{ID: "continue", Label: "Continue"}}})
	u.sees(u.prompts.root, "Budget reached")
	u.sees(u.messages, "Spend more?")
	u.taps("Continue")
	u.waitFor("the answer", func() bool {
		for _, message := range u.session.store.Snapshot().Messages().All() {
			for _, part := range message.Parts().All() {
				if asked, ok := part.(reducer.InteractionPart); ok {
					return asked.Interaction().Answer.OptionID == "continue"
				}
			}
		}
		return false
	})
}
