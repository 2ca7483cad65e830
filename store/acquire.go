package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/storage"
)

var errNoCaller = errors.New("store: the caller has no id")

// Acquire returns the caller's store for a chat, observed until release and caught
// up with the root as it is now. id is a session's, or one from Create or Start. Each
// call first has the server accept the caller's credentials, so a revoked token gets
// nothing from the cache or from storage. If the session has gone since, a warm or
// stored chat still shows; see [Snapshot.Gone].
//
// With storage, the chat becomes one of the caller's. A caller who has no Auth has no
// credentials to check, and gets a stored chat also while the server is out of reach.
//
// For the children too, wait for [TreeCaughtUp]. A warm store reads only those that were
// working, that a parent has hinted at, or that it has not read for an hour.
//
// The store is shared, so it refuses Close, NewSession and Reset. After release it
// follows its commands until they settle.
func (p *Pool) Acquire(ctx context.Context, caller Caller, id string) (s *Store, release func(), err error) {
	if caller.ID == "" {
		return nil, nil, errNoCaller
	}
	number := p.calls.Add(1)
	known, err := p.lookUp(ctx, storage.Key{Owner: caller.ID, ID: id})
	if err != nil {
		return nil, nil, err
	}
	found, err := p.check(ctx, caller, known)
	if err != nil {
		return nil, nil, err
	}
	e, err := p.take(known.key)
	if err != nil {
		return nil, nil, err
	}
	e.offer(caller.Auth, number)
	if err := e.load(ctx, known); err != nil && found.outcome != readable {
		e.release()
		return nil, nil, err
	}
	unobserve := e.store.Observe()
	release = sync.OnceFunc(func() {
		unobserve()
		e.release()
	})
	err = e.store.readTo(ctx, found)
	if err != nil && (!known.stored || ctx.Err() != nil || errors.Is(err, client.ErrUnauthorized)) {
		release()
		return nil, nil, err
	}
	return e.store, release, nil
}

func (e *poolEntry) offer(auth client.Auth, number uint64) {
	if !e.auth.offer(auth, number) {
		return
	}
	e.store.update(func(c *chat) {
		c.headers.yield()
		c.resumeMessages()
	})
}

// A record is what the pool knows of a chat without asking the server.
type record struct {
	// key has the session's id if there is one.
	key      storage.Key
	stored   bool
	revision int64
	// shown means that a warm store has some of it.
	shown bool
	// outage is why storage could not say.
	outage error
}

// lookUpPatience is how long storage may hold a chat up.
const lookUpPatience = 2 * time.Second

// lookUp returns an error only if the chat is known not to be there.
func (p *Pool) lookUp(ctx context.Context, key storage.Key) (record, error) {
	known := record{key: key}
	e := p.warm(key)
	if e != nil {
		e.learnSession()
		snap := e.store.Snapshot()
		known.key.ID = snap.chatID
		known.shown = snap.View().Position() > 0 || snap.Messages().Len() > 0 || isDraft(key.ID)
	}
	if p.HasStorage() {
		ctx, cancel := context.WithTimeout(ctx, lookUpPatience)
		defer cancel()
		chat, err := p.opts.Store.Storage.Stat(ctx, key)
		switch {
		case err == nil:
			known.stored = true
			known.revision = chat.Revision
			if isDraft(known.key.ID) {
				known.key.ID = chat.ID
			}
		case errors.Is(err, storage.ErrDeleted):
			p.drop(known.key)
			return record{}, err
		case !errors.Is(err, storage.ErrNotFound):
			known.outage = err
		}
	}
	if isDraft(key.ID) && !known.stored && !known.shown {
		return record{}, cmp.Or(known.outage, storage.ErrNotFound)
	}
	return known, nil
}

func (e *poolEntry) load(ctx context.Context, known record) error {
	if !known.stored {
		return nil
	}
	err := e.store.chat.keeper.refresh(ctx, known.revision)
	if snap := e.store.Snapshot(); snap.View().Position() > 0 || snap.Messages().Len() > 0 {
		return nil
	}
	return err
}

// A finding is what the server said of a session.
type finding struct {
	outcome findingOutcome
	end     int   // if readable
	err     error // if gone
}

type findingOutcome int

const (
	readable findingOutcome = iota
	gone
	// uncertain is left for the store to find out, while it shows what it has.
	uncertain
)

// check has the server accept the caller's credentials.
func (p *Pool) check(ctx context.Context, caller Caller, known record) (finding, error) {
	session := p.client.With(caller.Auth).Attach(client.Cursor{SessionID: known.key.ID})
	if known.stored || isDraft(known.key.ID) {
		end, err := lenAtOnce(ctx, session)
		switch {
		case err == nil:
			return finding{outcome: readable, end: end}, nil
		case errors.Is(err, client.ErrUnauthorized), ctx.Err() != nil:
			return finding{}, err
		case errors.Is(err, client.ErrExpired):
			return finding{outcome: gone, err: err}, nil
		case caller.Auth == nil, errors.Is(err, client.ErrNotActive), isDraft(known.key.ID): // a draft has only the caller's own words
			return finding{outcome: uncertain}, nil
		}
	}
	end, err := session.Len(ctx)
	switch {
	case err == nil:
		return finding{outcome: readable, end: end}, nil
	case !errors.Is(err, client.ErrExpired) && !errors.Is(err, client.ErrNotActive):
		return finding{}, err
	case !known.stored && !known.shown:
		return finding{}, cmp.Or(known.outage, err)
	}
	return finding{outcome: gone, err: err}, nil
}

// lenAtOnce is [client.Reader.Len] with one short attempt.
func lenAtOnce(ctx context.Context, session *client.Session) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	once := &client.StreamOptions{Bounded: true, Reconnect: &client.ReconnectPolicy{Disabled: true}}
	for batch, err := range session.Batches(ctx, event.Checkpoint{Position: math.MaxInt32}, once) {
		if err != nil || batch.Opened {
			return batch.Len, err
		}
	}
	return 0, client.ErrIncomplete
}

// readTo brings the store up to what a request has just found.
func (s *Store) readTo(ctx context.Context, found finding) error {
	if found.outcome == uncertain {
		return nil
	}
	before := s.Snapshot()
	wasLive := before.connection.State == Live && CaughtUp(before)
	c, release, err := s.holdChat(ctx)
	if err != nil {
		return err
	}
	defer release()
	if found.outcome == gone {
		c.update(func() { c.tree.Report(found.err) })
		return c.await(ctx, func() bool { return c.read.Gone.Reason != "" || !c.read.Phase.Reading() })
	}
	err = c.awaitRoot(ctx, func() bool { return isCaughtUp(c.read.Phase) })
	position := s.Snapshot().View().Position()
	if err == nil && (position < found.end || position > found.end && wasLive) {
		err = c.check(ctx)
	}
	if s.Snapshot().gone.Reason != "" && position > 0 {
		return nil
	}
	return err
}
