// Package patchtest has what the tests of patches share.
package patchtest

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
	"github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

// A Step is a patch, and the state that it must lead to.
type Step struct {
	Patch, State json.RawMessage
}

// streams returns every recording, and random trees.
func streams() (recs []evetest.Recording) {
	for _, rec := range fixture.Recordings() {
		recs = append(recs, rec.Recording)
	}
	seeds := []uint64{29, 68, 73, 263, 278} // in these an agent is tied to its call after it was opened
	for seed := range uint64(16) {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		children := map[string][]string{"x_0": fixture.Random(seed+100, 40), "x_1": fixture.Broken(seed, 40)}
		recs = append(recs, evetest.Recording{Root: fixture.Random(seed, 60), Children: children})
	}
	return recs
}

// Histories returns random subsequences of stores' snapshots: over recorded trees
// and random streams, then messages, answers, a clear and a new session. A short test
// gets a tenth of them.
func Histories(t *testing.T) (all [][]*store.Snapshot) {
	t.Helper()
	for i, rec := range streams() {
		if testing.Short() && i%10 != 0 {
			continue
		}
		synctest.Test(t, func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(i), 0))
			server, c := fixture.Serve(t, evetest.Options{Pace: time.Millisecond, Latency: time.Millisecond})
			s := fixture.Observe(t, c, store.Options{SessionID: server.Play("root", rec, time.Millisecond).ID(), FollowAgents: observe.All})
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
			ask := fixture.Send(t, s, "delegate approval").Interactions[0]
			fixture.Must(s.Respond(t.Context(), event.Answer{InteractionID: ask.InteractionID, OptionID: event.OptionApprove}))
			time.Sleep(time.Second)
			s.Close()
			all = append(all, <-kept)
		})
	}
	return all
}

// Last returns the snapshots of one store before the last n lines, and after each of them.
func Last(tb testing.TB, lines []string, n int) (snaps []*store.Snapshot) {
	tb.Helper()
	server, c := fixture.Serve(tb, evetest.Options{})
	root := server.AddSession("root")
	s := fixture.Observe(tb, c, store.Options{SessionID: "root"})
	sent := 0
	for end := len(lines) - n; end <= len(lines); end++ {
		root.Append(lines[sent:end]...)
		sent = end
		snaps = append(snaps, fixture.Wait(tb, s, func(snap *store.Snapshot) bool { return snap.View().Position() == end }))
	}
	return snaps
}

// Apply returns the state after a patch, as parsed JSON. It changes the one it is given.
func Apply(tb testing.TB, state fixture.Object, patch []byte) fixture.Object {
	tb.Helper()
	var p fixture.Object
	fixture.Check(json.Unmarshal(patch, &p))
	if whole, ok := p["state"].(fixture.Object); ok {
		fixture.Equal(tb, "the state's revision", whole["revision"], p["to"])
		return whole
	}
	fixture.Equal(tb, "from", p["from"], state["revision"])
	apply(state, p["ops"].([]any))
	state["revision"] = p["to"]
	return state
}

// apply applies ops to parsed JSON, as the comment of package patch describes them.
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
		} else if o, name := value.(fixture.Object), path[0].(string); len(path) == 1 && op[0] == "delete" {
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
