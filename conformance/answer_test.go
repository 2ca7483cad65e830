package conformance

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/view"
)

func approve(ask view.Interaction) event.Answer {
	return event.Answer{InteractionID: ask.InteractionID, OptionID: event.OptionApprove}
}

func as(user string) http.Header { return http.Header{"X-Demo-User": {user}} }

func fetch(ctx context.Context, url string) error {
	res, err := http.DefaultClient.Do(Must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))
	if err != nil {
		return err
	}
	return res.Body.Close()
}

func steering(t *testing.T, s subject) {
	ctx := Context(t)
	thinking := Must(s.Send(ctx, client.Text("think 5000")))
	first[event.ContentDelta](thinking.Stream(ctx))
	Equal(t, "the steering message's reply", Send(t, s, "say Changed course.").Reply, "Changed course.")
	Equal(t, "the first message's", Must(thinking.Result(ctx)).Reply, "Changed course.")
	Equal(t, "turns", len(s.view(t).Turns()), 1)
}

func signingIn(t *testing.T, s subject) {
	ctx := Context(t)
	ask := Send(t, s, "sign-in").Interactions[0]
	Is(t, Err(s.Respond(ctx, approve(ask))), client.ErrSignIn)
	Check(fetch(ctx, ask.Request.SignIn.URL))
	_, turn := first[event.TurnSettled](s.Stream(ctx, nil))
	ask, _ = s.view(t).Interaction(ask.InteractionID)
	Equal(t, "the turn", turn.Outcome, event.Completed)
	Equal(t, "the sign-in", ask.Outcome, event.Accepted)
}

func refusedAnswer(t *testing.T, s subject) {
	ctx := Context(t)
	ask := Send(t, s, "guarded 50").Interactions[0]
	res := Must(Must(s.Respond(ctx, approve(ask))).Result(ctx))
	Equal(t, "status", res.Status, client.AwaitingInput)
	Equal(t, "refusal", res.Refusal, "Only bob decides.")
	ask.Refusal = res.Refusal
	Equal(t, "what is still open", res.Interactions, []view.Interaction{ask})
	Equal(t, "as bob", outcome(t)(s.Send(ctx, client.Message{Answers: []event.Answer{approve(ask)}, Header: as("bob")})), handled)
}

func severalRequests(t *testing.T, s subject) {
	ctx := Context(t)
	answered := 0
	res := Send(t, s, "fanout 3 approval")
	for ; len(res.Interactions) > 0; answered++ {
		res = Must(Must(s.Respond(ctx, approve(res.Interactions[0]))).Result(ctx))
	}
	Equal(t, "answers", answered, 3)
	Equal(t, "status", res.Status, client.Completed)
}

func forwarding(t *testing.T, s subject) {
	ctx := Context(t)
	m := client.Text("hello")
	m.ForwardedPrincipal = &client.ForwardedPrincipal{Current: client.Principal{ID: "carol", Type: "user", Authenticator: "router"}}
	session, created, err := s.client.Start(ctx, m)
	Must(Must(created, err).Result(ctx))
	for _, d := range []*client.Delivery{created, Must(session.Send(ctx, m))} {
		_, admitted := first[event.DeliveryAdmitted](d.Stream(ctx))
		Equal(t, "the sender", admitted.Principal.ID, "carol")
	}
}

func anonymousCaller(t *testing.T, s subject) {
	c := s.client.With(client.Headers(as("anonymous")))
	for range 2 {
		_, d, err := c.Start(Context(t), client.Text("say hi"))
		Equal(t, "reply", Must(Must(d, err).Result(Context(t))).Reply, "hi")
	}
	Equal(t, "after a prewarm", Send(t, Must(c.Create(Context(t))), "say hi").Reply, "hi")
}

func ownRoute(t *testing.T, s subject) {
	res, err := s.client.Do(Must(http.NewRequestWithContext(Context(t), http.MethodGet, "/eve/v1/health", nil)))
	Check(err)
	defer res.Body.Close()
	Equal(t, "it is ready", strings.Contains(string(Must(io.ReadAll(res.Body))), `"ready"`), true)
}
