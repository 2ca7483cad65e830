package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
)

// counting serves an agent that counts its turns, to callers named by their token.
func counting(t *testing.T, turns *atomic.Int64, faults ...evetest.Fault) (*evetest.Server, *client.Client) {
	t.Helper()
	opts := inTurn(new([]time.Duration), faults...)
	opts.Agent = func(turn *evetest.Turn) { turn.Say(fmt.Sprint("turn ", turns.Add(1))) }
	opts.Authorize = func(r *http.Request) (string, bool) {
		return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), true
	}
	return Serve(t, opts)
}

var lostReplies = []evetest.Fault{{Kind: evetest.Cut}, {Kind: evetest.End}, {Kind: evetest.Stall}, {Kind: evetest.LatePage}}

func TestFirstMessageGoesWithTheCreate(t *testing.T) {
	var bodies []Object
	c := stub("http://h", client.Options{}, func(r *http.Request) (int, http.Header, string) {
		var body Object
		Check(event.JSON(Must(io.ReadAll(r.Body))).Decode(&body))
		Equal(t, "it has an operation id", body["operationId"] != nil, true)
		delete(body, "operationId")
		bodies = append(bodies, body)
		return 202, nil, receipt
	})
	m := client.Text("hi")
	m.Policy = client.Queue
	m.ClientContext = "page"
	m.ForwardedPrincipal = &client.ForwardedPrincipal{Current: client.Principal{ID: "bob", Type: "user", Authenticator: "sso"}}
	_, d, err := c.WithStubs(client.Stub{ID: "w", Tool: "weather", Outcomes: []client.StubOutcome{{Response: "null"}}}).Start(t.Context(), m)
	Equal(t, "receipt", Must(d, err).Receipt, client.Receipt{SessionID: "s", DeliveryID: "d"})
	SameJSON(t, "requests", bodies, event.JSON(`[{"message":"hi","clientContext":"page",
		"forwardedPrincipal":{"current":{"principalId":"bob","principalType":"user","authenticator":"sso","attributes":{}}},
		"stubs":[{"id":"w","tool":"weather","outcomes":[{"response":null}]}]}]`))
}

func TestFirstMessageRunsOnce(t *testing.T) {
	for _, lost := range lostReplies {
		synctest.Test(t, func(t *testing.T) {
			var turns atomic.Int64
			_, c := counting(t, &turns, lost, evetest.Fault{Kind: evetest.Refuse, Status: 503})
			_, d, err := c.With(client.Bearer("alice")).Start(t.Context(), client.Text("hi"))
			Equal(t, "reply", Must(Must(d, err).Result(t.Context())).Reply, "turn 1")
			Equal(t, "turns", turns.Load(), 1)
		})
	}
}

func TestAnonymousFirstMessageIsSentOnce(t *testing.T) {
	for _, lost := range lostReplies {
		synctest.Test(t, func(t *testing.T) {
			var turns atomic.Int64
			server, c := counting(t, &turns, lost)
			start := func(c *client.Client) (requests int, err error) {
				before := server.Stats().Requests
				_, _, err = c.Start(t.Context(), client.Text("hi"))
				synctest.Wait()
				return server.Stats().Requests - before, err
			}
			requests, err := start(c)
			Is(t, err, client.ErrOutcomeUnknown, client.ErrAnonymous)
			Equal(t, "requests at first", requests, 2)
			Equal(t, "turns", turns.Load(), 1)
			Equal(t, "requests once it is known", Must(start(c)), 1)

			// Another caller of the same client keeps its key.
			m := client.Text("hi")
			m.IdempotencyKey = "job 7"
			for range 2 {
				_, d, err := c.With(client.Bearer("alice")).Start(t.Context(), m)
				Equal(t, "a named caller's reply", Must(Must(d, err).Result(t.Context())).Reply, "turn 3")
			}
		})
	}
}

// A create that overlaps another with its id may be given a session that never starts.
func TestCreateThatLosesARaceFindsTheWinner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turns atomic.Int64
		server, _ := counting(t, &turns)
		server.AddSession("loser")
		startup := time.Now().Add(3 * time.Second)
		c := Must(client.New(server.URL, &client.Options{Auth: client.Bearer("alice"), HTTPClient: &http.Client{Transport: Transport(func(r *http.Request) (*http.Response, error) {
			res, err := server.HTTPClient().Transport.RoundTrip(r)
			if err == nil && r.Method == http.MethodPost && time.Now().Before(startup) {
				var given client.Receipt
				Check(event.JSON(Must(io.ReadAll(res.Body))).Decode(&given))
				res.Body = io.NopCloser(strings.NewReader(fmt.Sprintf(`{"sessionId":"loser","deliveryId":%q}`, given.DeliveryID)))
			}
			return res, err
		})}}))
		m := client.Text("hi")
		m.IdempotencyKey = "job 7"
		_, d, err := c.Start(t.Context(), m)
		Equal(t, "reply", Must(Must(d, err).Result(t.Context())).Reply, "turn 1")
	})
}

func TestRepeatedKeyHasTheFirstResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turns atomic.Int64
		_, c := counting(t, &turns)
		session := Must(c.Create(t.Context()))
		m := client.Text("hi")
		m.IdempotencyKey = "form 1"
		for range 2 {
			Equal(t, "reply", Must(Must(session.Send(t.Context(), m)).Result(t.Context())).Reply, "turn 1")
			Send(t, session, "other")
		}
		m.IdempotencyKey = strings.Repeat("k", 257)
		Is(t, m.Check(), client.ErrInvalidMessage)
	})
}

// A verdict is how a send went.
type verdict struct {
	Requests        int
	Took            time.Duration
	Failed, InDoubt bool
	Wait            time.Duration
}

func TestWhatIsSentAgain(t *testing.T) {
	wait := func(status int, d time.Duration) evetest.Fault {
		return evetest.Fault{Kind: evetest.Refuse, Status: status, RetryAfter: d}
	}
	for name, c := range map[string]struct {
		fault evetest.Fault
		want  verdict
	}{
		"onMessage threw":   {evetest.Fault{Kind: evetest.Refuse, Status: 500, Message: "onMessage handler failed."}, verdict{Requests: 1, Failed: true}},
		"429 that fits":     {wait(429, 7*time.Second), verdict{Requests: 2, Took: 7 * time.Second}},
		"503 that fits":     {wait(503, 19*time.Second), verdict{Requests: 2, Took: 19 * time.Second}},
		"429 that does not": {wait(429, time.Minute), verdict{Requests: 1, Failed: true, Wait: time.Minute}},
		"503 that does not": {wait(503, time.Minute), verdict{Requests: 1, Failed: true, Wait: time.Minute}},
		"429 with no wait":  {wait(429, 0), verdict{Requests: 1, Failed: true}},
		"502 with a wait":   {wait(502, time.Minute), verdict{Requests: 1, Failed: true, InDoubt: true, Wait: time.Minute}},
	} {
		for _, control := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				server, session := play(t, inTurn(new([]time.Duration), c.fault), "plain")
				start := time.Now()
				var err error
				if control {
					_, err = session.Clear(t.Context())
				} else {
					_, err = session.Send(t.Context(), client.Text("hi"))
				}
				got := verdict{Requests: server.Stats().Requests, Took: time.Since(start), Failed: err != nil, InDoubt: errors.Is(err, client.ErrOutcomeUnknown)}
				if refusal, ok := errors.AsType[*client.ResponseError](err); ok {
					got.Wait = refusal.RetryAfter
				}
				Equal(t, name, got, c.want)
			})
		}
	}
}

func TestFailureBeforeAnythingIsWrittenIsFinal(t *testing.T) {
	for name, dial := range map[string]Dial{
		"a dialer's own error": func(context.Context) error { return errors.New("no tunnel") },
		"a deadline while dialing": func(context.Context) error {
			time.Sleep(time.Minute)
			return errors.New("too late")
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			defer time.Sleep(time.Minute)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			start := time.Now()
			c := Must(client.New("http://127.0.0.1", &client.Options{HTTPClient: dial.Client()}))
			_, err := c.Attach(client.Cursor{SessionID: "s"}).Send(ctx, client.Text("hi"))
			if err == nil || errors.Is(err, client.ErrOutcomeUnknown) || time.Since(start) > time.Second {
				t.Errorf("%s: after %v: %v", name, time.Since(start), err)
			}
		})
	}
}

func TestCommandToAWebPageFailsQuickly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		Is(t, Err(answering(200, nil, "<html>").Send(t.Context(), client.Text("hi"))), client.ErrNotEve)
		Equal(t, "within 2 s", time.Since(start) < 2*time.Second, true)
	})
}

func TestReconnectPolicyOfOneSend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, session := play(t, inTurn(new([]time.Duration), evetest.Fault{}, evetest.Fault{Kind: evetest.End}), "plain")
		m := client.Text("hi")
		m.Reconnect = &client.ReconnectPolicy{Disabled: true}
		Is(t, Err(Must(session.Send(t.Context(), m)).Result(t.Context())), client.ErrIncomplete)
		Equal(t, "requests", server.Stats().Requests, 2)
	})
}

func TestRequestToTheAgentsOwnRoute(t *testing.T) {
	for _, c := range []struct{ base, path, want string }{
		{"http://h", "/eve/v1/support/a%2Fb?x=1", "http://h/eve/v1/support/a%2Fb?x=1"},
		{"http://h/eve/sales?tenant=t", "/eve/v1/support", "http://h/eve/sales/v1/support?tenant=t"},
		{"http://h/app/", "hooks/in", "http://h/app/hooks/in"},
		{"http://h", "http://other/eve/v1/support", ""},
		{"http://h", "//other/x", ""},
		{"http://h/app", "/%2E%2E/admin", ""},
	} {
		var got string
		agent := stub(c.base, client.Options{Auth: client.Bearer("token")}, func(r *http.Request) (int, http.Header, string) {
			got = r.URL.String()
			return 418, nil, r.Header.Get("Authorization") + " " + r.Header.Get("Content-Type") + " " + string(Must(io.ReadAll(r.Body)))
		})
		req := Must(http.NewRequestWithContext(t.Context(), http.MethodPut, c.path, strings.NewReader("body")))
		req.Header.Set("Content-Type", "text/plain")
		res, err := agent.Do(req)
		Equal(t, c.path, got, c.want)
		Equal(t, "refused", err != nil, c.want == "")
		if err == nil {
			Equal(t, "what the route got", string(Must(io.ReadAll(res.Body))), "Bearer token text/plain body")
			Check(res.Body.Close())
		}
	}
}

func TestFile(t *testing.T) {
	dir := t.TempDir()
	for name, want := range map[string]client.FilePart{
		"plan.json": {MediaType: "application/json", Data: []byte("{}")},
		"NOTES":     {MediaType: "text/plain", Data: []byte("words")},
		"shot.PNG":  {MediaType: "image/png", Data: []byte{}},
	} {
		want.Filename = name
		Check(os.WriteFile(filepath.Join(dir, name), want.Data, 0o600))
		Equal(t, name, Must(client.File(filepath.Join(dir, name))), want)
	}
	Is(t, Err(client.File(filepath.Join(dir, "missing"))), os.ErrNotExist)
	Check(os.Truncate(filepath.Join(dir, "NOTES"), 1<<30))
	Is(t, Err(client.File(filepath.Join(dir, "NOTES"))), client.ErrInvalidMessage)
}
