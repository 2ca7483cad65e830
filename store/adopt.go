package store

import (
	"context"
	"sync"
	"time"

	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
)

const (
	// A pool renews its leases, and looks for chats that have none, this often.
	claimInterval = 1500 * time.Millisecond
	// leaseTime is short, since a child that ends while nobody reads is lost.
	leaseTime = 4 * time.Second
	// adoptAgain is the pause before another try at a chat that was refused.
	adoptAgain = 30 * time.Second
)

func (p *Pool) lease() storage.Lease {
	return storage.Lease{Holder: p.name, Until: time.Now().Add(leaseTime)}
}

// A tenure is the time for which a pool's leases have not run out.
type tenure struct {
	mu           sync.Mutex
	since, until time.Time
}

func (t *tenure) renew(began time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Now().After(t.until) {
		t.since = time.Now()
	}
	t.until = began.Add(leaseTime)
}

// covers reports whether nothing that was leased since then can have passed to another.
func (t *tenure) covers(then time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !then.Before(t.since) && time.Now().Before(t.until)
}

// adoptAll keeps the pool following the unfinished chats that no other instance is.
func (p *Pool) adoptAll() {
	var last error
	for {
		began := time.Now()
		keys, err := p.claim(p.ctx, p.lease())
		if err != nil && last == nil && p.ctx.Err() == nil {
			p.warn("store: looking for chats to pick up", err)
		}
		last = err
		if err == nil {
			p.tenure.renew(began)
		} else {
			p.tenure.renew(time.Time{})
		}
		for _, key := range keys {
			if p.needsAdopting(key) {
				p.adopting.Go(func() { p.adopt(key) })
			}
		}
		if pace.Sleep(p.ctx, pace.Jitter(claimInterval)) != nil {
			return
		}
	}
}

func (p *Pool) claim(ctx context.Context, lease storage.Lease) ([]storage.Key, error) {
	ctx, cancel := context.WithTimeout(ctx, leaseTime)
	defer cancel()
	return p.opts.Store.Storage.Claim(ctx, lease)
}

func (p *Pool) giveUpLeases() {
	_, _ = p.claim(context.Background(), storage.Lease{Holder: p.name}) // they run out in any case
}

// needsAdopting reports whether nothing here is reading a chat, or nothing can.
func (p *Pool) needsAdopting(key storage.Key) bool {
	p.mu.Lock()
	e := p.entries[key]
	if e == nil {
		p.mu.Unlock()
		return true
	}
	idle := e.users == 0
	tried := !e.adoptedAt.IsZero() && time.Since(e.adoptedAt) < adoptAgain
	p.mu.Unlock()

	c := e.store.chat
	e.store.mu.Lock()
	defer e.store.mu.Unlock()
	refused := c.read.Unauthorized || c.read.Phase == observe.Failed || c.keeper.halted()
	if refused {
		return !tried && e.store.observers == 0
	}
	return idle
}

func (p *Pool) adopt(key storage.Key) {
	e, err := p.take(key)
	if err != nil {
		return
	}
	defer e.release()
	defer e.store.callbacks.rescue("Credentials")
	p.mu.Lock()
	e.adoptedAt = time.Now()
	p.mu.Unlock()

	if p.opts.Credentials != nil {
		e.offer(p.opts.Credentials(key.Owner), p.calls.Add(1))
	}
	c := e.store.chat
	c.update(func() { c.keeper.needsLoad = true })
	_ = c.keeper.flush(p.ctx) // it is tried again
	// From here on the keeper reads until the chat is quiet.
	c.hold()()
}
