package client_test

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/view"
)

// inTurn gives each request the next fault, and records when it came.
func inTurn(times *[]time.Duration, faults ...evetest.Fault) evetest.Options {
	start := time.Now()
	return evetest.Options{Fault: func(*http.Request, string) (fault evetest.Fault) {
		if *times = append(*times, time.Since(start)); len(faults) > 0 {
			fault, faults = faults[0], faults[1:]
		}
		return fault
	}}
}

func play(t *testing.T, opts evetest.Options, name string) (*evetest.Server, *client.Session) {
	t.Helper()
	server, c := Serve(t, opts)
	return server, c.Attach(client.Cursor{SessionID: server.Play("root", Load(name).Recording, 0).ID()})
}

func drain(ctx context.Context, session *client.Session, opts *client.StreamOptions) (events []event.Event, err error) {
	for e, err := range session.Stream(ctx, opts) {
		if err != nil {
			return events, err
		}
		events = append(events, e)
	}
	return events, nil
}

func TestEveryCutLosesNothing(t *testing.T) {
	want := Events(Load("end").Root)
	for _, kind := range []evetest.FaultKind{evetest.Cut, evetest.End, evetest.Stall, evetest.EndLease} {
		for after := 0; after < len(Text(Load("end").Root)); after += 97 {
			synctest.Test(t, func(t *testing.T) {
				fault := evetest.Fault{Kind: kind, After: after, Unchunked: after%2 == 0}
				_, session := play(t, inTurn(new([]time.Duration), fault, fault), "end")
				Equal(t, "events", Must(drain(t.Context(), session, &client.StreamOptions{Bounded: after%3 == 0})), want)
			})
		}
	}
}

func TestBackoffAndSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Duration
		busy, progress := evetest.Fault{Kind: evetest.Refuse, Status: 503}, evetest.Fault{Kind: evetest.Cut, Align: evetest.BetweenLines}
		_, session := play(t, inTurn(&times, busy, busy, busy, progress, evetest.Fault{Kind: evetest.Hang}, evetest.Fault{Kind: evetest.Stall}), "end")
		Must(drain(t.Context(), session, nil))
		const ms = time.Millisecond
		for i, want := range [][2]time.Duration{{0, 250 * ms}, {0, 500 * ms}, {0, 1000 * ms}, {0, 250 * ms}, {30_000 * ms, 500 * ms}, {30_000 * ms, 1000 * ms}} {
			if pause := times[i+1] - times[i] - want[0]; pause > want[1] || pause < want[1]*3/4 {
				t.Errorf("pause %d was %v, want up to %v", i, pause, want[1])
			}
		}
	})
}

func TestReconnectPolicy(t *testing.T) {
	refuse := func(status int) evetest.Fault { return evetest.Fault{Kind: evetest.Refuse, Status: status} }
	for name, c := range map[string]struct {
		opts     client.StreamOptions
		fault    evetest.Fault
		requests int
		fails    bool
	}{
		"default":         {client.StreamOptions{}, refuse(503), 12, true},
		"rate limited":    {client.StreamOptions{}, refuse(429), 12, true},
		"definite":        {client.StreamOptions{}, refuse(401), 1, true},
		"not listed":      {client.StreamOptions{Reconnect: &client.ReconnectPolicy{Statuses: []int{503}}}, refuse(429), 1, true},
		"stranded":        {client.StreamOptions{}, evetest.Fault{Kind: evetest.Refuse, Status: 409, Code: "session_stranded"}, 1, true},
		"tuned":           {client.StreamOptions{Reconnect: &client.ReconnectPolicy{MaxAttempts: 3, Statuses: []int{429}}}, refuse(429), 3, true},
		"live drops":      {client.StreamOptions{}, evetest.Fault{Kind: evetest.Cut}, 21, false},
		"bounded drops":   {client.StreamOptions{Bounded: true}, evetest.Fault{Kind: evetest.End}, 12, true},
		"off":             {client.StreamOptions{Reconnect: &client.ReconnectPolicy{Disabled: true}}, evetest.Fault{Kind: evetest.EndLease}, 1, false},
		"off and bounded": {client.StreamOptions{Bounded: true, Reconnect: &client.ReconnectPolicy{Disabled: true}}, evetest.Fault{Kind: evetest.EndLease}, 1, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var times []time.Duration
			_, session := play(t, inTurn(&times, slices.Repeat([]evetest.Fault{c.fault}, 20)...), "end")
			_, err := drain(t.Context(), session, &c.opts)
			Equal(t, name+": requests", len(times), c.requests)
			Equal(t, name+": fails", err != nil, c.fails)
		})
	}
}

func TestHealthyStreamLastsAndRenewsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Duration
		server, _ := play(t, inTurn(&times), "plain")
		impatient := *server.HTTPClient()
		impatient.Timeout = time.Second
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour+time.Second)
		defer cancel()
		_, err := drain(ctx, Must(client.New(server.URL, &client.Options{HTTPClient: &impatient})).Attach(client.Cursor{SessionID: "root"}), nil)
		Is(t, err, context.DeadlineExceeded)
		Equal(t, "requests", len(times), 61)
		Equal(t, "the time of the last", times[len(times)-1], time.Hour)
	})
}

func TestBoundedReadKeepsItsFirstEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, session := play(t, inTurn(new([]time.Duration), evetest.Fault{Kind: evetest.Cut, After: 900}), "plain")
		time.AfterFunc(time.Millisecond, func() { server.Session("root").Commit(event.SessionEnded{Outcome: event.Completed}) })
		Equal(t, "events", Must(drain(t.Context(), session, &client.StreamOptions{Bounded: true})), Events(Load("plain").Root))
	})
}

func TestBreakClosesTheBodyAndKeepsWholeLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var open atomic.Int64
		server, _ := Serve(t, evetest.Options{})
		c := Must(client.New(server.URL, &client.Options{HTTPClient: CountBodies(server.HTTPClient().Transport, &open)}))
		session, d, err := c.Start(t.Context(), client.Text("stall"))
		Check(err)
		for e, err := range session.Stream(t.Context(), nil) {
			if Must(e, err).Type() == "turn.started" {
				Equal(t, "cursor in mid-line", session.Cursor().StreamIndex, e.Meta.Position.Line)
				break
			}
		}
		for _, err := range d.Stream(t.Context()) {
			Check(err)
			break
		}
		for _, err := range session.Batches(t.Context(), event.Checkpoint{}, nil) {
			Check(err)
			break
		}
		synctest.Wait()
		Equal(t, "open bodies", int(open.Load()), 0)
		Equal(t, "streams", server.Stats().OpenStreams, 0)
	})
}

func TestBadLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		server, _ := Serve(t, evetest.Options{})
		stream := server.AddSession("root")
		stream.Append("oops", `{"at":"x","facts":[{"type":"data.emitted","data":1}]}`, strings.Repeat("x", 101))
		opts := client.Options{HTTPClient: server.HTTPClient(), MaxLine: 100, Logger: slog.New(slog.NewTextHandler(&log, nil))}
		events, err := drain(t.Context(), Must(client.New(server.URL, &opts)).Attach(client.Cursor{SessionID: "root"}), nil)
		Is(t, err, event.ErrLineTooLong)
		Equal(t, "event", events[0].Meta.Position.Line, 1)
		Equal(t, "requests", server.Stats().Requests, 1)
		Equal(t, "log", strings.Count(log.String(), "line=0"), 1)
	})
}

func TestResultIsWholeOrAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, c := Serve(t, evetest.Options{})
		session, d, err := c.Start(t.Context(), client.Text("stall"))
		Check(err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		Is(t, Err(d.Result(ctx)), context.DeadlineExceeded)
		events, _, _ := session.Snapshot(t.Context())
		Equal(t, "idle after detaching", view.Of(events...).Idle(), false)

		server.Session(d.SessionID).Commit(event.SessionEnded{Outcome: event.Failed})
		Is(t, Err(d.Result(t.Context())), client.ErrIncomplete, client.ErrSessionFailed)
	})
}

func TestEndSucceedsThoughItsHistoryIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, session := play(t, evetest.Options{}, "plain")
		d := Must(session.End(t.Context(), ""))
		server.Session("root").Expire()
		Equal(t, "ended", Must(d.Result(t.Context())).SessionEnded, true)
	})
}

func TestChildrenGoEightDeep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, c := Serve(t, evetest.Options{})
		reader := &c.Attach(client.Cursor{SessionID: server.Play("root", Tree(1, 9), 0).ID()}).Reader
		for depth := 1; depth <= 9; depth++ {
			events, _, err := reader.Snapshot(t.Context())
			opened := slices.IndexFunc(Must(events, err), func(e event.Event) bool { return e.Type() == "child.opened" })
			reader, err = reader.Child(events[opened])
			Equal(t, "refused", err != nil, depth == 9)
		}
	})
}
