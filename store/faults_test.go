package store_test

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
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

var schedules = flag.Int("schedules", 2000, "how many fault schedules to simulate")

// A simulation plays a tree through seeded faults to a store that is observed off
// and on.
type simulation struct {
	rec     evetest.Recording
	mu      sync.Mutex
	random  *rand.Rand
	faults  int    // left to inject
	expires string // the session that gets a 410 at some point
}

// simulatedTrees all end in open previews, whose text shows any lost or doubled delta.
func simulatedTrees() (trees []evetest.Recording) {
	for _, name := range []string{"subagent-nested", "subagent-fanout", "subagent-continued", "subagent-question", "remote-agent"} {
		trees = append(trees, Load(name).Recording)
	}
	trees = append(trees, Tree(2, 2))
	tail := new(Script).Begin().Stream(1).Lines[3:]
	for _, text := range []string{`東京`, `🙂`, `a\ud83d`, `\ude00é`, `end`} {
		tail = append(tail, strings.Replace(tail[2], Word, text, 1))
	}
	for i, tree := range trees {
		trees[i].Root = slices.Concat(tree.Root, tail)
		for id, lines := range tree.Children {
			tree.Children[id] = append(lines, tail...)
		}
	}
	return trees
}

func (sim *simulation) draw(n int) int {
	sim.mu.Lock()
	defer sim.mu.Unlock()
	return sim.random.IntN(n)
}

func (sim *simulation) fault(*http.Request, string) evetest.Fault {
	kind := evetest.FaultKind(sim.draw(9))
	fault := evetest.Fault{Kind: kind, Status: []int{500, 502, 503, 504}[sim.draw(4)], After: sim.draw(1 + sim.draw(9000)), Align: evetest.Align(sim.draw(3)), Unchunked: sim.draw(4) == 0}
	sim.mu.Lock()
	defer sim.mu.Unlock()
	if sim.faults--; sim.faults < 0 || kind > evetest.EndLease {
		return evetest.Fault{}
	}
	return fault
}

func (sim *simulation) run(t *testing.T) {
	server, _ := Serve(t, evetest.Options{Fault: sim.fault, Lease: time.Duration(2+sim.draw(58)) * time.Second})
	var bodies atomic.Int64
	var events log[event.Position]
	c := Must(client.New(server.URL, &client.Options{HTTPClient: CountBodies(server.HTTPClient().Transport, &bodies)}))
	server.Play("root", sim.rec, time.Duration(sim.draw(3))*40*time.Millisecond)
	s := store.New(c, &store.Options{
		SessionID: "root", FollowAgents: observe.All, Budget: observe.NewBudget([]int{0, 1, 2, 128}[sim.draw(4)]),
		OnEvent: func(e event.Event) { events.add(e.Meta.Position) },
	})
	for range sim.draw(5) {
		release := s.Observe()
		time.Sleep(time.Duration(sim.draw(1+sim.draw(3000))) * time.Millisecond)
		release()
		time.Sleep(time.Duration(sim.draw(2)*sim.draw(500)) * time.Millisecond)
	}
	if session := server.Session(sim.expires); session != nil {
		time.AfterFunc(time.Duration(sim.draw(3000))*time.Millisecond, session.Expire)
	}
	release := s.Observe()
	time.Sleep(4 * time.Second)
	sim.mu.Lock()
	sim.faults = min(sim.faults, 2)
	sim.mu.Unlock()
	// A fault that was drawn strikes only if its byte is reached, and a stall
	// then takes 30 s to notice.
	for range 20 {
		if time.Sleep(10 * time.Second); sim.complete(s.Snapshot().Conversation(), "root") {
			break
		}
	}
	snap := s.Snapshot()
	release()
	sim.check(t, snap.Conversation(), "root", snap.Err() != nil)

	var want []event.Position
	for _, e := range Events(sim.rec.Root[:snap.View().Position()]) {
		want = append(want, e.Meta.Position)
	}
	if got := events.all(); !slices.Equal(got, want) || bodies.Load() != 0 || openStreams(server) != 0 {
		t.Fatalf("%d bodies are open; OnEvent got %v, want %v", bodies.Load(), got, want)
	}
}

func (sim *simulation) lines(id string) []string {
	if id == "root" {
		return sim.rec.Root
	}
	return sim.rec.Children[id]
}

func (sim *simulation) complete(c *reducer.Conversation, id string) bool {
	for agent := range c.Agents() {
		if !sim.complete(agent.Observation.Conversation, agent.SessionID) {
			return false
		}
	}
	return c.View().Position() == len(sim.lines(id))
}

// check compares each session with a plain fold of its lines: all of them, or for
// an expired one as many as it has read.
func (sim *simulation) check(t *testing.T, got *reducer.Conversation, id string, expired bool) {
	t.Helper()
	lines := sim.lines(id)
	if expired && (sim.expires == id || sim.expires == "root") {
		lines = lines[:got.View().Position()]
	}
	state := func(c *reducer.Conversation) string {
		var out bytes.Buffer
		Must(c.WriteTo(&out))
		return out.String() + fmt.Sprintf("%q", Texts(c))
	}
	if got, want := state(got), state(Fold(lines)); got != want {
		t.Fatalf("session %s is\n%s\nwant\n%s", id, got, want)
	}
	for agent := range got.Agents() {
		sim.check(t, agent.Observation.Conversation, agent.SessionID, agent.Observation.Reason == reducer.ReasonExpired)
	}
}

func TestFaultSimulation(t *testing.T) {
	trees := simulatedTrees()
	const shards = 4
	for shard := range shards {
		t.Run(fmt.Sprint("shard ", shard), func(t *testing.T) {
			t.Parallel()
			for seed := shard; seed < *schedules; seed += shards {
				sim := &simulation{random: rand.New(rand.NewPCG(uint64(seed), 0))}
				sim.rec, sim.faults = trees[sim.draw(len(trees))], sim.draw(10)
				if sessions := append(slices.Sorted(maps.Keys(sim.rec.Children)), "root"); sim.draw(6) == 0 {
					sim.expires = sessions[sim.draw(len(sessions))]
				}
				synctest.Test(t, func(t *testing.T) {
					defer func() {
						if t.Failed() {
							t.Logf("seed %d", seed)
						}
					}()
					sim.run(t)
				})
			}
		})
	}
}
