package store

import (
	"cmp"
	"context"
	"fmt"

	"github.com/evestore/evestore/observe"
)

// await waits, without the lock, until done holds or the chat ends. done runs under
// the lock.
func (c *chat) await(ctx context.Context, done func() bool) error {
	return c.awaitWithin(ctx, c.ctx, done)
}

func (c *chat) awaitWithin(ctx, life context.Context, done func() bool) error {
	for {
		changed := c.unless(done)
		if changed == nil {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-life.Done():
			return fmt.Errorf("%w: %w", context.Cause(life), context.Canceled)
		}
	}
}

// unless returns a channel that the next change closes, or nil if done holds.
func (c *chat) unless(done func() bool) <-chan struct{} {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	if done() {
		return nil
	}
	if c.changed == nil {
		c.changed = make(chan struct{})
	}
	return c.changed
}

// awaitRoot is await, but also ends when there is no use in waiting for the root.
func (c *chat) awaitRoot(ctx context.Context, done func() bool) error {
	var failure error
	var connection Connection
	err := c.await(ctx, func() bool {
		if done() {
			return true
		}
		failure = c.stuck()
		connection = connectionOf(&c.read)
		return failure != nil
	})
	return cmp.Or(withCause(err, connection), failure)
}

// hold keeps the root being read until it is released.
func (c *chat) hold() (release func()) {
	c.update(func() {
		c.holds++
		c.distrustMessageHeaders()
		c.reopen()
	})
	return func() {
		c.update(func() { c.holds-- })
	}
}

// check waits until the root has been read to the end that it has now.
func (c *chat) check(ctx context.Context) error {
	check := 0
	c.update(func() {
		if c.hasSession() {
			check = c.tree.Check()
		}
	})
	if check == 0 {
		return ErrNoSession
	}
	var gaveUp error
	err := c.awaitRoot(ctx, func() bool {
		gaveUp = c.read.GaveUp
		return c.read.Checked >= check || c.read.Phase == observe.Ended || gaveUp != nil
	})
	return cmp.Or(err, gaveUp)
}

func (s *Store) currentChat() *chat {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.chat
}

// holdChat returns the present chat, with its root held.
func (s *Store) holdChat(ctx context.Context) (c *chat, release func(), err error) {
	c = s.currentChat()
	if err := c.admit(ctx); err != nil {
		return nil, nil, err
	}
	return c, c.hold(), nil
}
