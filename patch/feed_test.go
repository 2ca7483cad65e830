package patch_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/patchtest"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/patch"
	"github.com/evestore/evestore/store"
)

// cut makes the state that a feed should have from a snapshot's whole JSON.
func cut(snap *store.Snapshot, earlier int, revision any) Object {
	state := JSON(snap).(Object)
	messages := state["messages"].([]any)[earlier:]
	named := map[any]bool{}
	for _, m := range messages {
		named[m.(Object)["metadata"].(Object)["turnId"]] = true
		for _, part := range m.(Object)["parts"].([]any) {
			callID, _ := part.(Object)["callId"].(string)
			for _, child := range snap.Conversation().OpenedBy(callID) {
				named[child.SessionID] = true
			}
		}
	}
	for _, member := range []string{"agents", "turnFailures"} {
		maps.DeleteFunc(state[member].(Object), func(id string, _ any) bool { return !named[id] })
	}
	state["messages"] = messages
	state["earlier"] = earlier
	state["revision"] = revision
	return state
}

// feedSteps follows a history as a front end that now and then asks for more.
func feedSteps(t *testing.T, history []*store.Snapshot, newest int) (steps []patchtest.Step) {
	t.Helper()
	r := rand.New(rand.NewPCG(uint64(len(history)), uint64(newest)))
	feed := patch.NewFeed(newest)
	var state Object
	for _, snap := range history {
		least := newest
		if state != nil && r.IntN(8) == 0 {
			feed.Earlier(1)
			least = len(state["messages"].([]any)) + 1
		}
		p := Must(feed.Next(snap))
		state = patchtest.Apply(t, state, p)
		want := cut(snap, int(state["earlier"].(float64)), state["revision"])
		SameJSON(t, string(p), state, want)
		if got := len(state["messages"].([]any)); got < min(least, snap.Messages().Len()) {
			t.Fatalf("%d messages of %d, want at least %d", got, snap.Messages().Len(), least)
		}
		steps = append(steps, patchtest.Step{Patch: p, State: Must(json.Marshal(want))})
	}
	return steps
}

func TestFeedKeepsTheNewestMessages(t *testing.T) {
	for _, history := range patchtest.Histories(t) {
		feedSteps(t, history, 1)
		feedSteps(t, history[len(history)/4:], 2)
	}
}

// delegating returns a chat in which every turn has an agent.
func delegating(tb testing.TB, turns int) *store.Snapshot {
	tb.Helper()
	server, c := Serve(tb, evetest.Options{})
	rec := evetest.Recording{Children: map[string][]string{}}
	child := Turns(1).Lines
	root := new(Script)
	for i := range turns {
		id := fmt.Sprint("child-", i)
		root.Begin().Open(id).Say(3).End()
		rec.Children[id] = child
	}
	rec.Root = root.Lines
	s := Observe(tb, c, store.Options{SessionID: server.Play("root", rec, 0).ID(), FollowAgents: observe.All})
	return Wait(tb, s, store.TreeCaughtUp)
}

func TestFirstPatchDoesNotGrowWithTheChat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		short := Must(patch.NewFeed(40).Next(delegating(t, 25)))
		long := delegating(t, 100)
		feed := patch.NewFeed(40)
		first := Must(feed.Next(long))
		if len(first) > len(short)*11/10 {
			t.Errorf("%d bytes, and %d for a short chat", len(first), len(short))
		}
		state := patchtest.Apply(t, nil, first)
		Equal(t, "agents", len(state["agents"].(Object)), 20)

		feed.Earlier(10)
		state = patchtest.Apply(t, state, Must(feed.Next(long)))
		SameJSON(t, "after Earlier", state, cut(long, 150, 2))
		feed.Restart()
		SameJSON(t, "after Restart", patchtest.Apply(t, nil, Must(feed.Next(long))), cut(long, 150, 3))
	})
}

func TestFeedThatBeganEmptyGetsTheNewest(t *testing.T) {
	feed := patch.NewFeed(40)
	state := patchtest.Apply(t, nil, Must(feed.Next(after(nil))))
	long := after(Turns(100).Lines)
	SameJSON(t, "the state", patchtest.Apply(t, state, Must(feed.Next(long))), cut(long, 160, 2))
}

func BenchmarkFirstPatch(b *testing.B) {
	for _, turns := range []int{50, 10_000} {
		b.Run(fmt.Sprint("turns/", turns), func(b *testing.B) {
			snap := after(Turns(turns).Lines)
			var size int
			for b.Loop() {
				size = len(Must(patch.NewFeed(40).Next(snap)))
			}
			b.ReportMetric(float64(size), "bytes")
		})
	}
}
