package patch_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/patchtest"
	"github.com/evestore/evestore/patch"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

func stepsOf(history []*store.Snapshot) (steps []patchtest.Step) {
	var old *store.Snapshot
	for _, snap := range history {
		steps = append(steps, patchtest.Step{Patch: Must(patch.Between(old, snap)), State: Must(json.Marshal(snap))})
		old = snap
	}
	return steps
}

func TestChangesAndPatchesRebuildTheState(t *testing.T) {
	for _, history := range patchtest.Histories(t) {
		var state Object
		var old *store.Snapshot
		mirror := MirrorOf(new(reducer.Conversation))
		for i, step := range stepsOf(history) {
			state = patchtest.Apply(t, state, step.Patch)
			SameJSON(t, string(step.Patch), state, step.State)
			SameJSON(t, "change sets", mirror.Apply(history[i].ChangesSince(old)), MirrorOf(history[i].Conversation()))
			old = history[i]
		}
	}
}

func TestStateHasTheSelectorsOfEverySession(t *testing.T) {
	var check func(state Object, c *reducer.Conversation)
	check = func(state Object, c *reducer.Conversation) {
		want := Describe(c) // which other tests hold to eve's own answers
		for _, name := range []string{"openInteractions", "activity", "usage", "activeTurn", "failure"} {
			SameJSON(t, name, state[name], want[name])
		}
		failures := Object{}
		for _, turn := range c.View().Turns() {
			if turn.Outcome == event.Failed {
				failures[turn.TurnID], _ = c.View().Failure(turn.TurnID)
			}
		}
		SameJSON(t, "turnFailures", state["turnFailures"], failures)
		for child := range c.Agents() {
			observation := state["agents"].(Object)[child.SessionID].(Object)["observation"].(Object)
			if child.Observation.Status != reducer.NotFollowed {
				check(observation["conversation"].(Object), child.Observation.Conversation)
			}
		}
	}
	for _, history := range patchtest.Histories(t) {
		for _, snap := range history {
			check(JSON(snap).(Object), snap.Conversation())
		}
	}
}

func after(lines []string) *store.Snapshot {
	return store.New(nil, &store.Options{SessionID: "root", Events: Events(lines)}).Snapshot()
}

// amongMany has streams whose last line changes one of n things.
func amongMany(n int) map[string][]string {
	approvals := new(Script).Begin().Approvals(n).Lines
	calls := new(Script).Begin().Calls(n, 50).Lines
	return map[string][]string{
		"a request opens":         approvals[:5+2*n],
		"a request is settled":    approvals[:len(approvals)-2-n+1],
		"a call starts":           calls[:len(calls)-n],
		"a call ends":             calls[:len(calls)-n+1],
		"a delta beside requests": append(slices.Clone(approvals[:5+2*n]), new(Script).Begin().Stream(2).Lines[5:]...),
	}
}

func TestOneAmongManyDoesNotResendTheOthers(t *testing.T) {
	many := 2000
	if testing.Short() {
		many /= 10
	}
	for name, lines := range amongMany(many) {
		synctest.Test(t, func(t *testing.T) {
			snaps := patchtest.Last(t, lines, 1)
			p := Must(patch.Between(snaps[0], snaps[1]))
			if len(p) > 1000 {
				t.Errorf("%s: %d bytes: %.1200s", name, len(p), p)
			}
			t.Logf("%s: %d bytes", name, len(p))
			SameJSON(t, name, patchtest.Apply(t, JSON(snaps[0]).(Object), p), snaps[1])
		})
	}
}

func BenchmarkAmongMany(b *testing.B) {
	for _, n := range []int{10, 2000} {
		for name, lines := range amongMany(n) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				snaps := patchtest.Last(b, lines, 1)
				b.ReportAllocs()
				for b.Loop() {
					Must(patch.Between(snaps[0], snaps[1]))
				}
			})
		}
	}
}

func TestPatchIsSizedByTheChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, c := Serve(t, evetest.Options{})
		root, lines := server.AddSession("root"), Turns(1000).Begin().Say(5000).Lines
		root.Append(lines[:len(lines)-2]...)
		s := Observe(t, c, store.Options{SessionID: "root"})
		for _, line := range lines[len(lines)-2:] { // a delta, and then its part's completion
			synctest.Wait()
			old := s.Snapshot()
			root.Append(line)
			synctest.Wait()
			if p := Must(patch.Between(old, s.Snapshot())); len(p) >= 300 || s.Snapshot() == old {
				t.Errorf("%d bytes: %.400s", len(p), p)
			} else {
				t.Logf("%d bytes: %s", len(p), p)
			}
		}
	})
}
