package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/evestore/evestore/internal/pace"
)

// Snapshot returns the current state, without taking a lock.
func (s *Store) Snapshot() *Snapshot { return s.feed.current() }

// Subscribe calls notify, on another goroutine, with the current snapshot and
// then with the latest after each change. Calls never overlap. One that has begun
// may still finish after unsubscribe returns. Subscribing does not observe.
func (s *Store) Subscribe(notify func(*Snapshot)) (unsubscribe func()) {
	return s.feed.subscribe(notify)
}

// Watch yields the current snapshot and then always the latest, until ctx ends or
// the store is closed. Watching does not observe.
func (s *Store) Watch(ctx context.Context) iter.Seq[*Snapshot] { return s.WatchEvery(ctx, 0) }

// WatchEvery is Watch at no more than one snapshot in each interval. A change
// after a quiet spell comes at once, and the last state always comes.
func (s *Store) WatchEvery(ctx context.Context, interval time.Duration) iter.Seq[*Snapshot] {
	return func(yield func(*Snapshot) bool) {
		var seen *Snapshot
		for ctx.Err() == nil {
			head := s.feed.head.Load()
			if head.snapshot != seen {
				next := time.Now().Add(interval)
				seen = head.snapshot
				if !yield(seen) || pace.Sleep(ctx, time.Until(next)) != nil {
					return
				}
			}
			if head.replaced == nil {
				return
			}
			select {
			case <-head.replaced:
			case <-ctx.Done():
			}
		}
	}
}

// Select yields what pick finds in the first snapshot, and then only when that
// changes.
func Select[T comparable](snapshots iter.Seq[*Snapshot], pick func(*Snapshot) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		var last T
		first := true
		for snap := range snapshots {
			value := pick(snap)
			if !first && value == last {
				continue
			}
			first = false
			last = value
			if !yield(value) {
				return
			}
		}
	}
}

// Wait observes the store until a snapshot satisfies done, and returns it. If the
// root can no longer be read, ctx ends or the store is closed, it returns the
// latest snapshot with the error.
func (s *Store) Wait(ctx context.Context, done func(*Snapshot) bool) (*Snapshot, error) {
	defer s.observeQuietly()()
	for snap := range s.Watch(ctx) {
		if done(snap) {
			return snap, nil
		}
		if snap.stuck != nil {
			return snap, snap.stuck
		}
		if s.client == nil {
			return snap, errNoClient
		}
	}
	snap := s.Snapshot()
	if ctx.Err() == nil {
		return snap, ErrClosed
	}
	return snap, withCause(ctx.Err(), snap.connection)
}

// withCause adds, to the error of a context, what had been keeping the root.
func withCause(err error, connection Connection) error {
	if connection.Err == nil || !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fmt.Errorf("%w; the last attempt: %w", err, connection.Err)
}

// CaughtUp is a condition for [Store.Wait]: the root has been read to the end that it
// had when reading began.
func CaughtUp(snap *Snapshot) bool { return snap.caughtUp }

// TreeCaughtUp is a condition for [Store.Wait]: the root has caught up, and so has
// every selected descendant that is not unavailable. They may still be working.
func TreeCaughtUp(snap *Snapshot) bool { return snap.caughtUp && snap.treeCaughtUp }
