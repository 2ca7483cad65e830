package observe_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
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

func acquire(t *testing.T, pool *store.Pool, caller, sessionID string) *store.Store {
	t.Helper()
	s, _, err := pool.Acquire(t.Context(), store.Caller{ID: caller}, sessionID)
	return Must(s, err)
}

// addTree adds a root whose children have the lines.
func addTree(server *evetest.Server, id string, children int, lines []string) (ids []string) {
	root := new(Script).Begin()
	for i := range children {
		ids = append(ids, fmt.Sprint(id, ".", i))
		server.AddSession(ids[i]).Append(lines...)
		root.Open(ids[i])
	}
	server.AddSession(id).Append(root.Lines...)
	return ids
}

func TestByDefaultNoChildsReplyIsLost(t *testing.T) {
	for callers, each := range map[int]int{200: 10, 1: 1000} {
		synctest.Test(t, func(t *testing.T) {
			server, c := Serve(t, evetest.Options{Latency: 100 * time.Millisecond})
			pool := store.NewPool(c, &store.PoolOptions{Store: store.Options{FollowAgents: observe.All}})
			defer pool.Close()
			script := new(Script).Begin()
			begun := len(script.Lines)
			script.Say(2).End()

			var ids []string
			stores := make([]*store.Store, callers)
			var acquiring sync.WaitGroup
			for i := range stores {
				id := fmt.Sprint("root", i)
				ids = append(ids, addTree(server, id, each, script.Lines[:begun])...)
				acquiring.Go(func() { stores[i] = acquire(t, pool, id, id) })
			}
			acquiring.Wait()
			for _, id := range ids {
				server.Session(id).Append(script.Lines[begun:]...)
				server.Session(id).Commit(event.SessionEnded{Outcome: event.Completed})
				time.AfterFunc(time.Second, server.Session(id).Expire)
				time.Sleep(time.Millisecond)
			}
			time.Sleep(time.Minute)

			replies := 0
			for _, s := range stores {
				for _, agent := range s.Snapshot().Walk() {
					if o := agent.Observation; o.Status == reducer.CaughtUp && o.Conversation.Messages().Last().Text() == Word+Word {
						replies++
					}
				}
			}
			Equal(t, "replies", replies, callers*each)
		})
	}
}

func TestOnlyQuietChildrenAreLimitedByDefault(t *testing.T) {
	watch(t, evetest.Options{}, evetest.Recording{}, store.Options{}, func(s scene) {
		for i := range 300 {
			s.AddSession(fmt.Sprint(i)).Commit(newTurn)
			s.Session("root").Commit(opens(fmt.Sprint(i)))
		}
		synctest.Wait()
		Equal(s, "streams of the root and working children", s.Stats().LiveStreams, 1+300)
		for i := range 300 {
			s.Session(fmt.Sprint(i)).Commit(event.TurnSettled{TurnID: "new", Outcome: event.Completed})
		}
		synctest.Wait()
		Equal(s, "once they are quiet", s.Stats().LiveStreams, 1+observe.DefaultStreams)
	})
}

func TestChildThatWasDeletedUnreadIsAGap(t *testing.T) {
	watch(t, evetest.Options{}, evetest.Recording{}, store.Options{}, func(s scene) {
		s.AddSession("child").Expire()
		s.Session("root").Commit(opens("child"))
		Equal(s, "children", s.tally(), map[string]int{"unavailable expired": 1})
	})
}

// slowReads makes each read of a child take a while, and counts them.
type slowReads struct {
	mu            sync.Mutex
	running, most int
	order         []string
}

func (s *slowReads) fault(r *http.Request, id string) evetest.Fault {
	if strings.Contains(r.URL.Path, "descendants") {
		s.note(id, 1)
		time.Sleep(900 * time.Millisecond)
		s.note("", -1)
	}
	return evetest.Fault{}
}

func (s *slowReads) note(id string, change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running += change
	s.most = max(s.most, s.running)
	if id != "" {
		s.order = append(s.order, id)
	}
}

func TestBudgetIsAHardLimitForLoads(t *testing.T) {
	for streams, limit := range map[int]int{0: 64, 5: 5, 500: 64} {
		synctest.Test(t, func(t *testing.T) {
			var reads slowReads
			server, c := Serve(t, evetest.Options{Fault: reads.fault})
			addTree(server, "root", 100, new(Script).Begin().Lines)
			opts := &store.Options{SessionID: "root", FollowAgents: observe.All, Budget: observe.NewBudget(streams)}
			var loads sync.WaitGroup
			for range 3 {
				loads.Go(func() { Must(store.Load(t.Context(), c, opts)) })
			}
			loads.Wait()
			Equal(t, "most reads at once", reads.most, limit)
			Equal(t, "reads", len(reads.order), 300)
			Equal(t, "live streams", server.Stats().PeakLiveStreams, 0)
		})
	}
}

func TestPromptedReadsGoBeforeRoutinePolls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads slowReads
		server, c := Serve(t, evetest.Options{Fault: reads.fault})
		addTree(server, "root", 640, new(Script).Begin().Lines) // more than can be polled in time
		s := Observe(t, c, store.Options{SessionID: "root", FollowAgents: observe.All, Budget: observe.NewBudget(0)})
		defer time.Sleep(time.Second)
		defer s.Close()
		Wait(t, s, store.TreeCaughtUp)
		time.Sleep(10*time.Second + time.Second/2)
		reads.mu.Lock()
		last := slices.Clone(reads.order)[len(reads.order)-65] // it is at the back of the queue
		reads.mu.Unlock()

		start := time.Now()
		server.Session("root").Commit(event.ChildSent{SessionID: last, ChildDeliveryID: "more"})
		synctest.Wait()
		Wait(t, s, store.TreeCaughtUp)
		if took := time.Since(start); took == 0 || took > 2*time.Second {
			t.Errorf("the hint took %v", took)
		}
	})
}

func TestHangingChildrenDelayNoOtherCaller(t *testing.T) {
	for _, hard := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			server, c := Serve(t, evetest.Options{Fault: func(_ *http.Request, id string) (fault evetest.Fault) {
				if strings.HasPrefix(id, "hangs.") {
					fault.Kind = evetest.Hang
				}
				return fault
			}})
			addTree(server, "hangs", 200, nil)
			server.Play("root", Tree(100, 1), 0)
			opts := store.Options{FollowAgents: observe.All}
			if hard {
				opts.Budget = observe.NewBudget(0)
			}
			pool := store.NewPool(c, &store.PoolOptions{Store: opts})
			defer pool.Close()
			acquire(t, pool, "alice", "hangs")
			time.Sleep(2 * time.Second)

			start := time.Now()
			Wait(t, acquire(t, pool, "bob", "root"), store.TreeCaughtUp)
			Equal(t, "the other caller's wait", time.Since(start), 0)
		})
	}
}

func TestChildrenAreReadThoughTheClientDoesNotReconnect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, _ := Serve(t, evetest.Options{})
		server.Play("root", Tree(1, 1), 0)
		c := Must(client.New(server.URL, &client.Options{HTTPClient: server.HTTPClient(), Reconnect: client.ReconnectPolicy{Disabled: true}}))
		s := scene{t, server, Observe(t, c, store.Options{SessionID: "root", FollowAgents: observe.All})}
		time.Sleep(90 * time.Second)
		Equal(t, "the root", s.store.Snapshot().Connection().State, store.Closed)
		Equal(t, "children", s.tally(), map[string]int{"caught-up": 1})
	})
}
