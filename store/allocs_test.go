//go:build !race

package store_test

import (
	"testing"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

// The race detector allocates by itself, so these counts hold only without it.
func TestAllocationsOfTheHotPaths(t *testing.T) {
	pin := func(what string, per, limit float64, work func()) {
		if got := testing.AllocsPerRun(5, work) / per; got > limit {
			t.Errorf("%s: %.2f allocations, want at most %v", what, got, limit)
		} else {
			t.Logf("%s: %.2f", what, got)
		}
	}
	deltas, turns := []byte(Text(new(Script).Begin().Say(10_000).Lines)), []byte(Text(Turns(200).Lines))
	pin("catching up, for each delta", 10_000, 3.2, func() { foldInBatches(deltas) })
	pin("catching up, for each turn of 58 lines", 200, 220, func() { foldInBatches(turns) })

	for _, history := range []int{10, 1000} {
		lines := Turns(history).Begin().Stream(700).Lines
		r, live := foldInBatches([]byte(Text(lines[:len(lines)-600]))), Decode(lines)[len(lines)-600:]
		var old *reducer.Conversation
		pin("publishing a delta", 100, 6.2, func() {
			for _, line := range live[:100] {
				old = r.Conversation()
				r.Apply(line)
				r.Conversation()
			}
			live = live[100:]
		})
		pin("the changes of a delta", 1, 4, func() { r.Conversation().ChangesSince(old) })

		s := store.New(nil, &store.Options{Events: Events(lines)})
		pin("what a UI asks on every frame", 1, 9, func() {
			snap := s.Snapshot()
			v := snap.View()
			_, _, _, _ = snap.Status(), v.Activity(""), v.OpenInteractions(view.InteractionFilter{}), v.Usage()
			v.ActiveTurn()
			snap.Messages().Last().Parts().Last()
		})
	}
}
