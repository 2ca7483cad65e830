package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
)

// PoolOptions configures a [Pool].
type PoolOptions struct {
	// Store configures every store, apart from its session, events and owner. Without
	// a Budget, they share 128 live streams for their quiet children.
	Store Options
	// Credentials returns those of an owner who is not there. With Store.Storage, the
	// pool uses them for chats that were working when their instance stopped, and when
	// a caller's own have run out. By default it has only those of its client.
	Credentials func(owner string) client.Auth
	// MaxIdle and MaxIdleBytes bound the stores that nobody is using. The defaults
	// are 1,024 stores and about 256 MiB.
	MaxIdle, MaxIdleBytes int
}

// A Caller is who a request is made for.
type Caller struct {
	// ID is the caller's identity, as your server has verified it. Callers with
	// different ids never share a store. In storage, it is the owner of their chats.
	ID string
	// Auth adds the caller's current credentials to those of the pool's client.
	Auth client.Auth
}

// A Pool shares one store, and so one stream, among a caller's requests for a
// session. Stores that nobody uses stop reading and stay warm. With storage, it also
// has each caller's list of chats.
//
// eve does not check who owns a session, and neither does [Pool.Acquire]. Check that
// first, with [Pool.Owns] or your own records.
type Pool struct {
	client *client.Client
	opts   PoolOptions
	// name is the holder of its leases.
	name string
	// calls numbers the offers of credentials, so that the newest win.
	calls  atomic.Uint64
	lists  listWatchers
	tenure tenure

	ctx      context.Context
	stop     context.CancelFunc
	adopting sync.WaitGroup

	mu sync.Mutex
	// entries has a chat that began as a draft under both its ids.
	entries   map[storage.Key]*poolEntry
	idle      *simplelru.LRU[*poolEntry, struct{}]
	idleBytes int
}

type poolEntry struct {
	pool  *Pool
	store *Store
	auth  callerAuth
	key   storage.Key

	// The pool's lock guards the rest.
	// alias is the key of a draft's session.
	alias     storage.Key
	users     int
	bytes     int
	adoptedAt time.Time
}

// NewPool returns an empty pool. With storage, it begins to pick up the chats that
// were working, and must be closed.
func NewPool(c *client.Client, opts *PoolOptions) *Pool {
	p := &Pool{client: c, opts: *cmp.Or(opts, &PoolOptions{}), name: rand.Text(), entries: map[storage.Key]*poolEntry{}}
	p.ctx, p.stop = context.WithCancel(context.Background())
	p.opts.MaxIdle = cmp.Or(p.opts.MaxIdle, 1024)
	p.opts.MaxIdleBytes = cmp.Or(p.opts.MaxIdleBytes, 256<<20)
	p.opts.Store.Cursor = client.Cursor{}
	p.opts.Store.Events = nil
	if p.opts.Store.Budget == nil {
		p.opts.Store.Budget = observe.NewQuietBudget(observe.DefaultStreams)
	}
	// The size is valid, and put keeps the bounds.
	p.idle, _ = simplelru.NewLRU(math.MaxInt, func(e *poolEntry, _ struct{}) { p.idleBytes -= e.bytes })
	if p.HasStorage() {
		p.tenure.renew(time.Now())
		p.adopting.Go(p.adoptAll)
	}
	return p
}

// HasStorage reports whether the pool keeps its chats, and so has a list of them.
func (p *Pool) HasStorage() bool { return p.opts.Store.Storage != nil }

// warm returns the entry that the pool has, or nil. It may be evicted at any time.
func (p *Pool) warm(key storage.Key) *poolEntry {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.entries[key]
}

// take finds or makes an entry, which stays until it is released.
func (p *Pool) take(key storage.Key) (*poolEntry, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.entries == nil {
		return nil, ErrClosed
	}
	e := p.entries[key]
	if e == nil {
		opts := p.opts.Store
		opts.SessionID = key.ID
		opts.Owner = key.Owner
		e = &poolEntry{pool: p, key: key}
		e.store = build(p.client.With(e.auth.apply), &opts, pooled)
		e.store.entry = e
		e.store.chat.tree.TrustQuietChildren()
		e.store.start(nil)
		p.entries[key] = e
	}
	p.idle.Remove(e)
	e.users++
	return e, nil
}

// learnSession lets the entry of a draft be found by its session too, once it has one.
func (e *poolEntry) learnSession() {
	p := e.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	key := storage.Key{Owner: e.key.Owner, ID: e.store.Snapshot().chatID}
	if p.entries[e.key] == e && p.entries[key] == nil {
		p.entries[key] = e
		e.alias = key
	}
}

// release ends a use, once the store has no more to do by itself.
func (e *poolEntry) release() {
	e.learnSession()
	c := e.store.chat // a pooled store has only one
	if c.unless(c.isDone) == nil {
		e.pool.put(e)
		return
	}
	go func() {
		_ = c.await(context.Background(), c.isDone) // a closed store is done too
		e.pool.put(e)
	}()
}

func (c *chat) isDone() bool {
	if c.keeper != nil && !c.keeper.isDone() && c.store.observers == 0 {
		return false
	}
	return !c.queue.busy() || c.read.Phase == observe.Failed && !c.queue.some(hasJob)
}

func hasJob(cmd *command) bool { return cmd.job != nil }

func (p *Pool) put(e *poolEntry) {
	for _, victim := range p.makeIdle(e, e.store.size()) {
		_ = victim.store.close() // it has nothing left that can be saved
	}
}

// makeIdle returns the entries that no longer fit.
func (p *Pool) makeIdle(e *poolEntry, bytes int) (evicted []*poolEntry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	e.users--
	if e.users > 0 || p.entries[e.key] != e {
		return nil
	}
	e.bytes = bytes
	p.idleBytes += e.bytes
	p.idle.Add(e, struct{}{})
	for p.idle.Len() > 0 && (p.idle.Len() > p.opts.MaxIdle || p.idleBytes > p.opts.MaxIdleBytes) {
		victim := e // one that cannot fit must not push the others out first
		if e.bytes <= p.opts.MaxIdleBytes || !p.idle.Contains(e) {
			victim, _, _ = p.idle.GetOldest()
		}
		p.remove(victim)
		evicted = append(evicted, victim)
	}
	return evicted
}

func (p *Pool) remove(e *poolEntry) {
	p.idle.Remove(e)
	for _, key := range []storage.Key{e.key, e.alias} {
		if p.entries[key] == e {
			delete(p.entries, key)
		}
	}
}

// Close closes every store, also those in use. With storage it saves them first,
// returns an [ErrUnsaved] for each that it could not, and lets another instance pick
// up at once those that are working.
func (p *Pool) Close() error {
	p.stop()
	p.mu.Lock()
	entries := p.entries
	p.entries = nil
	p.idle.Purge()
	p.mu.Unlock()

	results := make(chan error, len(entries))
	var closing sync.WaitGroup
	for key, e := range entries {
		if key == e.key {
			closing.Go(func() { results <- e.store.close() })
		}
	}
	closing.Wait()
	close(results)
	p.adopting.Wait()

	var failures []error
	for err := range results {
		if err != nil && !errors.Is(err, storage.ErrDeleted) {
			failures = append(failures, err)
		}
	}
	if len(entries) > 0 && len(failures) == 0 && p.HasStorage() {
		p.giveUpLeases()
	}
	return errors.Join(failures...)
}
