package observe_test

import (
	"context"
	"fmt"
	"net/http"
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
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// A scene is a store that has caught up with a tree.
type scene struct {
	*testing.T
	*evetest.Server
	store *store.Store
}

func watch(t *testing.T, server evetest.Options, rec evetest.Recording, opts store.Options, test func(scene)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		srv, c := Serve(t, server)
		if opts.SessionID = srv.Play("root", rec, 0).ID(); opts.FollowAgents == nil {
			opts.FollowAgents = observe.All
		}
		s := Observe(t, c, opts)
		Wait(t, s, store.TreeCaughtUp)
		synctest.Wait()
		test(scene{t, srv, s})
	})
}

func (s scene) tally() map[string]int {
	synctest.Wait()
	counts := map[string]int{}
	for _, agent := range s.store.Snapshot().Walk() {
		counts[strings.TrimSpace(string(agent.Observation.Status)+" "+string(agent.Observation.Reason))]++
	}
	return counts
}

func (s scene) child(path ...string) (o reducer.Observation) {
	synctest.Wait()
	o.Conversation = s.store.Snapshot().Conversation()
	for _, id := range path {
		agent, _ := o.Conversation.Agent(id)
		o = agent.Observation
	}
	return o
}

// lag appends a line to a child and returns how long the store takes to show it.
func (s scene) lag(id string, fact event.Data) time.Duration {
	s.Session(id).Commit(fact)
	start, end := time.Now(), len(s.Session(id).Lines())
	ctx, cancel := context.WithTimeout(s.Context(), 10*time.Minute)
	defer cancel()
	Must(s.store.Wait(ctx, func(snap *store.Snapshot) bool {
		agent, _ := snap.Conversation().Agent(id)
		return agent.Observation.Position() == end
	}))
	return time.Since(start)
}

var (
	noise   = event.UsageRecorded{Kind: "model"}
	newTurn = event.TurnStarted{TurnID: "new"}
)

func opens(id string) event.Data {
	return event.ChildOpened{SessionID: id, Name: "worker", Owner: event.Ref{Kind: event.RefTask, ID: "task"}}
}

func TestAThousandChildrenCatchUp(t *testing.T) {
	watch(t, evetest.Options{}, Tree(1000, 1), store.Options{}, func(s scene) {
		Equal(s, "children", s.tally(), map[string]int{"caught-up": 1000})
		Equal(s, "most live streams, with the root's", s.Stats().PeakLiveStreams, 129)
	})
}

func TestIdleChildrenCostLittleAndNotifyNobody(t *testing.T) {
	for streams, limit := range map[int]int{128: 150, 0: 128*8 + 1} {
		watch(t, evetest.Options{}, Tree(128, 1), store.Options{Budget: observe.NewBudget(streams)}, func(s scene) {
			before, snap := s.Stats().Requests, s.store.Snapshot()
			time.Sleep(2*time.Minute + time.Second)
			if perMinute := (s.Stats().Requests - before) / 2; perMinute > limit || perMinute < 128 || s.store.Snapshot() != snap {
				s.Errorf("with %d streams: %d requests a minute, revisions %d to %d", streams, perMinute, snap.Revision(), s.store.Snapshot().Revision())
			}
		})
	}
}

func TestEndedChildrenCostNothing(t *testing.T) {
	watch(t, evetest.Options{Lease: 24 * time.Hour}, Tree(4, 1), store.Options{Budget: observe.NewBudget(2)}, func(s scene) {
		for i := range 4 {
			s.lag(fmt.Sprint("root.", i), event.SessionEnded{Outcome: event.Completed})
		}
		before := s.Stats().Requests
		time.Sleep(time.Hour)
		Equal(s, "requests", s.Stats().Requests-before, 0)
		Equal(s, "streams", s.Stats().OpenStreams, 1)
		Equal(s, "children", s.tally(), map[string]int{"caught-up": 4})
	})
}

func TestAnySignWakesAChildAtOnce(t *testing.T) {
	call, origin := event.Ref{Kind: event.RefCall, ID: "call"}, event.Origin{SessionID: "child", InteractionID: "i"}
	signs := []event.Data{
		event.ChildSent{SessionID: "child", CallID: "call", ChildDeliveryID: "sent"},
		event.InteractionOpened{InteractionID: "i", Subject: call, Origin: origin},
		event.ResponseSubmitted{ResponseID: "r", InteractionID: "i"},
		event.CallStarted{CallID: "again", TaskID: "task"},
		event.CallSettled{CallID: "call", Outcome: event.Completed},
		event.TaskEnded{TaskID: "task", Outcome: event.Cancelled},
		event.SessionEnded{Outcome: event.Completed},
	}
	watch(t, evetest.Options{}, evetest.Recording{}, store.Options{Budget: observe.NewBudget(0)}, func(s scene) {
		root, child := s.Session("root"), s.AddSession("child")
		child.Commit(event.DeliveryAdmitted{DeliveryID: "sent"}, event.DeliverySettled{DeliveryID: "sent", Outcome: event.Handled})
		root.Commit(
			event.CallRequested{CallID: "call", Owner: call}, event.CallRequested{CallID: "again", Owner: event.Ref{Kind: event.RefTurn, ID: "t"}},
			event.TaskStarted{TaskID: "task", StartedBy: call}, event.CallStarted{CallID: "call", TaskID: "task"},
			event.ChildOpened{SessionID: "child", Owner: call},
		)
		for _, sign := range signs {
			time.Sleep(time.Minute + time.Millisecond) // or it could end on the beat of the polls
			if lag := s.lag("child", noise); lag == 0 || lag > time.Minute {
				s.Errorf("without a sign, the lag is %v", lag)
			}
			child.Commit(noise)
			root.Commit(sign)
			Equal(s, fmt.Sprintf("position after %T", sign), s.child("child").Position(), len(child.Lines()))
		}
		if lag := s.lag("child", event.SessionEnded{Outcome: event.Completed}); lag > time.Second {
			s.Errorf("the closing line took %v", lag)
		}
	})
}

func TestWorkingChildTakesTheLongestQuietStream(t *testing.T) {
	watch(t, evetest.Options{}, Tree(2, 1), store.Options{Budget: observe.NewBudget(2)}, func(s scene) {
		time.Sleep(time.Second)
		s.lag("root.0", newTurn)
		s.lag("root.0", event.TurnSettled{TurnID: "new", Outcome: event.Completed})
		s.AddSession("busy").Commit(newTurn)
		s.Session("root").Commit(opens("busy"))
		time.Sleep(time.Second)
		Equal(s, "the working child is live", s.lag("busy", noise) == 0, true)
		Equal(s, "the newly quiet child is live", s.lag("root.0", noise) == 0, true)
		Equal(s, "the longest quiet child is live", s.lag("root.1", noise) == 0, false)
	})
}

func TestNoWorkingChildStarves(t *testing.T) {
	watch(t, evetest.Options{}, Tree(8, 1), store.Options{Budget: observe.NewBudget(2)}, func(s scene) {
		for round := range 4 {
			for i := range 8 {
				if lag := s.lag(fmt.Sprint("root.", i), newTurn); round > 0 && lag > 2*time.Second {
					s.Errorf("child %d lags by %v", i, lag)
				}
			}
		}
	})
}

func TestStoresShareABudget(t *testing.T) {
	opts := store.Options{SessionID: "root", FollowAgents: observe.All, Budget: observe.NewBudget(3)}
	watch(t, evetest.Options{}, Tree(2, 1), opts, func(s scene) {
		second := Observe(s.T, Must(client.New(s.URL, &client.Options{HTTPClient: s.HTTPClient()})), opts)
		Wait(s.T, second, store.TreeCaughtUp)
		synctest.Wait()
		Equal(s, "live streams of two roots and their children", s.Stats().LiveStreams, 2+3)
		s.store.Close()
		time.Sleep(10 * time.Second)
		Equal(s, "once one store has closed", s.Stats().LiveStreams, 1+2)
	})
}

func TestLimits(t *testing.T) {
	watch(t, evetest.Options{}, Tree(1, 10), store.Options{}, func(s scene) {
		Equal(s, "deep", s.tally(), map[string]int{"caught-up": 8, "not-followed depth-limit": 1})
	})
	watch(t, evetest.Options{}, Tree(4100, 1), store.Options{}, func(s scene) {
		Equal(s, "wide", s.tally(), map[string]int{"caught-up": 4096, "not-followed session-limit": 4})
		Equal(s, "the last", s.child("root.4099").Reason, reducer.ReasonSessionLimit)
	})
}

func TestAliasesCyclesAndRemoteTwins(t *testing.T) {
	watch(t, evetest.Options{}, Tree(2, 1), store.Options{}, func(s scene) {
		left, right, shared := s.Session("root.0"), s.Session("root.1"), s.AddSession("shared")
		left.AddRemote("twin").Commit(noise)
		right.AddRemote("twin").Append(Turns(1).Lines...)
		left.Commit(opens("shared"), opens("twin"), opens("root"))
		synctest.Wait()
		right.Commit(opens("shared"), opens("twin"))
		synctest.Wait()
		shared.Commit(opens("root.1"))
		Equal(s, "children", s.tally(), map[string]int{"caught-up": 6, "unavailable cycle": 1, "not-followed cycle": 2})
		Equal(s, "streams", s.Stats().LiveStreams, 6)
		Equal(s, "one shared conversation", s.child("root.0", "shared") == s.child("root.1", "shared"), true)
		Equal(s, "twins: position", s.child("root.0", "twin").Position(), 1)
		Equal(s, "twins: messages", s.child("root.1", "twin").Conversation.Messages().Len(), 2)
	})
}

func TestFailingChildKeepsItsDataAndDisturbsNobody(t *testing.T) {
	var failing atomic.Bool
	statuses := map[string]int{"root.0": 401, "root.1": 410, "root.2": 422, "root.3": 503}
	server := evetest.Options{Fault: func(_ *http.Request, id string) (fault evetest.Fault) {
		if failing.Load() && statuses[id] != 0 {
			fault = evetest.Fault{Kind: evetest.Refuse, Status: statuses[id]}
		}
		return fault
	}}
	watch(t, server, Tree(5, 1), store.Options{}, func(s scene) {
		failing.Store(true)
		time.Sleep(61 * time.Second)
		SameJSON(s, "while it may pass", s.tally()["interrupted transport"], 1)
		time.Sleep(time.Minute)
		Equal(s, "children", s.tally(), map[string]int{
			"unavailable unauthorized": 1, "unavailable expired": 1, "unavailable unsupported": 1, "unavailable transport": 1, "caught-up": 1,
		})
		snap := Wait(s.T, s.store, store.TreeCaughtUp)
		for _, agent := range snap.Walk() {
			Equal(s, "messages kept", agent.Observation.Conversation.Messages().Len(), 2)
		}
		Equal(s, "root's error", snap.Err(), nil)
		Equal(s, "sibling's lag", s.lag("root.4", noise), 0)
		failing.Store(false)
		s.lag("root.3", noise)
	})
}

func TestSelectionCanChange(t *testing.T) {
	var mu sync.Mutex
	var asked []string
	upTo := func(depth int) observe.Predicate {
		return func(child observe.Child) bool {
			mu.Lock()
			defer mu.Unlock()
			asked = append(asked, fmt.Sprint(child.SessionID, "@", child.Depth))
			return child.Depth <= depth
		}
	}
	watch(t, evetest.Options{}, Tree(1, 3), store.Options{FollowAgents: upTo(1)}, func(s scene) {
		s.lag("root.0", noise)
		Equal(s, "at first: tally", s.tally(), map[string]int{"caught-up": 1, "not-followed predicate": 1})
		Equal(s, "at first: asked", slices.Clone(asked), []string{"root.0@1", "root.0.0@2"})
		before := s.Stats().Requests
		s.store.FollowAgents(upTo(3))
		Equal(s, "expanded: tally", s.tally(), map[string]int{"caught-up": 3})
		Equal(s, "expanded: requests", s.Stats().Requests-before, 4)
		s.store.FollowAgents(upTo(1))
		Equal(s, "collapsed: tally", s.tally(), map[string]int{"caught-up": 1, "interrupted detached": 2})
		Equal(s, "collapsed: live streams", s.Stats().LiveStreams, 2)
		s.store.FollowAgents(nil)
		Equal(s, "none: tally", s.tally(), map[string]int{"interrupted detached": 3})
		Equal(s, "none: live streams", s.Stats().LiveStreams, 1)
	})
}

// A child's stream may trail its parent's. The tree has not caught up until it shows
// what the parent has reported.
func TestTreeWaitsForALaggingChild(t *testing.T) {
	var stall atomic.Bool
	server := evetest.Options{Pace: time.Second, Fault: func(r *http.Request, _ string) (fault evetest.Fault) {
		if strings.Contains(r.URL.Path, "descendants") && !r.URL.Query().Has("follow") && stall.CompareAndSwap(true, false) {
			fault.Kind = evetest.Stall
		}
		return fault
	}}
	watch(t, server, evetest.Recording{}, store.Options{}, func(s scene) {
		stall.Store(true)
		Send(s, s.store, "delegate say all done")
		for _, agent := range Wait(s.T, s.store, store.TreeCaughtUp).Walk() {
			Equal(s, "the child's reply: text", agent.Observation.Conversation.Messages().Last().Text(), "all done")
			Equal(s, "the child's reply: faults", s.Stats().Faults, 1)
		}
	})
}
