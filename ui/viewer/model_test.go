package viewer_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/viewer"
)

func modelOf(rec evetest.Recording) *viewer.Model {
	m := viewer.New(nil)
	m.Show(trace.Of(Whole(rec)), store.Connection{})
	return m
}

func allRows(m *viewer.Model) []viewer.Row { return m.Rows(0, m.Len()) }

func act(m *viewer.Model, random *rand.Rand) {
	anyKey := func() string { return m.Rows(random.IntN(m.Len()), 1)[0].Key }
	actions := []func(){
		func() { m.Move(random.IntN(9) - 4) }, func() { m.Toggle(anyKey()) }, func() { m.Select(anyKey()) },
		func() { m.NextFailure(1) }, func() { m.NextRequest(-1) }, func() { m.NextMatch(1) },
		func() { m.ScrollTo(random.IntN(m.Len())) }, m.Fold, m.Unfold, m.Last, m.Zoom, m.FoldAll, m.UnfoldAll,
	}
	// State leaves out the folds that are made under a search.
	if m.Summary().Matches != "" {
		actions = actions[2:7]
	}
	actions[random.IntN(len(actions))]()
}

// A model that has followed every line must show what a new one does in its state.
func TestFollowingEqualsStartingAfresh(t *testing.T) {
	starts := []viewer.State{{}, {}, {Search: "ZWEI"}, {Filter: trace.Failed}, {Search: "one one", Filter: trace.Running}, {Search: "weather"}}
	for seed := range uint64(18) {
		rec := RandomTree(Random, seed, 160)
		if seed%5 == 0 {
			rec = Load([]string{"subagent-continued", "subagent-fanout", "subagent-approval-open"}[seed%3]).Recording
		}
		random := rand.New(rand.NewPCG(seed, 0))
		var follower trace.Follower
		m := viewer.New(nil)
		m.Restore(starts[seed%6])
		for c := range Prefixes(rec, seed) {
			root := follower.Follow("", c)
			m.Show(root, store.Connection{})
			if seed%6 > 0 && random.IntN(6) == 0 {
				act(m, random)
			}
			if random.IntN(4) > 0 {
				continue
			}
			var state viewer.State
			Check(json.Unmarshal(Must(json.Marshal(m.State())), &state))
			fresh := viewer.New(nil)
			fresh.Show(root, store.Connection{})
			fresh.Restore(state)
			got := fmt.Sprintf("%+v\n%+v\n%d", allRows(m), m.Summary(), m.Top())
			if want := fmt.Sprintf("%+v\n%+v\n%d", allRows(fresh), fresh.Summary(), fresh.Top()); got != want {
				t.Fatalf("seed %d, line %d, %+v:\n%s", seed, c.View().Position(), state, firstDifference(got, want))
			}
		}
	}
}

func firstDifference(got, want string) string {
	a := strings.Split(got, "{Key:")
	b := strings.Split(want, "{Key:")
	i := 0
	for i < min(len(a), len(b))-1 && a[i] == b[i] {
		i++
	}
	return a[i] + "\nwant\n" + b[i]
}

func TestEntriesAgreeWithRows(t *testing.T) {
	recs := []evetest.Recording{RandomTree(Random, 1, 300), Tree(10, 2), {Root: Turns(12).Lines}}
	for _, rec := range Recordings() {
		recs = append(recs, rec.Recording)
	}
	for _, rec := range recs {
		m := modelOf(rec)
		entries := slices.Collect(m.Entries())
		var shown []viewer.Row
		for i := 0; i < len(entries); i++ {
			row := entries[i].Row
			row.Index = len(shown)
			if row.Folded {
				row.Tags = append(row.Tags, entries[i].FoldedTags...)
				i += entries[i].Size
			}
			shown = append(shown, row)
		}
		want := allRows(m)
		for i := range want {
			want[i].Guides = nil
		}
		Equal(t, "rows", shown, want)
		for _, entry := range entries[1:] {
			Equal(t, "the parent's depth", entries[entry.Parent].Depth, entry.Depth-1)
		}
	}
}
