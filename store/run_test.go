package store_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

// firstOption answers with the first option, and signs in a minute later.
func firstOption(server *evetest.Server, asked *log[event.RequestKind]) *store.RunOptions {
	return &store.RunOptions{Answer: func(ctx context.Context, ask view.Interaction) (event.Answer, error) {
		asked.add(ask.Request.Kind)
		if ask.Request.Kind != event.RequestSignIn {
			return event.Answer{OptionID: ask.Request.Options[0].ID}, nil
		}
		time.AfterFunc(time.Minute, func() {
			res, err := server.HTTPClient().Do(Must(http.NewRequestWithContext(ctx, http.MethodGet, ask.Request.SignIn.URL, nil)))
			Check(err)
			Check(res.Body.Close())
		})
		return event.Answer{}, nil
	}}
}

func TestRunAnswersEveryRequest(t *testing.T) {
	for message, want := range map[string]struct {
		reply string
		asked []event.RequestKind
	}{
		"say hi":            {"hi", nil},
		"fanout 3 approval": {"Deployed to staging. | Deployed to staging. | Deployed to staging.", []event.RequestKind{"approval", "approval", "approval"}},
		"nest question":     {"Red", []event.RequestKind{"question"}},
		"delegate sign-in":  {"true", []event.RequestKind{"sign-in"}},
	} {
		bubble(t, "", paced, func(t *testing.T, server *evetest.Server, _ *client.Client) {
			var asked log[event.RequestKind]
			c := Must(client.New(server.URL, &client.Options{HTTPClient: DropFirstReplies(server.HTTPClient().Transport)}))
			res := Must(store.New(c, nil).Run(t.Context(), client.Text(message), firstOption(server, &asked)))
			Equal(t, "reply", strings.ReplaceAll(res.Reply, "Results: ", ""), want.reply)
			Equal(t, "asked", asked.all(), want.asked)
			Equal(t, "streams", openStreams(server), 0)
		})
	}
}

func TestRunThatCannotFinish(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, server *evetest.Server, c *client.Client) {
		run := func(message string, opts *store.RunOptions) (client.Result, error) {
			return store.New(c, nil).Run(t.Context(), client.Text(message), opts)
		}
		res, err := run("nest approval", nil)
		Is(t, err, store.ErrUnanswered)
		Equal(t, "the error", err.Error(), `store: the agent needs an answer: the approval "Approve deploy?" of the tool "deploy"`)
		Equal(t, "what is open", len(res.Interactions), 1)

		no := errors.New("no")
		Is(t, Err(run("question", &store.RunOptions{Answer: func(context.Context, view.Interaction) (event.Answer, error) { return event.Answer{}, no }})), no)

		var asked log[event.RequestKind]
		Is(t, Err(run("guarded", firstOption(server, &asked))), client.ErrAnswerRefused)
		Equal(t, "times asked", len(asked.all()), 1)

		res, err = run("fail", nil)
		Is(t, err, client.ErrTurnFailed)
		Equal(t, "status", res.Status, client.Failed)

		server.Play("root", Load("plain").Recording, 0)
		time.AfterFunc(time.Second, func() { server.Forget("root") })
		Is(t, Err(store.New(c, wholeTree).Run(t.Context(), client.Text("stall"), nil)), client.ErrIncomplete, client.ErrNotActive)
	})
}

func TestRunCancelsItsTurnWhenItsContextEnds(t *testing.T) {
	for keep, want := range map[bool]event.Outcome{false: event.Cancelled, true: ""} {
		for _, patience := range []time.Duration{5 * time.Millisecond, 15 * time.Millisecond, time.Minute} {
			bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
				s := Observe(t, c, store.Options{})
				Is(t, Err(s.Run(within(t, patience), client.Text("stall"), &store.RunOptions{KeepRunning: keep})), context.DeadlineExceeded)
				time.Sleep(time.Second)
				Equal(t, "the turn", s.Snapshot().View().Turns()[0].Outcome, want)
			})
		}
	}
}

func TestRunLeavesAnotherTurnAlone(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		ask := Send(t, s, "approval").Interactions[0]
		queued := client.Text("stall")
		queued.Policy = client.Queue
		Is(t, Err(s.Run(within(t, time.Minute), queued, nil)), context.DeadlineExceeded)
		Must(s.Respond(t.Context(), approve(ask)))
		time.Sleep(time.Minute)
		turns := s.Snapshot().View().Turns()
		Equal(t, "the other turn", turns[0].Outcome, event.Completed)
		Equal(t, "the run's own", turns[1].Outcome, event.Cancelled)
	})
}

func TestRunForAndTypedCalls(t *testing.T) {
	type (
		place    struct{ City string }
		forecast struct{ Celsius int }
	)
	opts := evetest.Options{Agent: func(turn *evetest.Turn) {
		turn.Call("weather", `{"city":"Lima"}`, `{"celsius":19}`)
		turn.Call("weather", `{"city":7}`, `{"celsius":0}`)
		turn.Ask("Go on?", "Yes")
		turn.Result(`{"celsius":19}`)
	}}
	bubble(t, "", opts, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := store.New(c, nil)
		got, _, err := store.RunFor[forecast](t.Context(), s, client.Text("go"), firstOption(server, new(log[event.RequestKind])))
		Equal(t, "the result", Must(got, err), forecast{Celsius: 19})

		calls := view.CallsOf[place, forecast](s.Snapshot().View(), "weather")
		Equal(t, "input", calls[0].Input, place{City: "Lima"})
		Equal(t, "output", calls[0].Output, forecast{Celsius: 19})
		Equal(t, "the good call's error", calls[0].Err, nil)
		Equal(t, "the bad one has one", calls[1].Err != nil, true)
	})
}
