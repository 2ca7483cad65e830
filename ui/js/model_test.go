package js

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/patchtest"
	"github.com/evestore/evestore/store"
)

// These tests use the model itself, since no page can choose the snapshots that it gets.

func testModel() *model {
	return newModel(New(nil, Local, nil), func(id string) string { return id })
}

// next returns the patch that a page would be sent, or nil.
func (m *model) next(snap *store.Snapshot, count int) []byte {
	patch, restarted, err := m.advance(snap, count)
	Check(err)
	if restarted {
		return Must(m.whole())
	}
	return patch
}

// Steps follows a history as a page that now and then asks for earlier messages. Each
// step has the state that a new page would get.
func Steps(history []*store.Snapshot, count int) (steps []patchtest.Step) {
	r := rand.New(rand.NewPCG(uint64(len(history)), uint64(count)))
	m := testModel()
	for _, snap := range history {
		if r.IntN(8) == 0 {
			count = max(count, len(m.state.Messages)+1)
		}
		patch := m.next(snap, count)
		if len(m.state.Messages) < min(count, snap.Messages().Len()) {
			panic("the page has fewer messages than it asked for")
		}
		fresh := testModel()
		fresh.state.Revision = m.state.Revision - 1
		var whole struct{ State json.RawMessage }
		Check(json.Unmarshal(fresh.next(snap, len(m.state.Messages)), &whole))
		steps = append(steps, patchtest.Step{Patch: patch, State: whole.State})
	}
	return steps
}

func TestPatchesRebuildTheState(t *testing.T) {
	for _, history := range patchtest.Histories(t) {
		for _, count := range []int{1, 1000} {
			var state Object
			for _, step := range Steps(history, count) {
				if step.Patch != nil {
					state = patchtest.Apply(t, state, step.Patch)
				}
				SameJSON(t, string(step.Patch), state, step.State)
			}
		}
	}
}

func BenchmarkFirstState(b *testing.B) {
	for _, turns := range []int{50, 10_000} {
		b.Run(fmt.Sprint("turns/", turns), func(b *testing.B) {
			snap := store.New(nil, &store.Options{SessionID: "root", Events: Events(Turns(turns).Lines)}).Snapshot()
			var size int
			for b.Loop() {
				size = len(testModel().next(snap, 40))
			}
			b.ReportMetric(float64(size), "bytes")
		})
	}
}

func BenchmarkFrame(b *testing.B) {
	const deltas = 200
	for name, script := range map[string]func() *Script{
		"turns/5":        func() *Script { return Turns(5).Begin().Stream(125 + deltas) },
		"turns/5000":     func() *Script { return Turns(5000).Begin().Stream(125 + deltas) },
		"reply/200KB":    func() *Script { return Turns(5).Begin().Stream(12_500 + deltas) },
		"calls/2000":     func() *Script { return Turns(5).Begin().Calls(2000, 50).Stream(125 + deltas) },
		"call ends/200":  func() *Script { return Turns(5).Begin().Calls(deltas, 50) },
		"call ends/2000": func() *Script { return Turns(5).Begin().Calls(2000, 50) },
	} {
		b.Run(name, func(b *testing.B) {
			lines := script().Lines
			if name == "call ends/2000" {
				lines = lines[:len(lines)-2000+deltas]
			}
			snaps := patchtest.Last(b, lines, deltas)
			var m *model
			for i := 0; b.Loop(); i++ {
				if i%deltas == 0 {
					b.StopTimer()
					m = testModel()
					m.next(snaps[0], 40)
					b.StartTimer()
				}
				m.next(snaps[i%deltas+1], 40)
			}
		})
	}
}
