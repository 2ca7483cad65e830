//go:build eve

package conformance

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

// seenByOnMessage returns what the agent's onMessage saw of a message.
func seenByOnMessage(t *testing.T, message string) string {
	t.Helper()
	c := newChat(t, agent.URL)
	Send(t, c, "seen "+message)
	return c.Snapshot().Messages().At(0).Text()
}

// With eve's own client, onMessage sees each message once, and the first as new.
func TestOnMessageTellsNewSessionsFromOld(t *testing.T) {
	for _, user := range []string{"alice", "anonymous"} {
		c := Must(client.New(agent.URL, &client.Options{Header: as(user)}))
		for _, inStore := range []bool{false, true} {
			opening, next := "say "+rand.Text(), "say "+rand.Text()
			var to client.Sender = store.New(c, nil)
			if inStore {
				Send(t, to, opening)
			} else {
				session, d, err := c.Start(Context(t), client.Text(opening))
				Must(Must(d, err).Result(Context(t)))
				to = session
			}
			Send(t, to, next)
			Equal(t, "the first message", seenByOnMessage(t, opening), "new "+user)
			Equal(t, "the second", seenByOnMessage(t, next), "old "+user)
		}
	}
}

func TestOnMessageThatThrowsIsAskedOnce(t *testing.T) {
	c := newChat(t, agent.URL)
	message := "throw " + rand.Text()
	Is(t, Err(c.Send(Context(t), client.Text(message))), client.ErrRejected)
	Equal(t, "messages", Texts(c.Snapshot().Conversation()), []string{"user: " + message + " (failed)"})
	Equal(t, "what it saw", seenByOnMessage(t, message), "new alice")
}

func agreeable(ctx context.Context, ask view.Interaction) (event.Answer, error) {
	if ask.Request.Kind == event.RequestSignIn {
		return event.Answer{}, fetch(ctx, ask.Request.SignIn.URL)
	}
	return event.Answer{OptionID: ask.Request.Options[0].ID}, nil
}

func TestRunsOnEve(t *testing.T) {
	c := Must(client.New(agent.URL, nil))
	opts := &store.RunOptions{Answer: agreeable}
	for message, want := range map[string]string{
		"fanout 3 approval": "deployed", "nest question": "Red", "approval + approval": "deployed", "spend": "Zurich",
		"sign-in": "open", "delegate sign-in": "open", "delegate (question then approval) + ask": "deployed",
	} {
		res, err := store.New(c, nil).Run(Context(t), client.Text(message), opts)
		if err != nil || !strings.Contains(res.Reply, want) {
			t.Errorf("%s: %+v, %v", message, res, err)
		}
	}

	res, err := store.New(c, nil).Run(Context(t), client.Text("guarded 50"), opts)
	Is(t, err, client.ErrAnswerRefused)
	Equal(t, "refusal", res.Refusal, "Only bob decides.")

	Is(t, Err(store.New(c, nil).Run(Context(t), client.Text("fatal"), nil)), client.ErrSessionFailed)

	type summary struct {
		Title string   `json:"title"`
		Count int      `json:"count"`
		Tags  []string `json:"tags"`
	}
	got, _, err := store.RunFor[summary](Context(t), store.New(c, nil), client.Text("approval"), opts)
	Equal(t, "a typed result after an approval", Must(got, err).Title, "Scripted")
}

func TestStubsAndTypedCallsOnEve(t *testing.T) {
	type (
		place    struct{ City string }
		forecast struct{ Celsius int }
	)
	s := store.New(Must(client.New(agent.URL, nil)).WithStubs(client.Stub{
		ID: "cold", Tool: "weather", Match: map[string]event.JSON{"city": `{"const":"Lima"}`},
		Outcomes: []client.StubOutcome{{Response: `{"celsius":-40}`}, {Throw: client.StubError{Message: "No sky."}}},
	}), nil)
	Must(s.Run(Context(t), client.Text("weather Lima then weather Lima"), nil))
	calls := view.CallsOf[place, forecast](s.Snapshot().View(), "weather")
	Equal(t, "input", calls[0].Input, place{City: "Lima"})
	Equal(t, "output", calls[0].Output, forecast{Celsius: -40})
	Equal(t, "the second call", calls[1].Call.State, view.CallFailed)
}

func TestKeysOnEve(t *testing.T) {
	c := newChat(t, agent.URL)
	m := client.Text("say once", client.FilePart{MediaType: "text/csv", Filename: "a.csv", Data: []byte("a,b\n")})
	m.IdempotencyKey = rand.Text()
	other := newChat(t, agent.URL)
	c.await(c.Send(Context(t), m))
	other.await(other.Send(Context(t), m))
	m.IdempotencyKey = rand.Text()
	c.await(c.Send(Context(t), m))
	other.await(other.Send(Context(t), m))

	Equal(t, "messages", len(Texts(c.Snapshot().Conversation())), 4)
	Equal(t, "the other store's", Texts(other.Snapshot().Conversation()), Texts(c.Snapshot().Conversation()))
	for i, message := range other.Snapshot().Messages().All() {
		Equal(t, "key", message.Key(), c.Snapshot().Messages().At(i).Key())
	}
}
