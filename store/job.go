package store

import (
	"context"
	"errors"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/internal/witness"
	"github.com/evestore/evestore/observe"
)

// A job is the goroutine that carries a command out. It counts only while the
// command points at it.
type job struct {
	chat    *chat
	command *command
	ctx     context.Context
	stop    context.CancelFunc
	// first is for the first request, which abort ends.
	first context.Context
	abort context.CancelFunc
	// written is set once a request has begun to leave.
	written atomic.Bool
	// hurry ends a pause between attempts.
	hurry chan struct{}
	// inherited means that the command was in doubt before the job began.
	inherited bool
	attempts  int
}

// startJobs starts the commands whose turn has come.
func (c *chat) startJobs() {
	for _, cmd := range c.queue.due() {
		j := &job{chat: c, command: cmd, hurry: make(chan struct{}, 1), inherited: cmd.doubt != nil}
		j.ctx, j.stop = context.WithCancel(cmd.values)
		j.first, j.abort = context.WithCancel(j.ctx)
		cmd.job = j
		if cmd.kind == message {
			c.headers.set(cmd.outgoing.Header)
		}
		if cmd.kind != prewarming {
			c.reopen()
		}
		go j.run(cmd.post, cmd.target)
	}
}

// update makes a change and publishes it, if the job still counts.
func (j *job) update(change func()) (counts bool) {
	j.chat.store.mu.Lock()
	defer j.chat.store.mu.Unlock()
	if j.command.job != j {
		return false
	}
	change()
	j.chat.publish()
	return j.command.job == j
}

func (j *job) run(post poster, t target) {
	switch j.command.kind {
	case message:
		j.sendMessage()
	case prewarming:
		j.create()
	case cancellation:
		j.cancelTurn(post, t)
	case ending, resetting:
		j.endSession(post)
	case control, clearing:
		j.postControl(post)
	}
}

// request returns the context for one of the job's requests.
func (j *job) request(parent context.Context, w witness.Witness) context.Context {
	w.Await = j.chat.awaitDelivery
	ctx := witness.With(parent, w)
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { j.written.Store(true) }})
}

// explain puts the caller's own error in place of the one that an abort caused.
func (j *job) explain(err error) error {
	o := j.command.outcome
	switch {
	case o == nil || o.left == nil || !errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, client.ErrOutcomeUnknown):
		return unknownOutcome(o.left)
	}
	return o.left
}

// accept gives a command its receipt. session is the handle that it was sent with.
func (c *chat) accept(cmd *command, session *client.Session, d *client.Delivery) {
	if c.hasSession() {
		c.cursor.Inbox = session.Cursor().Inbox
	} else {
		c.setSession(session.Cursor(), observe.Created)
		c.fromStoredDraft = cmd.ofDraft
	}
	c.clearDoubt(cmd)
	cmd.doubt = nil
	cmd.delivery = d
	cmd.deliveryID = d.DeliveryID
	cmd.enter(accepted)
	cmd.answer(d, nil)
}

// clearDoubt takes a command's unknown outcome off the snapshot.
func (c *chat) clearDoubt(cmd *command) {
	if cmd.doubt != nil && errors.Is(c.err, cmd.doubt) {
		c.err = nil
	}
}

// refuse ends a command that did not run.
func (c *chat) refuse(cmd *command, err error) {
	if cmd.doubt != nil || c.mayHavePassedOn(cmd) { // it is a repeat that did not
		c.leaveUnresolved(cmd, unknownOutcome(err))
		return
	}
	cmd.enter(failed)
	cmd.shown.Err = err
	cmd.answer(nil, err)
	c.report(cmd, err)
}

// leaveUnconfirmed tells the callers that a command may have run. The job goes on.
func (c *chat) leaveUnconfirmed(cmd *command, err error) {
	if cmd.doubt == nil {
		cmd.doubt = err
		c.report(cmd, err)
	}
	cmd.enter(unconfirmed)
	cmd.answer(nil, err)
}

func (c *chat) leaveUnresolved(cmd *command, err error) {
	c.leaveUnconfirmed(cmd, err)
	cmd.enter(unresolved)
}

// report shows the failure of a message or a create, unless its caller gave up on it
// or made a mistake.
func (c *chat) report(cmd *command, err error) {
	shown := cmd.kind == message || cmd.kind == prewarming && !c.queue.busy()
	mistake := errors.Is(err, ErrNotOpen) || errors.Is(err, client.ErrSignIn)
	if !shown || mistake || errors.Is(err, context.Canceled) || c.ctx.Err() != nil {
		return
	}
	if c.readErr != nil && errors.Is(err, c.readErr) {
		c.err = err // it has been reported already
		return
	}
	c.fail(err)
}

// interrupt ends every command of a chat that is over.
func (c *chat) interrupt(cause error) {
	for _, cmd := range c.queue.commands {
		switch cmd.state {
		case waiting:
			c.refuse(cmd, cause)
		case sending, unconfirmed:
			c.leaveUnresolved(cmd, unknownOutcome(cause))
		case unresolved, accepted, elsewhere, parked, failed, settled:
		}
	}
}
