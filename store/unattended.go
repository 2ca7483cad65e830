package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/evestore/evestore/observe"
)

// An attendance is the reading that a keeper asks for. eve deletes a child's lines
// when it ends, so a chat that is kept is read until it is quiet.
type attendance struct {
	// busy is as of the last survey.
	busy business
	// following begins with any reason to read, and ends when the tree is quiet.
	following bool
	// ending counts the commands that are about to end the session.
	ending int
}

func (k *keeper) reconsider() {
	c := k.chat
	a := &k.attendance
	switch {
	case c.store.client == nil, c.store.kind == loading, k.halted(), k.ctx.Err() != nil, c.read.Phase == observe.Failed:
		a.following = false
	case a.busy != quiet, c.isAttended():
		a.following = true
	case k.surveyed == k.changes && k.noted.treeRead:
		a.following = false
	}
}

func (c *chat) isAttended() bool {
	return c.store.chat == c && (c.store.observers > 0 || c.holds > 0 || c.queue.needsRoot())
}

// treeIsRead reports whether there is nothing more to catch up with, for now.
func (c *chat) treeIsRead() bool {
	if !c.hasSession() || c.read.GaveUp != nil {
		return true
	}
	return (isCaughtUp(c.read.Phase) || c.read.Phase == observe.Lost) && c.read.TreeCaughtUp
}

// add adds the keeper's demand to the store's.
func (a attendance) add(demand observe.Demand) observe.Demand {
	demand.Observed = demand.Observed || a.following
	demand.Needed = demand.Needed || a.following && a.busy == working
	demand.Listening = a.ending > 0
	return demand
}

// isDone reports whether the keeper has no more to read or to write.
func (k *keeper) isDone() bool {
	return k.halted() || !k.attendance.following && !k.hasWork() && k.begun == k.ended
}

// retire lets a chat that NewSession has left go on until it is quiet and saved.
func (s *Store) retire(c *chat) {
	s.retired = append(s.retired, c)
	c.publish()
}

func (c *chat) isRetired() bool { return slices.Contains(c.store.retired, c) }

// publishRetired is publish for a chat that only its keeper sees.
func (c *chat) publishRetired() {
	for c.exchange() {
		continue
	}
	c.store.callbacks.release()
	if c.keeper.isDone() && c.keeper.backlog == (backlog{}) {
		c.store.retired = slices.DeleteFunc(c.store.retired, func(other *chat) bool { return other == c })
		c.keeper.stop()
		c.tree.Close()
	}
}

// readBeforeEnd reads and saves the whole tree, and opens the streams that will bring
// its last lines. If that cannot be done the session must not be ended.
func (j *job) readBeforeEnd() error {
	c := j.chat
	k := c.keeper
	c.update(func() { k.attendance.ending++ })
	defer c.update(func() { k.attendance.ending-- })
	err := c.check(j.ctx)
	if err == nil {
		err = c.awaitRoot(j.ctx, func() bool { return c.read.Listening || c.read.Over || k.halted() })
	}
	err = cmp.Or(err, c.tree.Unread())
	over := c.unless(func() bool { return c.read.Over || !c.hasSession() }) == nil
	if err != nil && !over {
		return fmt.Errorf("store: the session was not ended, since it could not be read first: %w", err)
	}
	k.writeAhead(j.ctx)
	return nil
}

// readAfterEnd waits for the last lines of the tree, and saves them.
func (j *job) readAfterEnd() {
	c := j.chat
	k := c.keeper
	ctx, cancel := context.WithTimeout(j.ctx, closingTime+time.Second)
	defer cancel()
	// The session has ended, whether or not they come.
	_ = c.await(ctx, func() bool {
		return c.read.Over && k.surveyed == k.changes && k.attendance.busy == quiet || !k.attendance.following
	})
	k.writeAhead(j.ctx)
}
