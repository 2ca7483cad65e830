package store_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/view"
)

var paced = evetest.Options{Pace: 100 * time.Millisecond, Latency: 10 * time.Millisecond}

func texts(s *store.Store) []string {
	synctest.Wait()
	return Texts(s.Snapshot().Conversation())
}

// slowReceipts delays the replies to POSTs, but not the POSTs.
func slowReceipts(server *evetest.Server) *client.Client {
	return Must(client.New(server.URL, &client.Options{HTTPClient: &http.Client{Transport: Transport(func(r *http.Request) (*http.Response, error) {
		res, err := server.HTTPClient().Transport.RoundTrip(r)
		if r.Method == http.MethodPost {
			time.Sleep(5 * time.Second)
		}
		return res, err
	})}}))
}

func approve(ask view.Interaction) event.Answer {
	return event.Answer{InteractionID: ask.InteractionID, OptionID: event.OptionApprove}
}

func TestOptimisticMessageKeepsItsIdentity(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, server *evetest.Server, _ *client.Client) {
		s := Observe(t, slowReceipts(server), store.Options{})
		var shapes log[string]
		s.Subscribe(func(snap *store.Snapshot) {
			if m := snap.Messages(); m.Len() > 0 {
				shapes.add(fmt.Sprint(m.At(0).ID(), m.Len() == 1 || m.Len() == 2 && m.Last().Role() == reducer.Assistant))
			}
		})
		time.AfterFunc(time.Millisecond, func() {
			Equal(t, "at once: texts", Texts(s.Snapshot().Conversation()), []string{"user: hello (submitted)"})
			Equal(t, "at once: status", s.Snapshot().Status(), "busy")
		})
		Send(t, s, "hello")
		Equal(t, "with the result", Texts(s.Snapshot().Conversation()), []string{"user: hello", "assistant: You said: hello"})
		for _, shape := range shapes.all() {
			Equal(t, "every snapshot", shape, s.Snapshot().Messages().At(0).ID()+"true")
		}
		Equal(t, "status", s.Snapshot().Status(), "idle")
		Equal(t, "most streams", server.Stats().PeakStreams, 1)
	})
}

func TestAnotherClientsEqualMessageIsNotOurs(t *testing.T) {
	bubble(t, "plain", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{SessionID: "root", PrepareSend: func(_ context.Context, m client.Message) (client.Message, error) {
			Send(t, c.Attach(client.Cursor{SessionID: "root"}), "say same")
			return m, nil
		}})
		d := Must(s.Send(t.Context(), client.Text("say same")))
		Must(d.Result(t.Context()))
		messages := s.Snapshot().Messages()
		ours, _ := s.Snapshot().View().Delivery(d.DeliveryID)
		Equal(t, "messages", texts(s)[2:], []string{"user: say same", "assistant: same", "user: say same", "assistant: same"})
		Equal(t, "the first is ours", strings.HasPrefix(messages.At(2).ID(), "optimistic:"), false)
		Equal(t, "the second is ours", strings.HasPrefix(messages.At(4).ID(), "optimistic:"), true)
		Equal(t, "which is ours: turn id", messages.At(4).Metadata().TurnID, ours.TurnID)
	})
}

func TestFailedMessageStaysInPlace(t *testing.T) {
	for _, hidden := range []bool{false, true} {
		bubble(t, "plain", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
			refusal := errors.New("not now")
			s := Observe(t, c, store.Options{SessionID: "root", NoOptimistic: hidden, PrepareSend: func(_ context.Context, m client.Message) (client.Message, error) {
				if m.Parts[0] == client.TextPart("bad") {
					return m, refusal
				}
				return client.Text("say prepared"), nil
			}})
			Wait(t, s, store.CaughtUp)
			Is(t, Err(s.Send(t.Context(), client.Text("bad", client.FilePart{MediaType: "a/b", Filename: "f"}))), refusal)
			Is(t, s.Snapshot().Err(), refusal)
			Is(t, Err(s.Send(t.Context(), client.Text(""))), client.ErrInvalidMessage)
			Send(t, s, "good")
			Equal(t, "messages", texts(s)[2:], []string{"user: bad (failed)", "user: say prepared", "assistant: prepared"})
		})
	}
}

func TestMessageThatNoTurnTakesFails(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		Must(s.Send(t.Context(), client.Text("stall")))
		queued := Must(s.Send(t.Context(), client.Text("later")))
		Must(s.End(t.Context(), ""))
		Is(t, Err(queued.Result(t.Context())), client.ErrIncomplete)
		Equal(t, "last message", texts(s)[2], "user: later (failed)")
		Equal(t, "status", s.Snapshot().Status(), "idle")
		Is(t, Err(s.Send(t.Context(), client.Text("more"))), client.ErrNotActive)
	})
}

func TestCancelRightAfterTheFirstSend(t *testing.T) {
	for _, delay := range []time.Duration{0, 15 * time.Millisecond, 25 * time.Millisecond, time.Second} {
		bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
			s := store.New(c, nil)
			go func() { Must(s.Send(t.Context(), client.Text("stall"))) }()
			synctest.Wait()
			time.Sleep(delay)
			Equal(t, "outcome", Must(Must(s.Cancel(t.Context())).Result(t.Context())).Outcome, event.Applied)
			turns := s.Snapshot().View().Turns()
			Equal(t, "after: turns", len(turns), 1)
			Equal(t, "after: outcome", turns[0].Outcome, "cancelled")
			Equal(t, "after: texts", len(texts(s)), 2)
			Equal(t, "after: texts", texts(s)[0], "user: stall")
			Equal(t, "after: status", s.Snapshot().Status(), "idle")
		})
	}
}

func TestIdleCancelArmsNothing(t *testing.T) {
	bubble(t, "plain", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{SessionID: "root"})
		d := Must(s.Cancel(t.Context()))
		Equal(t, "results: status", Send(t, s, "slow 3").Status, "completed")
		Equal(t, "results: outcome", Must(d.Result(t.Context())).Outcome, "ignored")
	})
}

func TestSendDuringCatchUp(t *testing.T) {
	bubble(t, "", evetest.Options{Latency: time.Second, Pace: time.Second}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		session := Must(c.Create(t.Context()))
		ask := Send(t, session, "approval").Interactions[0]
		s := Observe(t, c, store.Options{SessionID: session.Cursor().SessionID})
		Must(s.Respond(t.Context(), approve(ask)))
		Wait(t, s, Says("Deployed"))

		late := Observe(t, c, store.Options{SessionID: session.Cursor().SessionID})
		Send(t, late, "say next")
		decided, _ := late.Snapshot().View().Interaction(ask.InteractionID)
		Equal(t, "messages", texts(late), []string{"user: approval", "assistant: Deployed to staging.", "user: say next", "assistant: next"})
		Equal(t, "answer", decided.Answer, approve(ask))
	})
}

func TestAnswerWhileTheTurnStreams(t *testing.T) {
	opts := paced
	opts.Agent = func(turn *evetest.Turn) { turn.Delegate("worker", evetest.Demo, "approval", "slow 100") }
	bubble(t, "", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{FollowAgents: observe.All})
		ask := Send(t, s, "go").Interactions[0]
		shown := func() *view.Interaction {
			return s.Snapshot().Messages().Last().Parts().At(0).(reducer.ToolPart).Interaction()
		}
		time.AfterFunc(time.Millisecond, func() {
			Equal(t, "before the receipt: status", shown().Status, "open")
			Equal(t, "before the receipt: answer", shown().Answer, approve(ask))
			Is(t, Err(s.Respond(t.Context(), approve(ask))), store.ErrNotOpen)
		})
		Equal(t, "status before", s.Snapshot().Status(), store.Busy)
		Must(Must(s.Respond(t.Context(), approve(ask))).Result(t.Context()))
		Equal(t, "after: outcome", shown().Outcome, "accepted")
		Equal(t, "after: answer", shown().Answer, approve(ask))
		Is(t, Err(s.Respond(t.Context(), approve(ask))), store.ErrNotOpen)
		Is(t, Err(s.Respond(t.Context(), event.Answer{InteractionID: "unknown", Text: "x"})), store.ErrNotOpen)
		Equal(t, "turns", len(s.Snapshot().View().Turns()), 1)
		Equal(t, "error", s.Snapshot().Err(), nil)
	})
}

func TestAnswerThatFailsIsTakenBack(t *testing.T) {
	opts := evetest.Options{Fault: func(r *http.Request, _ string) (fault evetest.Fault) {
		if r.Method == http.MethodPost {
			fault = evetest.Fault{Kind: evetest.Refuse, Status: 403}
		}
		return fault
	}}
	bubble(t, "approval-open", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{SessionID: "root"})
		before := Wait(t, s, store.CaughtUp)
		Is(t, Err(s.Respond(t.Context(), approve(before.View().Interactions()[0]))), client.ErrUnauthorized)
		SameJSON(t, "messages", s.Snapshot().Messages(), before.Messages())
		Is(t, s.Snapshot().Err(), client.ErrUnauthorized)
	})
}

func TestStoppedTurnLeavesNothingRunning(t *testing.T) {
	for _, message := range []string{"slow 99", "approval", "nest slow 99", "fail half"} {
		bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
			s := Observe(t, c, store.Options{FollowAgents: observe.All})
			Must(s.Send(t.Context(), client.Text(message)))
			time.Sleep(2 * time.Second)
			Must(Must(s.Cancel(t.Context())).Result(t.Context()))
			snap := Wait(t, s, store.TreeCaughtUp)
			for _, span := range trace.Of(snap.Conversation()).Walk() {
				if span.Open() {
					t.Errorf("%s: the %s %s is still %s", message, span.Kind, span.Name, span.State)
				}
			}
			Equal(t, message+": status", snap.Status(), "idle")
			Equal(t, message+": still streaming", strings.Contains(string(Must(snap.MarshalJSON())), "streaming"), false)
		})
	}
}

func TestNewSessionInMidReply(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{FollowAgents: observe.All})
		old := Must(s.Send(t.Context(), client.Text("delegate slow 30")))
		time.Sleep(time.Second)
		go func() { Is(t, Err(s.Send(t.Context(), client.Text("on its way"))), store.ErrReplaced) }()
		synctest.Wait()
		before := s.Snapshot()
		s.NewSession()
		empty := s.Snapshot()
		Equal(t, "the old delivery", Must(old.Result(t.Context())).Status, client.Completed)
		Equal(t, "since: snapshot", s.Snapshot() == empty, true)
		SameJSON(t, "since: conversation", empty.Conversation(), new(reducer.Conversation))
		Equal(t, "since: cursor", empty.Cursor(), client.Cursor{})
		Equal(t, "since: status", empty.Status(), "idle")
		Equal(t, "since: revision", empty.Revision() > before.Revision(), true)
		Equal(t, "since: open streams", openStreams(server), 0)
		Send(t, s, "say fresh")
		Equal(t, "messages", texts(s), []string{"user: say fresh", "assistant: fresh"})
	})
}

func TestLostRepliesRunOneTurn(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, server *evetest.Server, _ *client.Client) {
		s := Observe(t, Must(client.New(server.URL, &client.Options{HTTPClient: DropFirstReplies(server.HTTPClient().Transport)})), store.Options{})
		Must(Must(s.Respond(t.Context(), approve(Send(t, s, "approval").Interactions[0]))).Result(t.Context()))
		Send(t, s, "say once")
		time.Sleep(time.Minute)
		Equal(t, "messages", texts(s), []string{"user: approval", "assistant: Deployed to staging.", "user: say once", "assistant: once"})
	})
}

func TestConcurrentSendsShareOneSessionInOrder(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		go func() { Check(s.Prewarm(t.Context())) }()
		var want []string
		for i := range 4 {
			go func() { Must(s.Send(t.Context(), client.Text(fmt.Sprint("say ", i)))) }()
			synctest.Wait()
			want = append(want, fmt.Sprint("user: say ", i), fmt.Sprint("assistant: ", i))
		}
		time.Sleep(time.Minute)
		Equal(t, "messages", texts(s), want)
	})
}

func TestControls(t *testing.T) {
	bubble(t, "", paced, func(t *testing.T, server *evetest.Server, c *client.Client) {
		ctx, s := t.Context(), Observe(t, c, store.Options{})
		result := func(d *client.Delivery, err error) event.Outcome { return Must(Must(d, err).Result(ctx)).Outcome }
		all := func() []event.Outcome {
			return []event.Outcome{result(s.Cancel(ctx)), result(s.CancelTurn(ctx, "t")), result(s.Compact(ctx)), result(s.Clear(ctx)), result(s.End(ctx, ""))}
		}
		Equal(t, "never started", all(), []event.Outcome{"ignored", "ignored", "ignored", "ignored", "ignored"})
		Check(s.Reset(ctx))
		Equal(t, "requests", server.Stats().Requests, 0)

		Send(t, s, "hello")
		Equal(t, "started", all(), []event.Outcome{"ignored", "ignored", "applied", "applied", "applied"})
		Equal(t, "session", s.Snapshot().View().Session().Status, "ended")
		Equal(t, "messages", texts(s), nil)
		Check(s.Reset(ctx))

		id := Send(t, s, "hello").SessionID
		Check(s.Reset(ctx))
		Is(t, Err(c.Attach(client.Cursor{SessionID: id}).Send(ctx, client.Text("hi"))), client.ErrNotActive)
		Equal(t, "a new session", Send(t, s, "hello").SessionID != id, true)
	})
}

func TestMessageHeadersServeLaterReads(t *testing.T) {
	var last log[string]
	opts := evetest.Options{Authorize: func(r *http.Request) (string, bool) {
		last.add(r.Method + r.Header.Get("X-Token"))
		return "alice", true
	}}
	bubble(t, "plain", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{SessionID: "root"})
		synctest.Wait()
		Must(s.Send(t.Context(), client.Message{Parts: client.Text("hi").Parts, Header: http.Header{"X-Token": {" new"}}}))
		time.Sleep(61 * time.Second)
		Equal(t, "requests", last.all(), []string{"GET", "GET", "POSTnew", "GETnew"})
	})
}
