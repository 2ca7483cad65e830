package store_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func TestRecordedTreesMatchEve(t *testing.T) {
	for _, rec := range Recordings() {
		for _, interval := range []time.Duration{0, time.Millisecond} {
			synctest.Test(t, func(t *testing.T) {
				server, c := Serve(t, evetest.Options{})
				server.Play(rec.ID, rec.Recording, interval)
				s := Observe(t, c, store.Options{SessionID: rec.ID, FollowAgents: observe.All})
				time.Sleep(1000 * interval)
				snap, want := Wait(t, s, store.TreeCaughtUp), rec.Expected("expected.json")
				if len(rec.Children) > 0 {
					tree := rec.Expected("expected-tree.json")
					want["messages"], want["agents"] = tree["messages"], tree["agents"]
				}
				SameJSON(t, rec.Name, Describe(snap.Conversation()), want)
			})
		}
	}
}

// bubble runs a test with a server that has the recording as "root".
func bubble(t *testing.T, name string, opts evetest.Options, test func(*testing.T, *evetest.Server, *client.Client)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, c := Serve(t, opts)
		if name != "" {
			server.Play("root", Load(name).Recording, 0)
		}
		test(t, server, c)
	})
}

func openStreams(server *evetest.Server) int {
	synctest.Wait()
	return server.Stats().OpenStreams
}

// A log collects values from other goroutines.
type log[T any] struct {
	mu     sync.Mutex
	values []T
}

func (l *log[T]) add(value T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.values = append(l.values, value)
}

func (l *log[T]) all() []T {
	synctest.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.values)
}

func TestObservationIsCounted(t *testing.T) {
	bubble(t, "subagent-nested", evetest.Options{}, func(t *testing.T, server *evetest.Server, _ *client.Client) {
		var bodies atomic.Int64
		c := Must(client.New(server.URL, &client.Options{HTTPClient: CountBodies(server.HTTPClient().Transport, &bodies)}))
		s := store.New(c, &store.Options{SessionID: "root", FollowAgents: observe.All})
		s.Subscribe(func(*store.Snapshot) {})
		time.Sleep(time.Minute)
		Equal(t, "requests before Observe", server.Stats().Requests, 0)

		first, second := s.Observe(), s.Observe()
		first()
		first()
		Equal(t, "streams with one observer", openStreams(server), 4)
		second()
		Equal(t, "streams", openStreams(server), 0)
		Equal(t, "bodies with none", int(bodies.Load()), 0)
		for _, agent := range s.Snapshot().Walk() {
			Equal(t, "a child: status", agent.Observation.Status, "interrupted")
			Equal(t, "a child: reason", agent.Observation.Reason, "detached")
			Equal(t, "a child: position", agent.Observation.Position() > 0, true)
		}

		s.Observe()
		Equal(t, "streams when shown again", openStreams(server), 4)
		s.Close()
		Equal(t, "streams", openStreams(server), 0)
		Equal(t, "bodies after Close", int(bodies.Load()), 0)
		Is(t, s.Resume(t.Context()), store.ErrClosed)
		Equal(t, "snapshots after Close", len(slices.Collect(s.Watch(t.Context()))), 1)
	})
}

func TestResumeReadsOnlyTheRoot(t *testing.T) {
	bubble(t, "subagent", evetest.Options{Latency: time.Second}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := store.New(c, &store.Options{SessionID: "root", FollowAgents: observe.All})
		time.AfterFunc(time.Millisecond, func() { Equal(t, "status", s.Snapshot().Status(), store.Resuming) })
		Check(s.Resume(t.Context()))
		agent := slices.Collect(s.Snapshot().Conversation().Agents())[0]
		Equal(t, "after: status", s.Snapshot().Status(), "idle")
		Equal(t, "after: stream index", s.Snapshot().Cursor().StreamIndex, 20)
		Equal(t, "after: position", agent.Observation.Position(), 0)
		Equal(t, "after: open streams", openStreams(server), 0)
		Is(t, store.New(c, nil).Resume(t.Context()), store.ErrNoSession)
	})
}

func TestSavedEventsShowAtOnceAndAreNotRepeated(t *testing.T) {
	rec := Load("multi-turn")
	all := Events(rec.Root)
	for cut := range all {
		bubble(t, rec.Name, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
			var seen log[event.Position]
			s := store.New(c, &store.Options{
				Cursor: client.Cursor{SessionID: "root", StreamIndex: 25}, Events: all[:cut],
				OnEvent: func(e event.Event) { seen.add(e.Meta.Position) },
			})
			line := all[cut].Meta.Position.Line
			SameJSON(t, "before reading", Describe(s.Snapshot().Conversation()), Describe(Fold(rec.Root[:line])))
			Check(s.Resume(t.Context()))
			SameJSON(t, "after", Describe(s.Snapshot().Conversation()), rec.Expected("expected.json"))
			Equal(t, "first new event", seen.all()[0], event.Position{Line: line})
		})
	}
}

func TestFollowWhileClosesOnlyTheRoot(t *testing.T) {
	bubble(t, "subagent", evetest.Options{Pace: time.Millisecond}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{SessionID: "root", FollowAgents: observe.All, FollowWhile: func(v *view.View) bool { return !v.Idle() }})
		Equal(t, "streams", openStreams(server), 1)
		Equal(t, "connection", s.Snapshot().Connection(), store.Connection{State: store.Closed})
		child := s.Snapshot().View().Children()[0].SessionID
		server.Session(child).Commit(event.SessionEnded{Outcome: event.Completed})
		Equal(t, "streams once the child has ended", openStreams(server), 0)

		Equal(t, "reply", Send(t, s, "say again").Reply, "again")
		Equal(t, "streams after a command", openStreams(server), 0)
		other := Must(c.Attach(s.Snapshot().Cursor()).Send(t.Context(), client.Text("say elsewhere")))
		Check(s.Follow(other.Receipt))
		Equal(t, "status while following", s.Snapshot().Status(), store.Busy)
		Wait(t, s, Says("elsewhere"))
		time.Sleep(time.Second)
		Equal(t, "streams after following", openStreams(server), 0)
		if s.Follow(client.Receipt{SessionID: "another", DeliveryID: "d"}) == nil {
			t.Error("another session's receipt was followed")
		}
	})
}

func TestCallbacks(t *testing.T) {
	bubble(t, "failed-turn", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		var calls log[string]
		var events log[event.Event]
		var cursors log[client.Cursor]
		s := Observe(t, c, store.Options{
			SessionID: "root", OnSessionChange: cursors.add,
			OnEvent: func(e event.Event) {
				time.Sleep(time.Second)
				events.add(e)
			},
			OnError:  func(err error) { calls.add(fmt.Sprint("error ", errors.Is(err, client.ErrTurnFailed))) },
			OnFinish: func(snap *store.Snapshot) { calls.add("finish " + snap.Messages().Last().Text()) },
		})
		start := time.Now()
		Send(t, s, "fail half")
		Is(t, s.Snapshot().Err(), client.ErrTurnFailed)
		Send(t, s, "say one")
		Equal(t, "error", s.Snapshot().Err(), nil)
		Equal(t, "delay", time.Since(start), 0)
		end := s.Snapshot().Cursor()
		s.NewSession()

		time.Sleep(time.Hour)
		Equal(t, "calls", calls.all(), []string{"error true", "finish half", "finish one"})
		Equal(t, "events", events.all(), Events(server.Session("root").Lines()))
		Equal(t, "last cursors", cursors.all()[len(cursors.all())-2:], []client.Cursor{end, {}})
	})
}

func TestRecordedFailureIsShownButNotReported(t *testing.T) {
	bubble(t, "failed-session", evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{SessionID: "root", OnError: func(err error) { t.Error(err) }})
		Is(t, Wait(t, s, store.CaughtUp).Err(), client.ErrSessionFailed)
		synctest.Wait()
	})
}

func TestUserCodeMayBeSlowPanicAndReenter(t *testing.T) {
	bubble(t, "subagent-fanout", evetest.Options{Pace: time.Millisecond}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		var s *store.Store
		var panics log[string]
		var slow, steady log[uint64]
		reenter := func() {
			s.Observe()()
			s.Subscribe(func(*store.Snapshot) {})()
			Check(s.Follow(client.Receipt{}))
			panic("bug")
		}
		answer := sync.OnceFunc(func() { Send(t, s, "say from a callback") })
		s = store.New(c, &store.Options{
			SessionID:    "root",
			FollowAgents: func(observe.Child) bool { reenter(); return true },
			FollowWhile:  func(*view.View) bool { reenter(); return false },
			OnEvent:      func(event.Event) { reenter() },
			OnFinish:     func(*store.Snapshot) { answer(); reenter() },
			OnError:      func(err error) { panics.add(err.Error()); reenter() },
		})
		defer time.Sleep(time.Hour) // for the slow subscriber
		defer s.Close()
		s.Observe()
		s.Subscribe(func(*store.Snapshot) { reenter() })
		s.Subscribe(func(snap *store.Snapshot) { time.Sleep(time.Minute); slow.add(snap.Revision()) })
		s.Subscribe(func(snap *store.Snapshot) { steady.add(snap.Revision()) })

		start := time.Now()
		Send(t, s, "slow 30")
		Wait(t, s, Says("from a callback"))
		if time.Since(start) > time.Second {
			t.Errorf("reading was held up for %v", time.Since(start))
		}
		time.Sleep(3 * time.Minute)
		for _, seen := range [][]uint64{slow.all(), steady.all()} {
			Equal(t, "in order", slices.IsSorted(seen), true)
			Equal(t, "to the last", seen[len(seen)-1], s.Snapshot().Revision())
		}
		for _, name := range []string{"FollowAgents", "FollowWhile", "OnEvent", "OnFinish", "a subscriber"} {
			Equal(t, name+" reported", slices.Contains(panics.all(), "store: panic in "+name+": bug"), true)
		}
		Equal(t, "a child's reason", slices.Collect(s.Snapshot().Conversation().Agents())[0].Observation.Reason, "predicate")
	})
}

func TestWatchEveryAndSelect(t *testing.T) {
	bubble(t, "", evetest.Options{Pace: 10 * time.Millisecond}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var frames log[*store.Snapshot]
		var statuses log[store.Status]
		go func() {
			for snap := range s.WatchEvery(ctx, time.Second) {
				frames.add(snap)
			}
		}()
		go func() {
			for status := range store.Select(s.Watch(ctx), (*store.Snapshot).Status) {
				statuses.add(status)
			}
		}()
		synctest.Wait()
		Send(t, s, "say "+strings.Repeat("word ", 250))
		time.Sleep(time.Minute)
		Equal(t, "frames", len(frames.all()), 4)
		Equal(t, "the last is current", frames.all()[3] == s.Snapshot(), true)
		Equal(t, "statuses", statuses.all(), []store.Status{"idle", "busy", "idle"})
	})
}
