package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
)

// PoolOptions configures a [Pool].
type PoolOptions struct {
	// Store configures every store, apart from its session and events. Without a
	// Budget, they share 128 live streams for their quiet children.
	Store Options
	// MaxIdle and MaxIdleBytes bound the stores that nobody is using. The defaults
	// are 1,024 stores and about 256 MiB.
	MaxIdle, MaxIdleBytes int
}

// A Caller is who a request is made for.
type Caller struct {
	// ID is the caller's identity, as your server has verified it. Callers with
	// different ids never share a store.
	ID string
	// Auth adds the caller's current credentials to those of the pool's client.
	Auth client.Auth
}

// A Pool shares one store, and so one stream, among a caller's requests for a
// session. Stores that nobody uses stop reading and stay warm.
//
// eve does not check who owns a session, and neither does a Pool. Check that
// before you call [Pool.Acquire].
type Pool struct {
	client *client.Client
	opts   PoolOptions
	// calls numbers the calls of Acquire, so that the newest credentials win.
	calls atomic.Uint64

	mu        sync.Mutex
	entries   map[poolKey]*poolEntry
	idle      *simplelru.LRU[poolKey, *poolEntry]
	idleBytes int
}

type poolKey struct{ caller, session string }

type poolEntry struct {
	store *Store
	auth  callerAuth
	users int
	bytes int
}

// NewPool returns an empty pool.
func NewPool(c *client.Client, opts *PoolOptions) *Pool {
	p := &Pool{client: c, opts: *cmp.Or(opts, &PoolOptions{}), entries: map[poolKey]*poolEntry{}}
	p.opts.MaxIdle = cmp.Or(p.opts.MaxIdle, 1024)
	p.opts.MaxIdleBytes = cmp.Or(p.opts.MaxIdleBytes, 256<<20)
	p.opts.Store.Cursor = client.Cursor{}
	p.opts.Store.Events = nil
	if p.opts.Store.Budget == nil {
		p.opts.Store.Budget = observe.NewQuietBudget(observe.DefaultStreams)
	}
	// The size is valid, and evict keeps the bounds.
	p.idle, _ = simplelru.NewLRU(math.MaxInt, func(_ poolKey, e *poolEntry) { p.idleBytes -= e.bytes })
	return p
}

// Acquire returns the caller's store for a session, observed until release and
// caught up with the root as it is now. Each call first has the server accept the
// caller's credentials, so a revoked token gets nothing from the cache. If the
// session has gone since, a warm store still shows it; see [Snapshot.Gone].
//
// For the children too, wait for [TreeCaughtUp]. The store is shared, so it refuses
// Close, NewSession and Reset. After release it follows its commands until they settle.
func (p *Pool) Acquire(ctx context.Context, caller Caller, sessionID string) (s *Store, release func(), err error) {
	if caller.ID == "" {
		return nil, nil, errors.New("store: the caller has no id")
	}
	number := p.calls.Add(1)
	end, err := p.client.With(caller.Auth).Attach(client.Cursor{SessionID: sessionID}).Len(ctx)
	gone := err
	if err != nil && !errors.Is(err, client.ErrExpired) && !errors.Is(err, client.ErrNotActive) {
		return nil, nil, err
	}
	key := poolKey{caller: caller.ID, session: sessionID}
	e, err := p.take(key, gone)
	if err != nil {
		return nil, nil, err
	}
	if e.auth.offer(caller.Auth, number) {
		e.store.preferClientHeaders()
	}
	unobserve := e.store.Observe()
	release = sync.OnceFunc(func() {
		unobserve()
		e.store.whenDone(func() { p.put(key, e) })
	})
	if err := e.store.readTo(ctx, end, gone); err != nil {
		release()
		return nil, nil, err
	}
	return e.store, release, nil
}

func (s *Store) preferClientHeaders() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chat.headers.yield()
}

// readTo brings the store up to what a request has just found: a stream of end
// lines, or that the session is gone.
func (s *Store) readTo(ctx context.Context, end int, gone error) error {
	wasLive := s.Snapshot().connection.State == Live && CaughtUp(s.Snapshot())
	c, release, err := s.holdChat(ctx)
	if err != nil {
		return err
	}
	defer release()
	if gone != nil {
		c.update(func() { c.tree.Report(gone) })
		return c.await(ctx, func() bool { return c.read.Gone.Reason != "" || !c.read.Phase.Reading() })
	}
	err = c.awaitRoot(ctx, func() bool { return isCaughtUp(c.read.Phase) })
	position := s.Snapshot().View().Position()
	if err == nil && (position < end || position > end && wasLive) {
		err = c.check(ctx)
	}
	if s.Snapshot().gone.Reason != "" && position > 0 {
		return nil
	}
	return err
}

// whenDone calls done once the store has no more to do for its commands.
func (s *Store) whenDone(done func()) {
	c := s.chat // a pooled store has only one
	idle := func() bool { return !c.queue.busy() || c.read.Phase == observe.Failed && !c.queue.some(hasJob) }
	if c.unless(idle) == nil {
		done()
		return
	}
	go func() {
		_ = c.await(context.Background(), idle) // a closed store is done too
		done()
	}()
}

func hasJob(cmd *command) bool { return cmd.job != nil }

// take finds or makes an entry. If coldErr is set, it returns that instead of
// making one.
func (p *Pool) take(key poolKey, coldErr error) (*poolEntry, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.entries == nil {
		return nil, ErrClosed
	}
	e := p.entries[key]
	warm := e != nil
	if coldErr != nil && (!warm || e.store.Snapshot().View().Position() == 0) {
		return nil, coldErr
	}
	p.idle.Remove(key)
	if !warm {
		opts := p.opts.Store
		opts.SessionID = key.session
		e = new(poolEntry)
		e.store = open(p.client.With(e.auth.apply), &opts, pooled)
		p.entries[key] = e
	}
	e.users++
	return e, nil
}

func (p *Pool) put(key poolKey, e *poolEntry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	e.users--
	if e.users > 0 || p.entries[key] != e {
		return
	}
	e.bytes = e.store.Snapshot().size()
	p.idleBytes += e.bytes
	p.idle.Add(key, e)
	for p.idle.Len() > 0 && (p.idle.Len() > p.opts.MaxIdle || p.idleBytes > p.opts.MaxIdleBytes) {
		victim := key // one that cannot fit must not push the others out first
		if e.bytes <= p.opts.MaxIdleBytes || !p.idle.Contains(key) {
			victim, _, _ = p.idle.GetOldest()
		}
		p.idle.Remove(victim)
		p.entries[victim].store.close()
		delete(p.entries, victim)
	}
}

func (s *Snapshot) size() int {
	const perSession = 4 << 10
	bytes := perSession + s.conversation.Size()
	for _, agent := range s.Walk() {
		bytes += perSession + agent.Observation.Conversation.Size()
	}
	return bytes
}

// Close closes every store, also those in use.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.entries {
		e.store.close()
	}
	p.entries = nil
	p.idle.Purge()
}
