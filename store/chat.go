package store

import (
	"cmp"
	"context"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/view"
)

// A chat is a store's state for one session. NewSession replaces it whole, so
// whatever is still in flight can only reach the old one, which nobody sees.
// The store's lock guards it.
type chat struct {
	store  *Store
	ctx    context.Context
	cancel context.CancelCauseFunc

	tree *observe.Tree
	// read is the tree's latest state.
	read observe.State

	keeper *keeper // nil without storage
	// draftID names the chat until it has a session.
	draftID string
	origin  observe.Origin
	// fromStoredDraft means that a message which was found in storage created the session.
	fromStoredDraft bool

	cursor  client.Cursor
	headers messageHeaders
	queue   queue
	err     error
	// readErr is the failure of reading that was last reported.
	readErr error
	// resuming means that the root is catching up, and not for the sake of a command.
	resuming bool
	// finished counts the turns that settled live since the last snapshot.
	finished int
	// reported has the turns that have counted so, while there are commands to follow.
	reported []string

	holds   int           // callers that need the root read
	changed chan struct{} // closed by the next publish, if anyone waits
}

func newChat(s *Store, cursor client.Cursor) *chat {
	c := &chat{store: s}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	c.tree = observe.NewTree(observe.Options{
		Follow:      s.follow,
		FollowWhile: s.followWhile(),
		Budget:      s.opts.Budget,
		MaxChildren: s.opts.MaxChildren,
		Once:        s.kind == loading,
		KeepEvents:  s.opts.OnEvent != nil,
		KeepTurns:   s.opts.OnFinish != nil,
	})
	switch {
	case isDraft(cursor.SessionID):
		c.draftID = cursor.SessionID
	case cursor.SessionID != "":
		c.setSession(cursor, observe.Existing)
	}
	if s.opts.Storage != nil {
		c.keeper = newKeeper(c)
	}
	return c
}

func (c *chat) id() string { return cmp.Or(c.cursor.SessionID, c.draftID) }

func (c *chat) hasSession() bool { return c.cursor.SessionID != "" }

func (c *chat) setSession(cursor client.Cursor, origin observe.Origin) {
	c.cursor = cursor
	c.origin = origin
	var session *client.Session
	if c.store.client != nil && c.ctx.Err() == nil {
		session = c.attach()
	}
	c.tree.SetSession(cursor.SessionID, session, origin)
}

// client returns the store's, with the last message's headers.
func (c *chat) client() *client.Client { return c.store.client.With(c.headers.apply) }

// attach returns a handle at the store's position.
func (c *chat) attach() *client.Session { return c.client().Attach(c.cursor) }

func (c *chat) view() *view.View { return c.read.Conversation.View() }

// update makes a change under the store's lock, and publishes it.
func (c *chat) update(change func()) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	change()
	c.publish()
}

// end ends the chat's commands. Its tree is closed apart from that.
func (c *chat) end(cause error) {
	c.cancel(cause)
	c.interrupt(cause)
}

func (c *chat) demand() observe.Demand {
	var demand observe.Demand
	if c.store.chat == c {
		demand.Observed = c.store.observers > 0
		demand.Needed = c.holds > 0 || c.queue.needsRoot()
		demand.Expecting = c.queue.expectsLines()
	}
	if c.keeper != nil {
		return c.keeper.attendance.add(demand)
	}
	return demand
}

// reopen tries again whatever a failure, a refusal or FollowWhile has stopped.
func (c *chat) reopen() {
	c.tree.Set(c.demand())
	c.tree.Reauthorize()
	c.tree.Reopen()
}

// distrustMessageHeaders prepares for another try at what was refused.
func (c *chat) distrustMessageHeaders() {
	if c.read.Unauthorized {
		c.headers.yield()
	}
}

func (c *chat) fail(err error) {
	c.err = err
	if c.ctx.Err() == nil {
		c.store.callbacks.error(err)
	}
}
