package store

import (
	"context"
	"errors"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/view"
)

// publish follows every change. It hands the tree what the store wants, takes what
// the tree has, and makes a snapshot of it.
func (c *chat) publish() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
	defer c.queue.release()
	if c.store.chat != c {
		if c.isRetired() {
			c.publishRetired()
		}
		return
	}
	for c.exchange() {
		continue
	}
	c.emit()
}

// exchange reports whether what it took has changed what the store wants.
func (c *chat) exchange() (again bool) {
	c.startJobs()
	demand := c.demand()
	c.tree.Set(demand)
	if c.queue.changed {
		c.tree.Show(c.queue.takePending(!c.store.opts.NoOptimistic))
		if c.keeper != nil {
			c.keeper.noteMessages()
		}
	}
	earlier, now := c.tree.Take()
	for _, state := range earlier {
		c.absorb(state)
		c.emit()
	}
	if now.Phase == observe.Failed && errors.Is(now.Err, client.ErrUnauthorized) && c.headers.yield() {
		// The client may have newer credentials than the last message had.
		c.tree.Reauthorize()
		now.Phase = c.read.Phase
		now.Err = nil
		again = true
	}
	c.absorb(now)
	return again || c.queue.changed || c.demand() != demand
}

// pump publishes the tree's changes. It keeps its goroutine only while lines may
// stream, so that a quiet store holds no stack.
func (c *chat) pump() {
	for {
		changed, streaming := c.publishChange()
		if changed == nil {
			return
		}
		if !streaming {
			context.AfterFunc(changed, c.pump)
			return
		}
		<-changed.Done()
	}
}

func (c *chat) publishChange() (next context.Context, streaming bool) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	if c.ctx.Err() != nil && !c.isRetired() {
		return nil, false
	}
	c.publish()
	return c.tree.Changed(), c.read.Phase.Reading() && c.mayStream()
}

// mayStream reports whether the root has an open turn, or children that might.
func (c *chat) mayStream() bool {
	for range c.read.Conversation.Agents() {
		return true
	}
	_, active := c.view().ActiveTurn()
	return active
}

// absorb makes a state of the tree the chat's own.
func (c *chat) absorb(now observe.State) {
	old := c.read
	c.read = now
	c.read.Events = nil
	c.cursor.StreamIndex = c.view().Position()
	if c.store.chat == c {
		c.store.callbacks.events(now.Events)
	}

	catchingUp := now.Phase == observe.CatchingUp
	if catchingUp && old.Phase != observe.CatchingUp {
		c.resuming = !c.queue.busy()
	}
	c.resuming = c.resuming && catchingUp
	if isCaughtUp(now.Phase) && !isCaughtUp(old.Phase) {
		c.err = recordedFailure(c.view())
	}
	for _, e := range now.Milestones {
		c.passMilestone(e)
	}
	c.noteReadFailure()
	c.reconcile()
	if c.keeper != nil {
		c.keeper.note()
	}
}

func isCaughtUp(phase observe.Phase) bool {
	return phase == observe.Live || phase == observe.Dormant || phase == observe.Ended
}

func (c *chat) passMilestone(e event.Event) {
	switch data := e.Data.(type) {
	case event.TurnStarted:
		c.err = nil
	case event.TurnSettled:
		c.finish(data.TurnID, data.Outcome)
	case event.ContextSettled:
		c.noteClear(data)
	case event.SessionEnded:
		if failure := failureOf(c.view(), ""); failure != nil {
			c.fail(failure)
		}
	}
}

// finish tells the callbacks of a turn that has settled.
func (c *chat) finish(turnID string, outcome event.Outcome) {
	c.finished++
	c.reported = append(c.reported, turnID)
	if outcome == event.Failed {
		c.fail(failureOf(c.view(), turnID))
	}
}

// noteClear removes the failed messages when another client has cleared the session.
func (c *chat) noteClear(settled event.ContextSettled) {
	own := c.queue.some(func(cmd *command) bool { return cmd.kind == clearing && cmd.state != waiting })
	if settled.Kind == "clear" && settled.Outcome == event.Completed && !own {
		c.queue.dropFailedBefore(nil)
	}
}

// noteReadFailure reports a failure of reading once, and clears it with its cause.
func (c *chat) noteReadFailure() {
	err := c.readFailure()
	if err == nil && c.read.Gone.Reason != "" || err == c.readErr { //nolint:errorlint // the very same failure
		return
	}
	if err != nil {
		c.fail(err)
	} else if c.err == c.readErr { //nolint:errorlint // as above
		c.err = nil
	}
	c.readErr = err
}

// readFailure returns why there is no use in waiting for the root to catch up.
func (c *chat) readFailure() error {
	switch c.read.Phase {
	case observe.Failed, observe.Lost:
		return c.read.Err
	case observe.CatchingUp:
		return c.read.GaveUp
	case observe.Idle:
		return c.readErr
	default:
		return nil
	}
}

// emit makes a snapshot, and lets the callbacks about it run.
func (c *chat) emit() {
	s := c.store
	if s.chat != c {
		return
	}
	var saved Saved
	if c.keeper != nil {
		saved = c.keeper.status()
	}
	old := s.feed.current()
	s.feed.publish(state{
		chatID:       c.id(),
		saved:        saved,
		kept:         c.keeper != nil,
		conversation: c.read.Conversation,
		cursor:       c.cursor,
		err:          c.err,
		connection:   connectionOf(&c.read),
		gone:         c.read.Gone,
		status:       c.status(),
		caughtUp:     isCaughtUp(c.read.Phase) || !c.hasSession(),
		treeCaughtUp: c.read.TreeCaughtUp,
		stuck:        c.stuck(),
	})
	if old != nil && old.cursor != c.cursor {
		s.callbacks.sessionChange(c.cursor)
	}
	for ; c.finished > 0; c.finished-- {
		s.callbacks.finish(s.feed.current())
	}
	s.callbacks.release()
}

// stuck returns the error for those who wait for the root.
func (c *chat) stuck() error {
	if c.read.Phase == observe.Idle {
		return nil
	}
	return c.readFailure()
}

// status is Idle where the view is to decide.
func (c *chat) status() Status {
	switch {
	case c.resuming && c.read.GaveUp == nil && !c.read.Over:
		return Resuming
	case c.queue.busy():
		return Busy
	}
	return Idle
}

func connectionOf(read *observe.State) Connection {
	switch {
	case !read.Phase.Reading():
		return Connection{State: Closed, Err: read.Err}
	case read.Err != nil:
		return Connection{State: Reconnecting, Err: read.Err}
	case read.Connected:
		return Connection{State: Live}
	}
	return Connection{State: Connecting}
}

// recordedFailure returns the failure of the newest turn, or else the session's.
func recordedFailure(v *view.View) error {
	turn, _ := v.LatestTurn()
	if turn.Outcome != event.Failed {
		turn.TurnID = ""
	}
	return failureOf(v, turn.TurnID)
}

// failureOf returns the failure of a turn that failed or, without an id, that of
// the session.
func failureOf(v *view.View, turnID string) error {
	info, failed := v.Failure(turnID)
	switch {
	case !failed:
		return nil
	case turnID == "":
		return client.Failure{Kind: client.ErrSessionFailed, Info: info}
	}
	return client.Failure{Kind: client.ErrTurnFailed, TurnID: turnID, Info: info}
}
