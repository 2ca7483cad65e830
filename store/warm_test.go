package store_test

import (
	"database/sql"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
)

func memoryStorage(tb testing.TB) storage.Storage {
	db := Must(sql.Open("sqlite", ":memory:"))
	db.SetMaxOpenConns(1)
	tb.Cleanup(func() { Check(db.Close()) })
	return Must(storage.SQLite(tb.Context(), db))
}

// visit acquires the chat "root" and waits for its whole tree.
func visit(tb testing.TB, pool *store.Pool) (s *store.Store, release func()) {
	tb.Helper()
	s, release, err := pool.Acquire(tb.Context(), caller("alice", "a"), "root")
	Wait(tb, Must(s, err), store.TreeCaughtUp)
	return s, release
}

// A warmChat is a tree that a pool has read, and that nobody is using.
type warmChat struct {
	*testing.T
	*evetest.Server
	pool *store.Pool
}

// withWarmChat runs a test without storage and with it.
func withWarmChat(t *testing.T, server evetest.Options, rec evetest.Recording, test func(warmChat)) {
	for _, name := range []string{"in memory", "stored"} {
		t.Run(name, func(t *testing.T) {
			bubble(t, "", server, func(t *testing.T, server *evetest.Server, c *client.Client) {
				opts := store.Options{FollowAgents: observe.All}
				if name == "stored" {
					opts.Storage = memoryStorage(t)
				}
				server.Play("root", rec, 0)
				w := warmChat{T: t, Server: server, pool: store.NewPool(c, &store.PoolOptions{Store: opts})}
				defer w.pool.Close()
				w.look(0)
				test(w)
			})
		})
	}
}

// look returns the first snapshot that has caught up, and the requests of a visit.
func (w warmChat) look(stay time.Duration) (snap *store.Snapshot, requests int) {
	before := w.Stats().Requests
	s, release := visit(w, w.pool)
	snap = s.Snapshot()
	time.Sleep(stay)
	release()
	time.Sleep(3 * time.Second)
	return snap, w.Stats().Requests - before
}

func (w warmChat) shows(snap *store.Snapshot, ids ...string) {
	w.Helper()
	positions := map[string]int{}
	for _, agent := range snap.Walk() {
		positions[agent.SessionID] = agent.Observation.Position()
	}
	for _, id := range ids {
		Equal(w, "the position of "+id, positions[id], len(w.Session(id).Lines()))
	}
}

var (
	aLine = event.UsageRecorded{Kind: "model"}
	// firstCallSettles hints at the first child in a Tree.
	firstCallSettles = event.CallSettled{CallID: "call_4", Outcome: event.Completed}
)

func TestWarmAcquireLeavesQuietChildrenAlone(t *testing.T) {
	withWarmChat(t, evetest.Options{}, Tree(500, 1), func(w warmChat) {
		for _, away := range []time.Duration{0, time.Minute, 45 * time.Minute} {
			time.Sleep(away)
			snap, requests := w.look(30 * time.Second)
			if requests > 5 {
				w.Errorf("after %v: %d requests", away, requests)
			}
			for _, agent := range snap.Walk() {
				Equal(w, "status", agent.Observation.Status, "caught-up")
			}
		}
	})
}

func TestWarmAcquireReadsWhatWasHintedAt(t *testing.T) {
	withWarmChat(t, evetest.Options{Latency: 10 * time.Millisecond}, Tree(5, 2), func(w warmChat) {
		w.Session("root.0.0").Commit(aLine)
		w.Session("root.0").Commit(firstCallSettles)
		w.Session("root").Commit(firstCallSettles)
		snap, requests := w.look(0)
		w.shows(snap, "root.0", "root.0.0")
		if requests > 10 {
			w.Errorf("%d requests for 2 of 30 children", requests)
		}
	})
}

func TestWarmAcquireReadsWhatWasWorking(t *testing.T) {
	rec := Tree(2, 2)
	rec.Children["root.1.1"] = new(Script).Begin().Lines
	withWarmChat(t, evetest.Options{Latency: 10 * time.Millisecond}, rec, func(w warmChat) {
		w.Session("root.1.1").Commit(aLine)
		synctest.Wait()
		snap, _ := w.look(0)
		w.shows(snap, "root.1.1")
	})
}

func TestWarmAcquireReadsAChildWhoseHintCameJustBeforeTheRelease(t *testing.T) {
	withWarmChat(t, evetest.Options{}, Tree(2, 1), func(w warmChat) {
		_, release := visit(w, w.pool)
		w.Session("root").Commit(firstCallSettles)
		synctest.Wait()
		release()
		time.Sleep(time.Second)
		w.Session("root.0").Commit(aLine)
		time.Sleep(time.Minute)
		snap, _ := w.look(0)
		w.shows(snap, "root.0")
	})
}

func TestHintIsKeptWhileOnlyTheRootIsRead(t *testing.T) {
	withWarmChat(t, evetest.Options{}, Tree(2, 1), func(w warmChat) {
		s, release := visit(w, w.pool)
		release()
		w.Session("root.0").Commit(aLine)
		w.Session("root").Commit(firstCallSettles)
		Check(s.Resume(w.Context()))
		time.Sleep(time.Minute)
		snap, _ := w.look(0)
		w.shows(snap, "root.0")
	})
}

func TestTrustInQuietChildrenRunsOut(t *testing.T) {
	withWarmChat(t, evetest.Options{}, Tree(2, 1), func(w warmChat) {
		w.Session("root.0").Commit(aLine)
		for range 5 {
			w.look(0)
			time.Sleep(12 * time.Minute)
		}
		snap, _ := w.look(0)
		w.shows(snap, "root.0")

		w.Session("root.1").Commit(aLine)
		s, release := visit(w, w.pool)
		defer release()
		time.Sleep(5*time.Minute + time.Second)
		w.shows(s.Snapshot(), "root.1")
		Equal(w, "streams of a visit that lasts", w.Stats().LiveStreams, 3)
	})
}

func TestWarmAcquireStillChecksCredentials(t *testing.T) {
	var revoked atomic.Bool
	server := evetest.Options{Authorize: func(*http.Request) (string, bool) { return "alice", !revoked.Load() }}
	withWarmChat(t, server, Tree(2, 1), func(w warmChat) {
		revoked.Store(true)
		defer revoked.Store(false)
		_, _, err := w.pool.Acquire(w.Context(), caller("alice", "a"), "root")
		Is(w, err, client.ErrUnauthorized)
	})
}

func TestQuietChildrenAreReadBeforeAKeptChatIsEnded(t *testing.T) {
	var chat warmChat
	opts := evetest.Options{Fault: func(r *http.Request, _ string) evetest.Fault {
		if r.Method == http.MethodPost {
			chat.Session("root.1").Expire()
		}
		return evetest.Fault{}
	}}
	bubble(t, "", opts, func(t *testing.T, server *evetest.Server, c *client.Client) {
		server.Play("root", Tree(2, 1), 0)
		pool := store.NewPool(c, &store.PoolOptions{Store: store.Options{Storage: memoryStorage(t)}})
		defer pool.Close()
		chat = warmChat{T: t, Server: server, pool: pool}
		chat.look(0)
		server.Session("root.1").Commit(aLine)
		lines := len(server.Session("root.1").Lines())
		s, release := visit(t, pool)
		defer release()
		Must(s.End(t.Context(), ""))
		agent, _ := s.Snapshot().Conversation().Agent("root.1")
		Equal(t, "position", agent.Observation.Position(), lines)
	})
}

// BenchmarkWarmAcquire counts the requests of a visit of two seconds to a chat with
// 500 idle children.
func BenchmarkWarmAcquire(b *testing.B) {
	for name, db := range map[string]storage.Storage{"in memory": nil, "stored": memoryStorage(b)} {
		b.Run(name, func(b *testing.B) {
			server := evetest.NewServer(nil)
			defer server.Close()
			server.Play("root", Tree(500, 1), 0)
			opts := store.Options{FollowAgents: observe.All, Storage: db}
			pool := store.NewPool(Must(client.New(server.URL, nil)), &store.PoolOptions{Store: opts})
			defer pool.Close()
			_, release := visit(b, pool)
			release()
			time.Sleep(3 * time.Second)

			before := server.Stats().Requests
			for b.Loop() {
				_, release = visit(b, pool)
				time.Sleep(2 * time.Second)
				release()
				time.Sleep(time.Second)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(server.Stats().Requests-before)/float64(b.N), "requests/op")
		})
	}
}
