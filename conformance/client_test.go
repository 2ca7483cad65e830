package conformance

import (
	"cmp"
	"errors"
	"iter"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/view"
)

func TestClientAgainstEvetest(t *testing.T) {
	server := evetest.NewServer(&evetest.Options{Pace: time.Millisecond, Authorize: func(r *http.Request) (string, bool) {
		user := cmp.Or(r.Header.Get("X-Demo-User"), "alice")
		return strings.TrimPrefix(user, "anonymous"), true
	}})
	t.Cleanup(server.Close)
	testClient(t, server.URL)
}

// A subject is a new session, and the means to reach it.
type subject struct {
	*client.Session
	client *client.Client
	url    string
}

// testClient is the one set of client tests, for evetest and for eve alike.
func testClient(t *testing.T, url string) {
	t.Helper()
	for name, test := range map[string]func(*testing.T, subject){
		"health, info and prewarm": inspecting, "two turns": twoTurns, "repeated reads": repeatedReads, "ways to read": waysToRead,
		"approval": approval, "question": question, "failed turn": failedTurn, "cancel": cancelling, "queue": queueing,
		"compact, clear and end": controls, "files and context": attachments, "structured output": structuredOutput,
		"children": children, "lost replies": lostReplies, "steering": steering, "sign-in": signingIn,
		"refused answer": refusedAnswer, "several requests": severalRequests, "forwarded principal": forwarding,
		"anonymous caller": anonymousCaller, "own route": ownRoute,
	} {
		t.Run(name, func(t *testing.T) {
			c := Must(client.New(url, nil))
			test(t, subject{Must(c.Create(Context(t))), c, url})
		})
	}
}

func (s subject) view(t *testing.T) *view.View {
	t.Helper()
	events, _, err := s.Snapshot(Context(t))
	Check(err)
	return view.Of(events...)
}

func collect(events iter.Seq2[event.Event, error]) (all []event.Event) {
	for e, err := range events {
		all = append(all, Must(e, err))
	}
	return all
}

func first[T event.Data](events iter.Seq2[event.Event, error]) (event.Event, T) {
	for e, err := range events {
		if data, ok := Must(e, err).Data.(T); ok {
			return e, data
		}
	}
	panic("the stream ended without the event")
}

// An ending is how a delivery settled.
type ending struct {
	Status       client.Status
	Outcome      event.Outcome
	SessionEnded bool
}

var (
	handled = ending{Status: client.Completed, Outcome: event.Handled}
	applied = ending{Status: client.Completed, Outcome: event.Applied}
	ignored = ending{Status: client.Completed, Outcome: event.Ignored}
)

func outcome(t *testing.T) func(*client.Delivery, error) ending {
	t.Helper()
	return func(d *client.Delivery, err error) ending {
		res := Must(Must(d, err).Result(Context(t)))
		return ending{Status: res.Status, Outcome: res.Outcome, SessionEnded: res.SessionEnded}
	}
}

func inspecting(t *testing.T, s subject) {
	ctx := Context(t)
	Equal(t, "health", Must(s.client.Health(ctx)).Status, "ready")
	Is(t, Err(s.client.Info(ctx)), client.ErrUnauthorized)
	Equal(t, "prewarm", Must(s.Prewarm(ctx)), client.PrewarmReady)
	Equal(t, "lines", Must(s.Len(ctx)), 0)
	Is(t, Err(s.client.Attach(client.Cursor{SessionID: "nobody"}).Send(ctx, client.Text("hi"))), client.ErrNotActive)
}

func twoTurns(t *testing.T, s subject) {
	session, d, err := s.client.Start(Context(t), client.Text("hello"))
	Check(err)
	Equal(t, "first reply", Must(d.Result(Context(t))).Reply, "You said: hello")
	// A stale cursor must not bring the first turn's result back.
	res := Send(t, s.client.Attach(client.Cursor{SessionID: d.SessionID}), "say <b>é🙂</b>")
	Equal(t, "second result: status", res.Status, "completed")
	Equal(t, "second result: outcome", res.Outcome, "handled")
	Equal(t, "second result: reply", res.Reply, "<b>é🙂</b>")
	Equal(t, "second result: err", res.Err, nil)
	if session.Cursor().StreamIndex == 0 {
		t.Error("the cursor did not advance")
	}
}

func repeatedReads(t *testing.T, s subject) {
	ctx := Context(t)
	d := Must(s.Send(ctx, client.Text("slow 3")))
	var reads sync.WaitGroup
	var streams [3][]event.Event
	var replies [3]string
	for i := range 3 {
		reads.Go(func() { streams[i] = collect(d.Stream(ctx)) })
		reads.Go(func() { replies[i] = Must(d.Result(ctx)).Reply })
	}
	reads.Wait()
	late := collect(d.Stream(ctx))
	Equal(t, "streams", streams, [3][]event.Event{late, late, late})
	Equal(t, "replies", replies, [3]string{"The quick brown", "The quick brown", "The quick brown"})
	Equal(t, "last event", late[len(late)-1].Type(), "delivery.settled")
}

func waysToRead(t *testing.T, s subject) {
	ctx := Context(t)
	Send(t, s, "weather")
	events, end, err := s.Snapshot(ctx)
	Check(err)
	Equal(t, "end", end.StreamIndex, Must(s.Len(ctx)))
	from := func(line int) (rest []event.Position) {
		for _, e := range events {
			if e.Meta.Position.Line >= line {
				rest = append(rest, e.Meta.Position)
			}
		}
		return rest
	}
	for start, line := range map[int]int{0: 0, 4: 4, -2: end.StreamIndex - 2, -999: 0, 999: 999} {
		fresh := s.client.Attach(client.Cursor{SessionID: end.SessionID})
		var got []event.Position
		for _, e := range collect(fresh.Stream(ctx, &client.StreamOptions{StartIndex: &start, Bounded: true})) {
			got = append(got, e.Meta.Position)
		}
		Equal(t, "positions", got, from(line))
		Equal(t, "the cursor advanced", fresh.Cursor().StreamIndex > 0, start == 0 || start == 4)
	}
	last, _ := first[event.DeliverySettled](s.Stream(ctx, &client.StreamOptions{StartIndex: new(-1)}))
	Equal(t, "last line", last.Meta.Position.Line, end.StreamIndex-1)
}

func approval(t *testing.T, s subject) {
	for option, state := range map[string]view.CallState{event.OptionApprove: view.CallCompleted, event.OptionDeny: view.CallRejected} {
		res := Send(t, s, "approval")
		ask := res.Interactions[0]
		Equal(t, "request: status", res.Status, "awaiting-input")
		Equal(t, "request: kind", ask.Request.Kind, "approval")
		Equal(t, "request: name", ask.Call.Name, "deploy")
		Equal(t, "request: idle", s.view(t).Idle(), true)
		answer := event.Answer{InteractionID: ask.InteractionID, OptionID: option}
		Equal(t, "result", outcome(t)(s.Respond(Context(t), answer)), handled)
		call, _ := s.view(t).Call(ask.Call.CallID)
		Equal(t, "state", call.State, state)
	}
}

func question(t *testing.T, s subject) {
	for _, message := range []string{"question", "delegate question"} {
		ask := Send(t, s, message).Interactions[0]
		d := Must(s.Respond(Context(t), event.Answer{InteractionID: ask.InteractionID, OptionID: "Blue"}))
		if reply := Must(d.Result(Context(t))).Reply; !strings.Contains(reply, "Blue") {
			t.Errorf("%s: reply = %q", message, reply)
		}
	}
}

func failedTurn(t *testing.T, s subject) {
	res := Send(t, s, "fail Half")
	Is(t, res.Err, client.ErrTurnFailed)
	failure, _ := errors.AsType[client.Failure](res.Err)
	Equal(t, "failure: status", res.Status, "failed")
	Equal(t, "failure: reply", res.Reply, "")
	Equal(t, "failure: code", failure.Info.Code, "MODEL_CALL_FAILED")
}

func cancelling(t *testing.T, s subject) {
	ctx := Context(t)
	for _, guarded := range []bool{true, false} {
		d := Must(s.Send(ctx, client.Text("stall")))
		delta, _ := first[event.ContentDelta](d.Stream(ctx))
		if guarded {
			Equal(t, "guarded", outcome(t)(s.CancelTurn(ctx, delta.Scope.TurnID)), applied)
		} else {
			Equal(t, "unguarded", outcome(t)(s.Cancel(ctx)), applied)
		}
		Equal(t, "the message", outcome(t)(d, nil), ending{Status: client.Cancelled, Outcome: event.Handled})
	}
	Send(t, s, "approval")
	Equal(t, "null guard", outcome(t)(s.CancelTurn(ctx, "")), ignored)
	Equal(t, "another turn", outcome(t)(s.CancelTurn(ctx, "no such turn")), ignored)
	_, active := s.view(t).ActiveTurn()
	Equal(t, "still active", active, true)
}

func queueing(t *testing.T, s subject) {
	ctx, queued := Context(t), client.Text("say next")
	queued.Policy = client.Queue
	running := Must(s.Send(ctx, client.Text("slow 4")))
	Equal(t, "queued reply", Must(Must(s.Send(ctx, queued)).Result(ctx)).Reply, "next")
	Equal(t, "running reply", Must(running.Result(ctx)).Reply, "The quick brown fox")
}

func controls(t *testing.T, s subject) {
	ctx := Context(t)
	Send(t, s, "hello")
	Equal(t, "compact", outcome(t)(s.Compact(ctx)), applied)
	Equal(t, "turns after compact", len(s.view(t).Conversation()), 1)
	Equal(t, "clear", outcome(t)(s.Clear(ctx)), applied)
	Equal(t, "turns after clear", len(s.view(t).Conversation()), 0)
	Equal(t, "end", outcome(t)(s.End(ctx, "done")), ending{Status: client.Completed, Outcome: event.Applied, SessionEnded: true})
	all := collect(s.Stream(ctx, &client.StreamOptions{StartIndex: new(0)}))
	Equal(t, "a live read ends with", all[len(all)-1].Type(), "session.ended")
	Is(t, Err(s.Send(ctx, client.Text("hello"))), client.ErrNotActive)
}

func attachments(t *testing.T, s subject) {
	m := client.Text("say Got it.", client.FilePart{MediaType: "text/csv", Filename: "a.csv", Data: []byte("a,b\n1,2\n")})
	m.ClientContext = struct{ Page string }{"/billing"}
	_, consumed := first[event.DeliveryConsumed](Must(s.Send(Context(t), m)).Stream(Context(t)))
	file := consumed.Parts[1]
	Equal(t, "file: kind", file.Kind, "file")
	Equal(t, "file: media type", file.MediaType, "text/csv")
	Equal(t, "file: filename", file.Filename, "a.csv")
	Equal(t, "file: size", file.Size, event.Some[int64](8))
}

func structuredOutput(t *testing.T, s subject) {
	type summary struct {
		Title string   `json:"title" jsonschema:"a short title"`
		Count int      `json:"count"`
		Tags  []string `json:"tags"`
	}
	want := summary{"Scripted", 3, []string{"a", "b"}}
	got, _, err := client.Ask[summary](Context(t), s, client.Text("hello"))
	Equal(t, "by type", Must(got, err), want)
	m := client.Text("hello")
	m.OutputSchema = `{"type":"object"}`
	SameJSON(t, "by schema", Must(Must(s.Send(Context(t), m)).Result(Context(t))).Data, want)
}

func children(t *testing.T, s subject) {
	ctx, reader := Context(t), &s.client.Attach(s.Cursor()).Reader
	Send(t, s, "nest")
	for range 3 {
		opened, _ := first[event.ChildOpened](reader.Stream(ctx, nil))
		reader = Must(reader.Child(opened))
	}
	_, call := first[event.CallRequested](reader.Stream(ctx, nil))
	Equal(t, "the deepest call", call.Capability.Name, "weather")
}

func lostReplies(t *testing.T, s subject) {
	ctx := Context(t)
	lossy := Must(client.New(s.url, &client.Options{HTTPClient: DropFirstReplies(http.DefaultTransport)}))
	session, d, err := lossy.Start(ctx, client.Text("approval"))
	s.Session = Must(session, err)
	answer := event.Answer{InteractionID: Must(d.Result(ctx)).Interactions[0].InteractionID, OptionID: event.OptionApprove}
	Equal(t, "answer", outcome(t)(s.Respond(ctx, answer)), handled)
	Send(t, s, "hello")
	v := s.view(t)
	Equal(t, "turns", len(v.Turns()), 2)
	Equal(t, "deliveries", len(v.Deliveries(view.DeliveryFilter{})), 3)
	Is(t, Err(s.Compact(ctx)), client.ErrOutcomeUnknown)
	Is(t, Err(s.Clear(ctx)), client.ErrOutcomeUnknown)
	Is(t, Err(s.Cancel(ctx)), client.ErrOutcomeUnknown)
	Equal(t, "the end", Must(Must(s.End(ctx, "")).Result(ctx)).SessionEnded, true)
	Equal(t, "deliveries, one for each command", len(s.view(t).Deliveries(view.DeliveryFilter{})), 7)
}
