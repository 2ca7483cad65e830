package store_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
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
)

// weather is a fault that a test can switch on and off.
type weather struct {
	mu    sync.Mutex
	fault evetest.Fault
	only  func(*http.Request, string) bool
	times []time.Time // of the requests that it struck
}

func (w *weather) set(fault evetest.Fault) { w.setFor(nil, fault) }

func (w *weather) setFor(only func(*http.Request, string) bool, fault evetest.Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fault = fault
	w.only = only
}

func (w *weather) clear() { w.set(evetest.Fault{}) }

func (w *weather) strike(r *http.Request, sessionID string) evetest.Fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fault.Kind == 0 || w.only != nil && !w.only(r, sessionID) {
		return evetest.Fault{}
	}
	w.times = append(w.times, time.Now())
	return w.fault
}

func (w *weather) struck() []time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.times
}

func refusal(status int) evetest.Fault { return evetest.Fault{Kind: evetest.Refuse, Status: status} }
func page(status int) evetest.Fault    { return evetest.Fault{Kind: evetest.Page, Status: status} }

func reads(r *http.Request, _ string) bool { return r.Method == http.MethodGet }
func liveReads(r *http.Request, _ string) bool {
	return r.Method == http.MethodGet && !r.URL.Query().Has("follow")
}

// A standing is what a snapshot says of its reading.
type standing struct {
	Connection         string
	ConnectionErr, Err bool
}

func standingOf(s *store.Store) standing {
	synctest.Wait()
	snap := s.Snapshot()
	return standing{Connection: snap.Connection().State.String(), ConnectionErr: snap.Connection().Err != nil, Err: snap.Err() != nil}
}

var (
	live         = standing{Connection: "live"}
	reconnecting = standing{Connection: "reconnecting", ConnectionErr: true}
	closedByErr  = standing{Connection: "closed", ConnectionErr: true, Err: true}
)

func children(snap *store.Snapshot) map[string]int {
	counts := map[string]int{}
	for _, agent := range snap.Walk() {
		counts[strings.TrimSpace(string(agent.Observation.Status)+" "+string(agent.Observation.Reason))]++
	}
	return counts
}

// lag adds a line to sessions, and returns how long the store takes to show them all.
func lag(t *testing.T, server *evetest.Server, s *store.Store, ids ...string) time.Duration {
	t.Helper()
	for _, id := range ids {
		server.Session(id).Commit(event.UsageRecorded{Kind: "model"})
	}
	start := time.Now()
	for _, id := range ids {
		Wait(t, s, func(snap *store.Snapshot) bool {
			c := snap.Conversation()
			if agent, ok := c.Agent(id); ok {
				c = agent.Observation.Conversation
			}
			return c.View().Position() == len(server.Session(id).Lines())
		})
	}
	return time.Since(start)
}

func TestConnectionState(t *testing.T) {
	var w weather
	bubble(t, "plain", evetest.Options{Latency: time.Millisecond, Fault: w.strike}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		var reported log[error]
		s := Observe(t, c, store.Options{SessionID: "root", OnError: reported.add})
		Equal(t, "at first", standingOf(s), standing{Connection: "connecting"})
		time.Sleep(time.Second)
		Equal(t, "then", standingOf(s), live)

		w.set(refusal(503))
		time.Sleep(time.Hour)
		Equal(t, "in a long outage", standingOf(s), reconnecting)
		w.clear()
		time.Sleep(6 * time.Second)
		Equal(t, "after it", standingOf(s), live)

		w.set(refusal(401))
		time.Sleep(2 * time.Minute)
		Equal(t, "when refused", standingOf(s), closedByErr)
		Is(t, Err(s.Wait(t.Context(), Says("never"))), client.ErrUnauthorized)
		w.clear()
		Check(s.Resume(t.Context()))
		Equal(t, "resumed", standingOf(s), live)
		Equal(t, "messages", s.Snapshot().Messages().Len(), 2)
		Equal(t, "reports", len(reported.all()), 1)
	})
}

var passingFaults = []evetest.Fault{
	refusal(429), refusal(400), refusal(408), refusal(500), refusal(501),
	page(200), page(204), page(302), page(404), page(418), page(422), page(429), page(522),
	{Kind: evetest.LatePage}, {Kind: evetest.EndLease}, {Kind: evetest.End},
}

func TestOnlyADefiniteAnswerEndsARead(t *testing.T) {
	for _, fault := range passingFaults {
		var w weather
		bubble(t, "", evetest.Options{Fault: w.strike}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			server.Play("root", Tree(2, 1), 0)
			s := Observe(t, c, store.Options{SessionID: "root", FollowAgents: observe.All, OnError: func(err error) { t.Errorf("%+v: %v", fault, err) }})
			time.Sleep(time.Second)
			w.set(fault)
			time.Sleep(10 * time.Minute)
			if count := len(w.struck()); count < 3 || count > 3*600 {
				t.Errorf("%+v: %d requests in 10 minutes", fault, count)
			}
			w.clear()
			time.Sleep(time.Minute)
			what := fmt.Sprintf("after %+v", fault)
			Equal(t, what, standingOf(s), live)
			Equal(t, what, children(s.Snapshot()), map[string]int{"caught-up": 2})
			Equal(t, what+", the lag", lag(t, server, s, "root", "root.0", "root.1"), 0)
		})
	}
}

func TestOneShotReadsGetOverTheSameFaults(t *testing.T) {
	for _, fault := range passingFaults {
		var w weather
		bubble(t, "subagent", evetest.Options{Fault: w.strike}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
			briefly := func() {
				w.set(fault)
				time.AfterFunc(10*time.Second, w.clear)
			}
			Must(c.Health(t.Context()))
			briefly()
			snap := Must(store.Load(t.Context(), c, wholeTree))
			Equal(t, "children", children(snap), map[string]int{"caught-up": 1})
			briefly()
			Equal(t, "length", Must(c.Attach(snap.Cursor()).Len(t.Context())), 20)
			briefly()
			pool := store.NewPool(c, nil)
			defer pool.Close()
			s, _ := acquire(t, pool, caller("alice", ""), "root")
			Equal(t, "position", s.Snapshot().View().Position(), 20)
		})
	}
}

func TestLoadGetsEveryChildThroughARateLimit(t *testing.T) {
	for _, count := range []int{100, 1500} {
		for _, says := range []bool{true, false} {
			limit := evetest.RateLimit(50, time.Second)
			opts := evetest.Options{Fault: func(r *http.Request, id string) evetest.Fault {
				fault := limit(r, id)
				if !says {
					fault.RetryAfter = 0
				}
				return fault
			}}
			bubble(t, "", opts, func(t *testing.T, server *evetest.Server, c *client.Client) {
				server.Play("root", Tree(count, 1), 0)
				Equal(t, "children", children(Must(store.Load(t.Context(), c, wholeTree))), map[string]int{"caught-up": count})
			})
		}
	}
}

func TestLoadSaysWhatItCouldNotRead(t *testing.T) {
	var w weather
	bubble(t, "", evetest.Options{Fault: w.strike}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		server.Play("root", Tree(2, 1), 0)
		second := func(_ *http.Request, id string) bool { return id == "root.1" }
		w.setFor(second, page(522))
		snap, err := store.Load(t.Context(), c, wholeTree)
		Is(t, err, client.ErrGaveUp)
		Equal(t, "children", children(snap), map[string]int{"caught-up": 1, "unavailable transport": 1})

		w.setFor(second, evetest.Fault{Kind: evetest.Refuse, Status: 404, Code: "descendant_unavailable"})
		Equal(t, "if eve says why", children(Must(store.Load(t.Context(), c, wholeTree))), children(snap))
	})
}

func TestRetryAfterIsHonoured(t *testing.T) {
	for _, id := range []string{"root", "root.0"} {
		var w weather
		bubble(t, "", evetest.Options{Fault: w.strike}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			server.Play("root", Tree(1, 1), 0)
			s := Observe(t, c, *wholeTree)
			time.Sleep(time.Second)
			w.setFor(func(_ *http.Request, asked string) bool { return asked == id }, evetest.Fault{Kind: evetest.Refuse, Status: 429, RetryAfter: time.Minute})
			time.Sleep(time.Minute)
			for range 30 { // nor may a new observer or a hint cut the wait short
				time.Sleep(time.Minute / 2)
				s.Observe()
				server.Session("root").Commit(event.ChildSent{SessionID: "root.0", ChildDeliveryID: time.Now().String()})
			}
			times := w.struck()
			Equal(t, "enough requests", len(times) > 12, true)
			for i := 1; i < len(times); i++ {
				Equal(t, "the pause for "+id, times[i].Sub(times[i-1]), time.Minute)
			}
		})
	}
}

func TestWrongURLFailsQuickly(t *testing.T) {
	for cause, fault := range map[string]evetest.Fault{"text/html": page(200), "404": page(404), "redirect": page(302)} {
		var w weather
		w.set(fault)
		bubble(t, "plain", evetest.Options{Fault: w.strike}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
			start := time.Now()
			s := Observe(t, c, *wholeTree)
			_, err := s.Wait(t.Context(), store.CaughtUp)
			Is(t, err, client.ErrNotEve)
			if time.Since(start) > 2*time.Second || !strings.Contains(err.Error(), cause) {
				t.Errorf("after %v: %v", time.Since(start), err)
			}
			Equal(t, "the store", standingOf(s), closedByErr)
		})
	}
}

func TestStoreOpenedOfflineSaysSoAndRecovers(t *testing.T) {
	bubble(t, "plain", evetest.Options{}, func(t *testing.T, server *evetest.Server, _ *client.Client) {
		start := time.Now()
		c := Must(client.New(server.URL, &client.Options{HTTPClient: Offline(server.HTTPClient().Transport, start.Add(time.Hour))}))
		s := Observe(t, c, *wholeTree)
		Is(t, Err(s.Wait(t.Context(), store.CaughtUp)), client.ErrGaveUp)
		Equal(t, "it was quick", time.Since(start) < 2*time.Second, true)
		Equal(t, "offline", standingOf(s), standing{Connection: "reconnecting", ConnectionErr: true, Err: true})
		Equal(t, "status", s.Snapshot().Status(), store.Idle)
		time.Sleep(time.Hour + 6*time.Second)
		Equal(t, "online", standingOf(s), live)
		Equal(t, "messages", s.Snapshot().Messages().Len(), 2)
	})
}

func TestTokenFunctionMayFailHangOrPanic(t *testing.T) {
	for _, trouble := range []func() error{
		func() error { return errors.New("no token") },
		func() error { return client.ErrUnauthorized },
		func() error { panic("bug") },
		func() error {
			time.Sleep(time.Hour) // whatever its context says
			return nil
		},
	} {
		bubble(t, "subagent", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			defer time.Sleep(time.Hour)
			var broken atomic.Bool
			s := Observe(t, c.With(func(context.Context, http.Header) error {
				if broken.Load() {
					return trouble()
				}
				return nil
			}), *wholeTree)
			defer s.Close()
			time.Sleep(time.Second)
			broken.Store(true)
			time.Sleep(15 * time.Minute)
			Equal(t, "without a token", standingOf(s), reconnecting)
			broken.Store(false)
			time.Sleep(45 * time.Second)
			Equal(t, "with one", standingOf(s), live)
			Equal(t, "lag", lag(t, server, s, "root", s.Snapshot().View().Children()[0].SessionID), 0)
		})
	}
}

func TestSilentConnectionsAreReplaced(t *testing.T) {
	for http2, limit := range map[bool]time.Duration{false: 16 * time.Second, true: 31 * time.Second} {
		bubble(t, "", evetest.Options{HTTP2: http2}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			server.Play("root", Tree(3, 1), 0)
			s := Observe(t, c, *wholeTree)
			time.Sleep(time.Second)
			if !http2 {
				server.HTTPClient().CloseIdleConnections() // as the default transport does after 4 s
			}
			server.Silence()
			if http2 {
				time.AfterFunc(21*time.Second, func() {
					Equal(t, "while nothing answers", s.Snapshot().Connection().State, store.Reconnecting)
				})
			}
			if took := lag(t, server, s, "root", "root.0", "root.1", "root.2"); took > limit {
				t.Errorf("with HTTP/2 %v, the lines took %v", http2, took)
			}
			time.Sleep(time.Minute)
			Equal(t, "later", standingOf(s), live)
			Equal(t, "later lag", lag(t, server, s, "root", "root.0"), 0)
		})
	}
}

func TestOneHangingRequestSparesItsConnection(t *testing.T) {
	var w weather
	w.setFor(func(_ *http.Request, id string) bool { return id == "root.0" }, evetest.Fault{Kind: evetest.Hang})
	bubble(t, "", evetest.Options{HTTP2: true, Fault: w.strike}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		server.Play("root", Tree(1, 1), 0)
		s := Observe(t, c, *wholeTree)
		var states log[store.ConnectionState]
		time.Sleep(time.Second)
		s.Subscribe(func(snap *store.Snapshot) { states.add(snap.Connection().State) })
		time.Sleep(5 * time.Minute)
		for _, state := range states.all() {
			Equal(t, "the root", state, store.Live)
		}
	})
}

func TestReplyShowsThoughStreamsDoNotGetThrough(t *testing.T) {
	for _, fault := range []evetest.Fault{{Kind: evetest.HoldBack}, {Kind: evetest.Buffer}, {Kind: evetest.Hang}, page(502)} {
		var w weather
		w.setFor(liveReads, fault)
		bubble(t, "", evetest.Options{Fault: w.strike, Pace: 50 * time.Millisecond}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
			var finished log[*store.Snapshot]
			s := Observe(t, c, store.Options{FollowAgents: observe.All, OnFinish: finished.add})
			for _, message := range []string{"hello", "slow 100", "delegate slow 100", "hello"} {
				start := time.Now()
				Send(t, s, message)
				snap := Wait(t, s, store.TreeCaughtUp)
				turn, _ := snap.View().LatestTurn()
				if late := time.Since(turn.EndedAt.Time()); late > 5*time.Second {
					t.Errorf("%+v: %q took %v, and showed %v late", fault, message, time.Since(start), late)
				}
				time.Sleep(100 * time.Second)
			}
			Equal(t, "the store", standingOf(s), live)
			Equal(t, "finished turns", len(finished.all()), 4)
			for _, agent := range s.Snapshot().Walk() {
				Equal(t, "the child's reply", len(strings.Fields(agent.Observation.Conversation.Messages().Last().Text())), 100)
			}
		})
	}
}

func TestCallersTransferHeadersDoNoHarm(t *testing.T) {
	var w weather
	w.set(evetest.Fault{Kind: evetest.Compress})
	bubble(t, "plain", evetest.Options{Fault: w.strike}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := Observe(t, c.With(func(_ context.Context, header http.Header) error {
			header["accept-encoding"] = []string{"gzip"}
			return nil
		}), *wholeTree)
		Equal(t, "messages", Wait(t, s, store.CaughtUp).Messages().Len(), 2)
		Equal(t, "lag", lag(t, server, s, "root"), 0)
		Equal(t, "compressed responses", server.Stats().Faults, 1)
	})
}

func TestStrandedSessionIsNotBusy(t *testing.T) {
	var w weather
	w.setFor(liveReads, evetest.Fault{Kind: evetest.Refuse, Status: 409, Code: "session_stranded"})
	bubble(t, "", evetest.Options{Fault: w.strike}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		server.AddSession("root").Append(new(Script).Begin().Stream(2).Lines...)
		s := Observe(t, c, *wholeTree)
		Equal(t, "the store", standingOf(s), closedByErr)
		Is(t, s.Snapshot().Err(), client.ErrStranded)
		Equal(t, "status", s.Snapshot().Status(), store.Idle)
		Equal(t, "the reply", s.Snapshot().Messages().Last().Metadata().Status, reducer.Complete)
	})
}

// With no burst allowed, a stream that always came right behind a poll would never
// be admitted, and the children's last lines would be lost.
func TestStreamsGetThroughATightRateLimit(t *testing.T) {
	for _, limited := range []evetest.Fault{page(429), page(503), {Kind: evetest.Page, Status: 429, RetryAfter: time.Second}} {
		limit := evetest.RateLimit(1, 250*time.Millisecond)
		opts := evetest.Options{Lease: time.Hour, Fault: func(r *http.Request, id string) evetest.Fault {
			if limit(r, id).Kind != 0 {
				return limited
			}
			return evetest.Fault{}
		}}
		bubble(t, "", opts, func(t *testing.T, server *evetest.Server, c *client.Client) {
			tree := Tree(7, 1)
			for id := range tree.Children {
				tree.Children[id] = new(Script).Begin().Lines
			}
			server.Play("root", tree, 0)
			s := Observe(t, c, *wholeTree)
			time.Sleep(30 * time.Second)
			synctest.Wait()
			Equal(t, fmt.Sprintf("streams behind %+v", limited), server.Stats().LiveStreams, 8)
			Equal(t, "the store", standingOf(s), live)
		})
	}
}
