package store_test

import (
	"bytes"
	"context"
	"errors"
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

var schedules = flag.Int("schedules", 2000, "how many fault schedules to simulate; -short takes a tenth")

// dice is a seeded source that several goroutines share.
type dice struct {
	mu     sync.Mutex
	random *rand.Rand
}

func newDice(seed int) *dice { return &dice{random: rand.New(rand.NewPCG(uint64(seed), 0))} }

func (d *dice) draw(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.IntN(n)
}

func (d *dice) oneIn(n int) bool { return d.draw(n) == 0 }

// upTo returns a time that is more often short than long.
func (d *dice) upTo(limit time.Duration) time.Duration {
	return time.Duration(d.draw(1+d.draw(int(limit.Milliseconds())))) * time.Millisecond
}

func pick[T any](d *dice, from ...T) T { return from[d.draw(len(from))] }

// eachSeed runs a test for so many seeds, each in a bubble of its own.
func eachSeed(t *testing.T, seeds int, test func(*testing.T, *dice)) {
	t.Helper()
	if testing.Short() {
		seeds /= 10
	}
	const shards = 4
	for shard := range shards {
		t.Run(fmt.Sprint("shard ", shard), func(t *testing.T) {
			t.Parallel()
			for seed := shard; seed < seeds; seed += shards {
				synctest.Test(t, func(t *testing.T) {
					defer func() {
						if t.Failed() {
							t.Logf("seed %d", seed)
						}
					}()
					test(t, newDice(seed))
				})
			}
		})
	}
}

// A simulation plays a tree through seeded faults to a store that is observed off
// and on.
type simulation struct {
	*dice
	rec    evetest.Recording
	server *evetest.Server
	faults atomic.Int64 // left to inject
	// A lasting fault strikes every request while it is set.
	lasting atomic.Pointer[func(*http.Request, string) evetest.Fault]
	// token is what the store's token function does instead of answering.
	token atomic.Pointer[func(context.Context) error]
	// revoked refuses the store's credentials, until it gets new ones.
	revoked atomic.Bool
	// lost is the session that the server loses at some point, if any.
	lost string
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

func (sim *simulation) anyFault() evetest.Fault {
	fault := evetest.Fault{
		Kind:      evetest.FaultKind(1 + sim.draw(int(evetest.Compress))),
		After:     sim.draw(1 + sim.draw(9000)),
		Align:     evetest.Align(sim.draw(3)),
		Unchunked: sim.oneIn(4),
		Status:    pick(sim.dice, 400, 408, 429, 500, 502, 503, 504),
	}
	if fault.Kind == evetest.Page {
		fault.Status = pick(sim.dice, 200, 302, 404, 429, 522)
	}
	if sim.oneIn(3) {
		fault.RetryAfter = sim.upTo(time.Minute)
	}
	return fault
}

func (sim *simulation) fault(r *http.Request, sessionID string) evetest.Fault {
	if lasting := sim.lasting.Load(); lasting != nil {
		return (*lasting)(r, sessionID)
	}
	if sim.oneIn(3) || sim.faults.Add(-1) < 0 {
		return evetest.Fault{}
	}
	return sim.anyFault()
}

func (sim *simulation) auth(ctx context.Context, _ http.Header) error {
	if fail := sim.token.Load(); fail != nil {
		return (*fail)(ctx)
	}
	return nil
}

// beginTrouble starts something that lasts until the faults stop.
func (sim *simulation) beginTrouble() {
	switch sim.draw(10) {
	case 0, 1:
		fault := sim.anyFault()
		sim.lasting.Store(new(func(*http.Request, string) evetest.Fault { return fault }))
	case 2:
		sim.lasting.Store(new(evetest.RateLimit(1+sim.draw(3), time.Second+sim.upTo(10*time.Second))))
	case 3:
		sim.token.Store(new(func(context.Context) error { return errors.New("no token") }))
	case 4:
		sim.token.Store(new(func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		}))
	case 5, 6:
		sim.server.Silence()
	case 7:
		sim.revoked.Store(true)
	}
}

func (sim *simulation) loseSession() {
	session := sim.server.Session(sim.lost)
	switch {
	case session == nil: // a remote child
		sim.lost = ""
	case sim.oneIn(2):
		session.Expire()
	case sim.lost == "root" && sim.oneIn(2):
		sim.server.Forget("root")
	default:
		time.Sleep(10 * time.Second) // until the recording is over
		session.Truncate(len(session.Lines()) - 1 - sim.draw(4))
	}
}

func (sim *simulation) run(t *testing.T) {
	sim.server, _ = Serve(t, evetest.Options{
		Fault:     sim.fault,
		Lease:     time.Duration(2+sim.draw(58)) * time.Second,
		HTTP2:     sim.oneIn(4),
		Authorize: func(*http.Request) (string, bool) { return "alice", !sim.revoked.Load() },
	})
	var bodies atomic.Int64
	var events log[event.Position]
	c := Must(client.New(sim.server.URL, &client.Options{
		HTTPClient: CountBodies(sim.server.HTTPClient().Transport, &bodies),
		Auth:       sim.auth,
		Header:     http.Header{"Accept-Encoding": {"gzip"}},
	}))
	Must(c.Health(t.Context())) // so that no fault looks like a wrong URL
	sim.server.Play("root", sim.rec, time.Duration(sim.draw(3))*30*time.Millisecond)
	s := store.New(c, &store.Options{
		SessionID:    "root",
		FollowAgents: observe.All,
		Budget:       pick(sim.dice, nil, nil, observe.NewQuietBudget(1), observe.NewBudget(0), observe.NewBudget(1), observe.NewBudget(2)),
		OnEvent:      func(e event.Event) { events.add(e.Meta.Position) },
	})
	defer s.Close()
	for range sim.draw(5) {
		release := s.Observe()
		time.Sleep(sim.upTo(3 * time.Second))
		release()
		time.Sleep(sim.upTo(time.Second / 2))
	}

	release := s.Observe()
	time.Sleep(sim.upTo(2 * time.Second))
	sim.beginTrouble()
	time.Sleep(sim.upTo(2 * time.Second))
	if sim.lost != "" {
		sim.loseSession()
	}
	time.Sleep(4*time.Second + sim.upTo(90*time.Second))
	sim.faults.Store(0)
	sim.lasting.Store(nil)
	sim.token.Store(nil)
	if sim.revoked.Swap(false) {
		s.Observe()()
	}

	time.Sleep(2 * time.Minute)
	synctest.Wait()
	snap := s.Snapshot()
	release()
	sim.checkRoot(t, snap)

	var want []event.Position
	for _, e := range Events(sim.rec.Root[:snap.View().Position()]) {
		want = append(want, e.Meta.Position)
	}
	Equal(t, "what OnEvent got", events.all(), want)
	Equal(t, "open bodies", bodies.Load(), 0)
}

// checkRoot holds the store to the invariant: it equals a fresh read, or says why not.
func (sim *simulation) checkRoot(t *testing.T, snap *store.Snapshot) {
	t.Helper()
	_, gone := snap.Gone()
	if gone {
		Equal(t, "the session that was lost", sim.lost, "root")
		Equal(t, "the status of a session that is gone", snap.Status(), store.Idle)
		Equal(t, "it has an error", snap.Err() != nil, true)
	} else {
		Equal(t, "connection", snap.Connection(), store.Connection{State: store.Live})
		Equal(t, "error", snap.Err(), nil)
		Equal(t, "the tree has caught up", store.TreeCaughtUp(snap), true)
	}
	sim.check(t, snap.Conversation(), "root", gone)
}

// check compares a session with a plain fold of its lines: those that the server has
// now or, if it is gone, those that were read.
func (sim *simulation) check(t *testing.T, got *reducer.Conversation, id string, gone bool) {
	t.Helper()
	lines := sim.rec.Children[id]
	if id == "root" {
		lines = sim.rec.Root
	}
	if gone {
		lines = lines[:got.View().Position()]
	} else if id == sim.lost {
		Equal(t, "the lost session is still known", sim.server.Session(id) != nil, true)
		lines = sim.server.Session(id).Lines()
	}
	var want reducer.Reducer
	for _, line := range Decode(lines) {
		want.Apply(line)
	}
	want.SetGone(gone)
	Equal(t, "the lines of "+id, linesOf(got), linesOf(want.Conversation()))
	Equal(t, "the messages of "+id, Texts(got), Texts(want.Conversation()))

	for agent := range got.Agents() {
		o := agent.Observation
		gap := o.Status == reducer.Unavailable && o.Reason == reducer.ReasonExpired
		if gap && sim.lost != agent.SessionID && sim.lost != "root" || !gap && o.Status != reducer.CaughtUp {
			t.Fatalf("%s is %s (%s), and %q was lost", agent.SessionID, o.Status, o.Reason, sim.lost)
		}
		sim.check(t, o.Conversation, agent.SessionID, gap)
	}
}

func linesOf(c *reducer.Conversation) string {
	var out bytes.Buffer
	Must(c.WriteTo(&out))
	return out.String()
}

func TestFaultSimulation(t *testing.T) {
	trees := simulatedTrees()
	eachSeed(t, *schedules, func(t *testing.T, d *dice) {
		sim := &simulation{dice: d, rec: pick(d, trees...)}
		sim.faults.Store(int64(d.draw(10)))
		if d.oneIn(4) {
			sim.lost = pick(d, append(slices.Sorted(maps.Keys(sim.rec.Children)), "root")...)
		}
		sim.run(t)
	})
}
