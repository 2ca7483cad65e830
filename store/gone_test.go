package store_test

import (
	"net/http"
	"strings"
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

func checkGone(t *testing.T, snap *store.Snapshot, want observe.Gone) {
	t.Helper()
	got, _ := snap.Gone()
	Equal(t, "gone", got, want)
	Equal(t, "status", snap.Status(), store.Idle)
	Equal(t, "connection", snap.Connection().State, store.Closed)
	Equal(t, "it has an error", snap.Err() != nil, !want.SawEnd)
	Equal(t, "open requests", snap.View().OpenInteractions(view.InteractionFilter{}), nil)
	text := string(Must(snap.MarshalJSON()))
	for _, state := range []string{`"streaming"`, `"running"`, `"open"`, `"submitted"`} {
		Equal(t, "the JSON has "+state, strings.Contains(text, state), false)
	}
	SameJSON(t, "in JSON", JSON(snap).(Object)["gone"], want)
}

func TestSessionThatGoesSaysSo(t *testing.T) {
	for reason, lose := range map[observe.GoneReason]func(*evetest.Server, string){
		observe.HistoryDeleted: func(server *evetest.Server, id string) { server.Session(id).Expire() },
		observe.SessionUnknown: (*evetest.Server).Forget,
		observe.HistoryShorter: func(server *evetest.Server, id string) { server.Session(id).Truncate(2) },
	} {
		for _, message := range []string{"stall", "delegate approval"} {
			bubble(t, "", paced, func(t *testing.T, server *evetest.Server, c *client.Client) {
				var reported log[error]
				s := Observe(t, c, store.Options{FollowAgents: observe.All, OnError: reported.add})
				d := Must(s.Send(t.Context(), client.Text(message)))
				time.Sleep(2 * time.Second)
				before := s.Snapshot()
				lose(server, d.SessionID)
				time.Sleep(61 * time.Second)

				snap := s.Snapshot()
				checkGone(t, snap, observe.Gone{Reason: reason})
				Equal(t, "the reply", snap.Messages().Last().Text(), before.Messages().Last().Text())
				Equal(t, "the archive", archivedLines(snap), archivedLines(before))
				if message == "stall" {
					Is(t, Err(d.Result(t.Context())), client.ErrIncomplete, snap.Err())
				}
				Is(t, s.Resume(t.Context()), snap.Err())
				checkGone(t, s.Snapshot(), observe.Gone{Reason: reason})
				Equal(t, "reports", len(reported.all()), 1)
			})
		}
	}
}

func TestSessionThatIsReplacedBehindAHealthyStream(t *testing.T) {
	bubble(t, "plain", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		synctest.Wait()
		server.AddSession("root")
		time.Sleep(75 * time.Second)
		checkGone(t, s.Snapshot(), observe.Gone{Reason: observe.HistoryShorter})
		Is(t, Err(s.Send(t.Context(), client.Text("hello"))), client.ErrNotActive)
		Equal(t, "lines at the server", server.Session("root").Lines(), nil)
	})
}

func TestSessionThatComesBack(t *testing.T) {
	var w weather
	bubble(t, "subagent-approval-open", evetest.Options{Fault: w.strike}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		before := Wait(t, s, store.TreeCaughtUp)
		synctest.Wait()
		w.set(refusal(404))
		time.Sleep(2 * time.Minute)
		checkGone(t, s.Snapshot(), observe.Gone{Reason: observe.SessionUnknown})
		w.clear()
		Check(s.Resume(t.Context()))
		SameJSON(t, "the tree", Everything(Wait(t, s, store.TreeCaughtUp).Conversation()), Everything(before.Conversation()))
		Equal(t, "the store", standingOf(s), live)
	})
}

func TestUnknownSession(t *testing.T) {
	bubble(t, "", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		start := time.Now()
		snap, err := store.Load(t.Context(), c, &store.Options{SessionID: "nobody"})
		Is(t, err, client.ErrNotActive)
		Equal(t, "within 5 s", time.Since(start) < 5*time.Second, true)
		checkGone(t, snap, observe.Gone{Reason: observe.SessionUnknown})

		time.AfterFunc(3*time.Second, func() { server.Play("root", Load("plain").Recording, 0) })
		Equal(t, "a new session's messages", Must(store.Load(t.Context(), c, wholeTree)).Messages().Len(), 2)
	})
}

func TestUnknownSessionInDevelopment(t *testing.T) {
	for _, observed := range []bool{true, false} {
		bubble(t, "", evetest.Options{Development: true}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
			s := store.New(c, &store.Options{SessionID: "nobody", Events: Events(Load("approval-open").Root)})
			defer s.Close()
			if observed {
				s.Observe()
			}
			start := time.Now()
			Is(t, Err(s.Send(t.Context(), client.Text("hello"))), client.ErrNotActive)
			Equal(t, "within 2 s", time.Since(start) < 2*time.Second, true)
			checkGone(t, s.Snapshot(), observe.Gone{Reason: observe.SessionUnknown})
			Equal(t, "the message", texts(s)[2], "user: hello (failed)")
		})
	}
}

func TestRestartInDevelopmentShowsWithoutAMessage(t *testing.T) {
	bubble(t, "approval-open", evetest.Options{Development: true}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := Observe(t, c, store.Options{SessionID: "root"})
		Must(s.Wait(t.Context(), store.CaughtUp))
		before := s.Snapshot().Messages().Len()
		server.Forget("root")
		time.Sleep(10 * time.Second)
		checkGone(t, s.Snapshot(), observe.Gone{Reason: observe.SessionUnknown})
		Is(t, s.Snapshot().Err(), client.ErrNotActive)
		Equal(t, "messages", s.Snapshot().Messages().Len(), before)
	})
}

func TestServerThatIsDownGetsFewerPostsThanReads(t *testing.T) {
	var reads, posts atomic.Int32
	opts := evetest.Options{Fault: func(r *http.Request, _ string) evetest.Fault {
		if r.Method == http.MethodPost {
			posts.Add(1)
		} else {
			reads.Add(1)
		}
		return refusal(http.StatusServiceUnavailable)
	}}
	bubble(t, "plain", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		Observe(t, c, store.Options{SessionID: "root"})
		time.Sleep(10 * time.Minute)
		if posts.Load() >= reads.Load() {
			t.Errorf("%d posts for %d reads", posts.Load(), reads.Load())
		}
	})
}

func TestSessionWhoseStorageIsDownIsNotGone(t *testing.T) {
	var down atomic.Bool
	var posts atomic.Int32
	opts := evetest.Options{Fault: func(r *http.Request, _ string) evetest.Fault {
		switch {
		case r.Method == http.MethodPost:
			posts.Add(1)
		case down.Load():
			return evetest.Fault{Kind: evetest.Refuse, Status: http.StatusServiceUnavailable, Message: "Session stream unavailable."}
		}
		return evetest.Fault{}
	}}
	bubble(t, "approval-open", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		down.Store(true)
		s := Observe(t, c, store.Options{SessionID: "root"})
		time.Sleep(5 * time.Minute)
		_, gone := s.Snapshot().Gone()
		Equal(t, "gone", gone, false)
		Equal(t, "it asked, but seldom", posts.Load() > 0 && posts.Load() <= 10, true)
		down.Store(false)
		time.Sleep(time.Minute)
		Equal(t, "connection", s.Snapshot().Connection().State, store.Live)
	})
}

func TestWarmPoolSaysThatAChatIsGone(t *testing.T) {
	for _, sawEnd := range []bool{false, true} {
		bubble(t, "approval-open", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			pool := store.NewPool(c, nil)
			defer pool.Close()
			root := server.Session("root")
			if sawEnd {
				root.Interrupt()
				root.Commit(event.SessionEnded{Outcome: event.Completed})
			}
			_, release := acquire(t, pool, caller("alice", ""), "root")
			release()
			root.Expire()
			for range 2 {
				s, release := acquire(t, pool, caller("alice", ""), "root")
				checkGone(t, s.Snapshot(), observe.Gone{Reason: observe.HistoryDeleted, SawEnd: sawEnd})
				Equal(t, "messages", s.Snapshot().Messages().Len(), 2)
				Equal(t, "waiting for the tree fails", Err(s.Wait(t.Context(), store.TreeCaughtUp)) != nil, !sawEnd)
				release()
			}
		})
	}
}

func TestEndWhoseLinesAreNeverRead(t *testing.T) {
	var w weather
	bubble(t, "approval-open", evetest.Options{Fault: w.strike}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := store.New(c, wholeTree)
		Check(s.Resume(t.Context()))
		w.setFor(reads, refusal(410))
		Equal(t, "ended", Must(Must(s.End(t.Context(), "")).Result(t.Context())).SessionEnded, true)
		got, _ := s.Snapshot().Gone()
		Equal(t, "gone", got, observe.Gone{Reason: observe.HistoryDeleted})
		Equal(t, "status", s.Snapshot().Status(), store.Idle)
	})
}

func TestOpenStreamOutlivesTheHistory(t *testing.T) {
	bubble(t, "plain", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		s := Observe(t, c, *wholeTree)
		synctest.Wait()
		server.Session("root").Expire()
		time.AfterFunc(time.Second, func() { server.Session("root").Commit(event.SessionEnded{Outcome: event.Completed}) })
		Check(s.Resume(t.Context()))
		checkGone(t, s.Snapshot(), observe.Gone{Reason: observe.HistoryDeleted, SawEnd: true})
	})
}
