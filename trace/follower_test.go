package trace_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"testing"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/view"
)

func TestFollowingRecordings(t *testing.T) {
	for _, rec := range Recordings() {
		for seed := range uint64(1 + 2*min(len(rec.Children), 1)) {
			checkFollowing(t, rec.Name, rec.Recording, seed, true)
		}
	}
}

func TestCancellingLosesNoSpend(t *testing.T) {
	rec := LoadTrace("nest-cancelled")
	for seed := range uint64(2) {
		checkFollowing(t, "cancelled", rec, seed, true)
	}
	Equal(t, "input tokens", trace.Of(Whole(rec)).Usage.InputTokens, 700)
}

func TestFollowingRandomStreams(t *testing.T) {
	for seed := range uint64(5) {
		checkFollowing(t, fmt.Sprint("random ", seed), evetest.Recording{Root: Random(seed, 150)}, seed, true)
		// These send to children from calls that have already recorded their usage,
		// which makes two amounts into one.
		checkFollowing(t, fmt.Sprint("tree ", seed), RandomTree(Random, seed, 120), seed, false)
		checkFollowing(t, fmt.Sprint("broken ", seed), RandomTree(Broken, seed, 120), seed, false)
	}
}

func checkFollowing(t *testing.T, name string, rec evetest.Recording, seed uint64, rising bool) {
	t.Helper()
	var every, some trace.Follower
	random := rand.New(rand.NewPCG(seed, 0))
	last := new(trace.Span)
	for c := range Prefixes(rec, seed) {
		want := trace.Of(c)
		got := every.Follow("", c)
		if random.IntN(5) == 0 && reflect.DeepEqual(got, want) {
			got = some.Follow("", c)
		}
		if !reflect.DeepEqual(got, want) {
			SameJSON(t, name, JSON(got), JSON(want))
			t.Fatalf("%s: the followed trace differs at %d", name, c.View().Position())
		}
		checkTree(t, name, want)
		if rising && (want.Usage.InputTokens < last.Usage.InputTokens || want.Usage.CostUSD.Value < last.Usage.CostUSD.Value-1e-9) {
			t.Fatalf("%s: spend fell from %+v to %+v", name, last.Usage, want.Usage)
		}
		last = want
	}
}

var safeKey = regexp.MustCompile(`^[a-z0-9-]+$`)

func checkTree(t *testing.T, name string, root *trace.Span) {
	t.Helper()
	keys := map[string]bool{}
	var own event.Usage
	for _, span := range root.Walk() {
		if keys[span.Key] || !safeKey.MatchString(span.Key) {
			t.Fatalf("%s: the key %q is taken or unsafe", name, span.Key)
		}
		keys[span.Key] = true
		own = own.Add(span.Own)
	}
	if own.InputTokens != root.Usage.InputTokens || math.Abs(own.CostUSD.Value-root.Usage.CostUSD.Value) > 1e-9 {
		t.Fatalf("%s: own usages add up to %+v, not %+v", name, own, root.Usage)
	}
}

func runsOf(c *reducer.Conversation) (count int, usage event.Usage) {
	all := c.View().Runs(view.RunFilter{})
	for _, agent := range c.Walk() {
		all = append(all, agent.Observation.Conversation.View().Runs(view.RunFilter{})...)
	}
	for _, run := range all {
		usage = usage.Add(run.Usage.Value)
	}
	return len(all), usage
}

func TestOwnUsagesAddUpToTheRuns(t *testing.T) {
	for _, rec := range Recordings() {
		c := load(t, rec.Recording)
		root := trace.Of(c)
		var own event.Usage
		for _, span := range root.Walk() {
			own = own.Add(span.Own)
		}
		runs, want := runsOf(c)
		Equal(t, rec.Name+": own", own, want)
		Equal(t, rec.Name+": total", root.Usage, want)
		Equal(t, rec.Name+": runs", len(spansOf(root, trace.Run)), runs)

		alone := Fold(rec.Root)
		Equal(t, rec.Name+": without its children", trace.Of(alone).Usage, alone.View().Usage().Total)
	}
}

func TestKeysAreStable(t *testing.T) {
	for _, name := range []string{"subagent-continued", "subagent-corrected", "subagent-nested"} {
		keys := map[string]string{}
		for c := range Prefixes(Load(name).Recording, 1) {
			for _, span := range trace.Of(c).Walk() {
				what := fmt.Sprint(span.Kind, span.SessionID, span.ID)
				if was, ok := keys[span.Key]; ok && was != what {
					t.Fatalf("%s: %s was %s and is %s", name, span.Key, was, what)
				}
				keys[span.Key] = what
			}
		}
		for _, span := range trace.Of(load(t, Load(name).Recording)).Walk() {
			Equal(t, name+": read afresh", keys[span.Key], fmt.Sprint(span.Kind, span.SessionID, span.ID))
		}
	}
}

func TestUnchangedSpansAreShared(t *testing.T) {
	var follower trace.Follower
	var last, now *trace.Span
	for c := range Prefixes(evetest.Recording{Root: Turns(40).Lines}, 0) {
		last = now
		now = follower.Follow("id", c)
	}
	changed := 0
	for range now.Children.Since(last.Children) {
		changed++
	}
	Equal(t, "changed turns", changed, 1)
	Equal(t, "the first turn is shared", now.Children.At(0) == last.Children.At(0), true)
	Equal(t, "its session", now.Children.At(0).SessionID, "id")
}

func TestFollowerStartsAgain(t *testing.T) {
	var all []*reducer.Conversation
	for c := range Prefixes(Load("subagent-nested").Recording, 0) {
		all = append(all, c)
	}
	all = append(all, Whole(Load("subagent-fanout").Recording), Fold(Load("plain").Root), new(reducer.Conversation))
	var follower trace.Follower
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		c := all[random.IntN(len(all))]
		if !reflect.DeepEqual(follower.Follow("", c), trace.Of(c)) {
			t.Fatalf("the trace differs at %d", c.View().Position())
		}
	}
}
