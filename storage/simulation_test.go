package storage_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

var fleets = flag.Uint64("fleets", 40, "how many fleets of instances to simulate; -short takes a tenth")

// A fleet is instances that share a database, and that die, lose it and lose replies.
type fleet struct {
	world
	recorder
	hasOutages bool
	calm       atomic.Bool
	calls      sync.WaitGroup

	mu        sync.Mutex
	dice      *rand.Rand
	instances []instance
	// recovered is when each has caught up after an outage.
	recovered [3]time.Time
	ids       []string
	accepted  []string
}

func (f *fleet) draw(n int) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.dice.IntN(n)
}

func (f *fleet) fault(*http.Request, string) evetest.Fault {
	if f.calm.Load() || f.draw(6) > 0 {
		return evetest.Fault{}
	}
	return []evetest.Fault{{Kind: evetest.Cut}, {Kind: evetest.Stall}, {Kind: evetest.Hang}, {Kind: evetest.Page, Status: 502}}[f.draw(4)]
}

func (f *fleet) newInstance() instance {
	return f.instance(f.client, store.PoolOptions{MaxIdle: 1 + f.draw(3), Credentials: tokenOf})
}

func (f *fleet) send(through instance, id, text string) {
	ctx, cancel := context.WithTimeout(f.Context(), time.Duration(1+f.draw(40))*time.Second)
	defer cancel()
	caller := store.Caller{ID: alice.ID, Auth: tokenOf(alice.ID)}
	var err error
	if id == "" {
		id, err = through.Start(ctx, caller, client.Text(text))
	} else {
		s, release, acquireErr := through.Acquire(ctx, caller, id)
		if acquireErr != nil {
			return
		}
		defer release()
		_, err = s.Send(ctx, client.Text(text))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if id != "" && !slices.Contains(f.ids, id) {
		f.ids = append(f.ids, id)
	}
	if err == nil {
		f.accepted = append(f.accepted, "alice: "+text)
	}
}

func (f *fleet) step(number int) {
	i := f.draw(len(f.instances))
	through := f.instances[i]
	switch n := f.draw(12); n {
	case 0:
		if !through.db.down.Load() { // what only a dead instance knew of, nobody follows
			time.Sleep(time.Until(f.recovered[i]))
			through.kill()
			f.instances[i] = f.newInstance()
		}
	case 1:
		through.db.down.Store(false)
		Check(through.Close())
		f.instances[i] = f.newInstance()
	case 2:
		if f.hasOutages {
			through.db.down.Store(!through.db.down.Load())
			f.recovered[i] = time.Now().Add(6 * time.Second)
		}
	default:
		id := ""
		f.mu.Lock()
		if n > 4 && len(f.ids) > 0 {
			id = f.ids[f.dice.IntN(len(f.ids))]
		}
		f.mu.Unlock()
		text := fmt.Sprint([]string{"say ", "delegate weather "}[number%2], "<", number, ">")
		f.calls.Go(func() { f.send(through, id, text) })
	}
}

func (f *fleet) check() {
	ran := f.all()
	slices.Sort(ran)
	Equal(f.T, "each ran once", ran, slices.Compact(slices.Clone(ran)))
	for _, message := range f.accepted {
		Equal(f.T, message+" was accepted, and ran", slices.Contains(ran, message), true)
	}
	Equal(f.T, "streams", f.server.Stats().OpenStreams, 0)
	f.client = f.client.With(tokenOf(alice.ID))
	for _, chat := range f.chats() {
		Equal(f.T, chat.Title+" is working", chat.Working, false)
		snap := f.stored(chat.ID)
		if snap.Cursor().SessionID != "" {
			Equal(f.T, chat.Title, archiveOf(snap), f.onServer(chat.ID))
		}
		for _, m := range snap.Messages().All() {
			// One that fails just as its instance loses the database may be sent by another.
			excused := m.Metadata().Status == reducer.Unconfirmed || m.Metadata().Status == reducer.Failed && f.hasOutages
			if m.Role() == reducer.User && !excused {
				Equal(f.T, fmt.Sprint(m.Text(), " ran, and is ", m.Metadata().Status), slices.Contains(ran, "alice: "+m.Text()), m.Metadata().Status == reducer.Complete)
			}
		}
	}
}

func TestFleetOfInstances(t *testing.T) {
	count := *fleets
	if testing.Short() {
		count /= 10
	}
	for seed := range count {
		f := &fleet{dice: rand.New(rand.NewPCG(seed, 0)), hasOutages: seed%2 == 0}
		f.calm.Store(true)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inWorld(t, evetest.Options{Agent: f.agent, Authorize: byToken, Fault: f.fault, Latency: 50 * time.Millisecond}, func(w world) {
				f.world = w
				Must(f.client.With(tokenOf(alice.ID)).Health(w.Context()))
				f.calm.Store(false)
				f.instances = []instance{f.newInstance(), f.newInstance(), f.newInstance()}
				for number := range 30 {
					f.step(number)
					time.Sleep(time.Duration(f.draw(3000)) * time.Millisecond)
				}
				f.calm.Store(true)
				for _, instance := range f.instances {
					instance.db.down.Store(false)
				}
				f.calls.Wait()
				time.Sleep(17 * time.Minute) // the longest that a chat is held for another instance, and two more
				before := f.chats()
				time.Sleep(time.Minute)
				Equal(w.T, "quiet chats are not written", f.chats(), before)
				f.check()
			})
		})
	}
}
