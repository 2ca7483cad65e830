package reducer_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
)

// trail is a projection of all that a step can see of its events.
func trail(steps *atomic.Int64) *reducer.Projection[[]event.Event] {
	return reducer.NewProjection(nil, func(seen []event.Event, e event.Event) []event.Event {
		steps.Add(1)
		return append(slices.Clip(seen), e)
	})
}

func withoutProgress(lines []string) []event.Event {
	return slices.DeleteFunc(fixture.Events(lines), event.Event.IsProgress)
}

func TestProjectionIsTheSameLiveAndRestored(t *testing.T) {
	unknown := []string{`{"at":"2026-01-01T00:00:00.000Z","facts":[{"type":"todo.added","data":{"n":1}}]}`, `{"progress":{"type":"todo.moved","data":{}}}`}
	for _, rec := range fixture.Recordings() {
		var steps atomic.Int64
		var r reducer.Reducer
		p := trail(&steps)
		lines := slices.Insert(rec.Root, 3, unknown...)
		for i, line := range fixture.Decode(lines) {
			r.Apply(line)
			fixture.Equal(t, rec.Name+" live", p.Of(r.Conversation()), withoutProgress(lines[:i+1]))
		}
		want := withoutProgress(lines)
		fixture.Equal(t, "steps", int(steps.Load()), len(want))

		var saved strings.Builder
		fixture.Must(r.Conversation().WriteTo(&saved))
		fixture.Equal(t, rec.Name+" restored", p.Of(fixture.Fold(strings.Split(saved.String(), "\n"))), want)
		r.SetGone(true)
		fixture.Equal(t, rec.Name+" gone", p.Of(r.Conversation()), want)
	}
}

func TestProjectionOfAnySnapshotInAnyOrder(t *testing.T) {
	var steps atomic.Int64
	count := reducer.NewProjection(0, func(n int, _ event.Event) int {
		steps.Add(1)
		return n + 1
	})
	var r reducer.Reducer
	var snapshots []*reducer.Conversation
	var want []int
	facts := 0
	for _, line := range fixture.Decode(fixture.Turns(50).Lines) {
		r.Apply(line)
		if line.Kind == event.LineCommit {
			facts += len(line.Events)
		}
		snapshots = append(snapshots, r.Conversation())
		want = append(want, facts)
	}
	fixture.Equal(t, "steps while nobody reads", steps.Load(), 0)

	for _, c := range snapshots {
		count.Of(c)
	}
	steps.Store(0)
	count.Of(snapshots[len(snapshots)-60])
	if steps.Load() > 50 {
		t.Errorf("a snapshot of one turn ago took %d steps", steps.Load())
	}

	var readers sync.WaitGroup
	for seed := range uint64(4) {
		readers.Go(func() {
			for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(snapshots))[:200] {
				if got := count.Of(snapshots[i]); got != want[i] {
					t.Errorf("snapshot %d has %d, want %d", i, got, want[i])
				}
			}
		})
	}
	readers.Wait()
}
