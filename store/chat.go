package store

import (
	"context"

	"golang.org/x/sync/singleflight"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
)

// A chat is a store's state for one session. NewSession replaces it whole, so
// whatever is still in flight can only reach the old one, which nobody sees.
type chat struct {
	store  *Store
	ctx    context.Context
	cancel context.CancelCauseFunc

	cursor  client.Cursor
	reducer *reducer.Reducer
	root    rootReader
	outbox  outbox
	err     error

	tree        *observe.Tree // nil until there is a session
	treeRunning bool

	holds    int // operations that need the root read
	commands int // those of them that make the store busy
	creation singleflight.Group
	creating bool
	headers  latestAuth    // of the last message, for reads from their next connection on
	changed  chan struct{} // closed by the next sync, if anyone waits
}

func newChat(s *Store, cursor client.Cursor) *chat {
	c := &chat{store: s, reducer: new(reducer.Reducer)}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	c.root.chat, c.outbox.reducer, c.outbox.optimistic = c, c.reducer, !s.opts.NoOptimistic
	c.setSession(cursor)
	return c
}

func (c *chat) setSession(cursor client.Cursor) {
	if c.cursor = cursor; cursor.SessionID != "" {
		s := c.store
		c.tree = observe.NewTree(cursor.SessionID, c.reducer, observe.Options{
			Follow: s.follow, Budget: s.opts.Budget, MaxChildren: s.opts.MaxChildren,
			OnChange: func() { c.locked(func() {}) },
		})
	}
}

// locked makes a change under the store's lock, and publishes it.
func (c *chat) locked(change func()) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	change()
	c.sync()
}

func (c *chat) end(cause error) {
	c.cancel(cause)
	c.steer()
}

// reopen lets the root be read again after a failure or FollowWhile.
func (c *chat) reopen() {
	if c.root.failed() {
		c.err = nil
	}
	c.root.reopen()
}

func (c *chat) fail(err error) {
	if c.err = err; c.ctx.Err() == nil {
		c.store.callbacks.error(err)
	}
}

// steer starts and stops reading, as the demand for it stands.
func (c *chat) steer() {
	s := c.store
	usable := c.ctx.Err() == nil && c.tree != nil && s.client != nil
	observed := usable && s.observers > 0
	c.root.steer(usable && (c.holds > 0 || c.outbox.awaitsStream()), observed)
	if observed && !c.treeRunning {
		c.tree.Start(&c.attach().Reader)
	} else if !observed && c.treeRunning {
		c.tree.Stop()
	}
	c.treeRunning = observed
}

// attach returns a handle at the store's position, with the last message's headers.
func (c *chat) attach() *client.Session {
	return c.store.client.With(c.headers.apply).Attach(c.cursor)
}

// sync follows every change. It steers the readers and publishes a snapshot.
func (c *chat) sync() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
	if c.store.chat != c {
		return
	}
	c.outbox.reconcile()
	c.steer()
	treeCaughtUp := c.tree == nil || c.tree.Update()
	c.cursor.StreamIndex = c.reducer.Checkpoint().Position
	old := c.store.feed.current()
	c.store.feed.publish(state{
		conversation: c.reducer.Conversation(), cursor: c.cursor, err: c.err, connection: c.root.connection,
		caughtUp: c.root.caughtUp || c.tree == nil, treeCaughtUp: treeCaughtUp,
		resuming: c.root.resuming, pending: c.pending(),
	})
	if old != nil && old.cursor != c.cursor {
		c.store.callbacks.sessionChange(c.cursor)
	}
	c.store.callbacks.release()
}

func (c *chat) pending() bool { return c.commands > 0 || len(c.outbox.items) > 0 }

// await waits, without the lock, until done holds. done runs under the lock.
func (c *chat) await(ctx context.Context, done func() bool) error {
	for {
		c.store.mu.Lock()
		if done() {
			c.store.mu.Unlock()
			return nil
		}
		if c.changed == nil {
			c.changed = make(chan struct{})
		}
		changed := c.changed
		c.store.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *chat) tables() *fold.Tables { return (*fold.Sealed)(c.reducer.Conversation().View()).Tables() }

// recordedFailure returns the failure of the newest turn, or else the session's.
func (c *chat) recordedFailure() error {
	t := c.tables()
	turn := fold.Value(t.LatestTurn())
	info, failed := c.reducer.Conversation().View().Failure(turn.ID)
	switch {
	case !failed:
		return nil
	case turn.Outcome == event.Failed:
		return client.Failure{Kind: client.ErrTurnFailed, TurnID: turn.ID, Info: info}
	}
	return client.Failure{Kind: client.ErrSessionFailed, Info: info}
}
