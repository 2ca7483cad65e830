package patch_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/patch"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// A step is a patch, and the state that it must lead to.
type step struct {
	Patch, State json.RawMessage
}

// histories returns random subsequences of stores' snapshots: over recorded trees
// and random streams, then messages, answers, a clear and a new session.
func histories(t *testing.T) (all [][]*store.Snapshot) {
	t.Helper()
	var recs []evetest.Recording
	for _, rec := range Recordings() {
		recs = append(recs, rec.Recording)
	}
	for seed := range uint64(20) {
		recs = append(recs, evetest.Recording{Root: Random(seed, 60), Children: map[string][]string{"x_0": Random(seed+100, 40), "x_1": Broken(seed, 40)}})
	}
	for i, rec := range recs {
		synctest.Test(t, func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(i), 0))
			server, c := Serve(t, evetest.Options{Pace: time.Millisecond, Latency: time.Millisecond})
			s := Observe(t, c, store.Options{SessionID: server.Play("root", rec, time.Millisecond).ID(), FollowAgents: observe.All})
			kept := make(chan []*store.Snapshot)
			go func() {
				snaps := slices.Collect(s.Watch(t.Context()))
				rate := 2 + r.IntN(12)
				kept <- slices.DeleteFunc(snaps, func(*store.Snapshot) bool { return r.IntN(rate) > 0 })
			}()
			time.Sleep(time.Second)
			_, _ = s.Clear(t.Context()) // these fail where the session has ended, which shows too
			_, _ = s.Send(t.Context(), client.Text("say one two"))
			time.Sleep(time.Second)
			s.NewSession()
			ask := Send(t, s, "delegate approval").Interactions[0]
			Must(s.Respond(t.Context(), event.Answer{InteractionID: ask.InteractionID, OptionID: event.OptionApprove}))
			time.Sleep(time.Second)
			s.Close()
			all = append(all, <-kept)
		})
	}
	return all
}

func stepsOf(history []*store.Snapshot) (steps []step) {
	var old *store.Snapshot
	for _, snap := range history {
		steps, old = append(steps, step{Must(patch.Between(old, snap)), Must(json.Marshal(snap))}), snap
	}
	return steps
}

// apply applies ops to parsed JSON, as the package's comment describes them.
func apply(value any, ops []any) any {
	for _, op := range ops {
		op := op.([]any)
		value = applyAt(value, op[1].([]any), op)
	}
	return value
}

func applyAt(value any, path, op []any) any {
	if len(path) > 0 {
		if i, isIndex := path[0].(float64); isIndex {
			value.([]any)[int(i)] = applyAt(value.([]any)[int(i)], path[1:], op)
		} else if o, name := value.(Object), path[0].(string); len(path) == 1 && op[0] == "delete" {
			delete(o, name)
		} else {
			o[name] = applyAt(o[name], path[1:], op)
		}
		return value
	}
	switch op[0] {
	case "append":
		return value.(string) + op[2].(string)
	case "splice":
		at := int(op[2].(float64))
		return slices.Replace(value.([]any), at, at+int(op[3].(float64)), op[4].([]any)...)
	case "in":
		return apply(value, op[2].([]any))
	}
	return op[2]
}

func TestChangesAndPatchesRebuildTheState(t *testing.T) {
	for _, history := range histories(t) {
		var state Object
		var old *store.Snapshot
		mirror := MirrorOf(new(reducer.Conversation))
		for i, step := range stepsOf(history) {
			if p := JSON(step.Patch).(Object); i == 0 {
				state = p["state"].(Object)
			} else {
				SameJSON(t, "from", p["from"], state["revision"])
				apply(state, p["ops"].([]any)).(Object)["revision"] = p["to"]
			}
			SameJSON(t, string(step.Patch), state, step.State)
			SameJSON(t, "change sets", mirror.Apply(history[i].ChangesSince(old)), MirrorOf(history[i].Conversation()))
			old = history[i]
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
