package store_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

func caller(id, token string) store.Caller { return store.Caller{ID: id, Auth: client.Bearer(token)} }

func acquire(t *testing.T, pool *store.Pool, who store.Caller, sessionID string) (*store.Store, func()) {
	t.Helper()
	s, release, err := pool.Acquire(t.Context(), who, sessionID)
	return Must(s, err), release
}

func TestViewersShareOneStream(t *testing.T) {
	var fromStart log[bool]
	opts := evetest.Options{Latency: time.Second, Fault: func(r *http.Request, _ string) evetest.Fault {
		if r.Method == http.MethodGet && !r.URL.Query().Has("startIndex") {
			fromStart.add(true)
		}
		return evetest.Fault{}
	}}
	bubble(t, "plain", opts, func(t *testing.T, server *evetest.Server, c *client.Client) {
		pool := store.NewPool(c, nil)
		defer pool.Close()
		var releases log[func()]
		var viewers sync.WaitGroup
		for range 200 {
			viewers.Go(func() {
				s, release := acquire(t, pool, caller("alice", "a"), "root")
				Equal(t, "messages", s.Snapshot().Messages().Len(), 2)
				releases.add(release)
			})
		}
		viewers.Wait()
		time.Sleep(time.Minute / 2)
		Equal(t, "live streams", server.Stats().PeakLiveStreams, 1)
		Equal(t, "catch-ups", len(fromStart.all()), 1)
		for _, release := range releases.all() {
			release()
		}
		Equal(t, "streams when idle", openStreams(server), 0)

		Send(t, c.Attach(client.Cursor{SessionID: "root", StreamIndex: 8}), "say meanwhile")
		s, _ := acquire(t, pool, caller("alice", "a"), "root")
		Equal(t, "warm again: text", s.Snapshot().Messages().Last().Text(), "meanwhile")
		Equal(t, "warm again: from start", len(fromStart.all()), 1)
	})
}

func TestPoolKeepsCallersApartAndChecksEachCall(t *testing.T) {
	var revoked sync.Map
	opts := evetest.Options{Authorize: func(r *http.Request) (string, bool) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		_, gone := revoked.Load(token)
		return token, !gone
	}}
	bubble(t, "plain", opts, func(t *testing.T, server *evetest.Server, c *client.Client) {
		pool := store.NewPool(c, nil)
		defer pool.Close()
		alice, _ := acquire(t, pool, caller("alice", "old"), "root")
		bob, _ := acquire(t, pool, caller("bob", "old"), "root")
		again, _ := acquire(t, pool, caller("alice", "new"), "root")
		Equal(t, "shared between callers", alice == bob, false)
		Equal(t, "shared between requests", alice == again, true)

		revoked.Store("old", true)
		s, _, err := pool.Acquire(t.Context(), caller("alice", "old"), "root")
		Is(t, err, client.ErrUnauthorized)
		time.Sleep(2 * time.Minute)
		Equal(t, "no store after a revocation", s == nil, true)
		Equal(t, "with the new token", alice.Snapshot().Connection().State.String(), "live")
		Equal(t, "with the revoked token", bob.Snapshot().Connection().State.String(), "closed")

		server.Session("root").Expire()
		again, _ = acquire(t, pool, caller("alice", "new"), "root")
		_, _, err = pool.Acquire(t.Context(), caller("carol", "new"), "root")
		Is(t, err, client.ErrExpired)
		_, _, err = pool.Acquire(t.Context(), store.Caller{}, "root")
		Equal(t, "an expired session is warm", again == alice, true)
		Equal(t, "an id is needed", err != nil, true)
	})
}

func TestPoolEvictsOnlyIdleStores(t *testing.T) {
	twoAndAHalf := Fold(Turns(100).Lines).Size() * 5 / 2
	for name, opts := range map[string]store.PoolOptions{"count": {MaxIdle: 2}, "bytes": {MaxIdleBytes: twoAndAHalf}} {
		bubble(t, "", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			pool, stores := store.NewPool(c, &opts), map[string]*store.Store{}
			defer pool.Close()
			for _, id := range []string{"held", "a", "b", "a", "c"} {
				if stores[id] == nil {
					server.AddSession(id).Append(Turns(100).Lines...)
				}
				s, release := acquire(t, pool, caller("alice", ""), id)
				if stores[id] = s; id != "held" {
					release()
				}
			}
			warm := map[string]bool{}
			for id, old := range stores {
				s, _ := acquire(t, pool, caller("alice", ""), id)
				warm[id] = s == old
			}
			Equal(t, name, warm, map[string]bool{"held": true, "a": true, "b": false, "c": true})
		})
	}
}

func TestPoolSharesOneBudget(t *testing.T) {
	bubble(t, "", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		server.Play("root", Tree(100, 1), 0)
		pool := store.NewPool(c, &store.PoolOptions{Store: store.Options{FollowAgents: observe.All}})
		acquire(t, pool, caller("alice", ""), "root")
		acquire(t, pool, caller("bob", ""), "root")
		Equal(t, "streams", openStreams(server), 2+128)
		pool.Close()
		Equal(t, "streams after Close", openStreams(server), 0)
	})
}
