package store

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/evestore/evestore/client"
)

// A call is one caller's wait for a command.
type call struct {
	store   *Store
	command *command
	outcome *outcome
	// leave follows the end of the caller's context. It reports whether the outcome
	// is about to come, which it is not if another caller is still waiting.
	leave   func() bool
	unwatch func() bool
}

// preparingKey marks the context of PrepareSend with its command.
type preparingKey struct{}

// admit returns why a call cannot be made, or nil.
func (c *chat) admit(ctx context.Context) error {
	err := cmp.Or(context.Cause(c.ctx), ctx.Err())
	if err == nil && c.store.client == nil {
		return errNoClient
	}
	return err
}

// enqueue gives a command its place in the order of calls.
func (c *chat) enqueue(ctx context.Context, cmd *command) *call {
	outer, _ := ctx.Value(preparingKey{}).(*command)
	c.queue.add(cmd, c, outer)
	cmd.enter(waiting)
	return c.join(ctx, cmd)
}

func (c *chat) join(ctx context.Context, cmd *command) *call {
	k := &call{store: c.store, command: cmd, outcome: cmd.join()}
	k.leave = sync.OnceValue(func() bool { return k.depart(ctx.Err()) })
	// The caller may be stuck in PrepareSend, and must not hold the queue then.
	k.unwatch = context.AfterFunc(ctx, func() { k.leave() })
	return k
}

// wait returns the command's outcome. If ctx ends first, that is what is known then.
func (k *call) wait(ctx context.Context) (*client.Delivery, error) {
	defer k.unwatch()
	select {
	case <-k.outcome.done:
	case <-ctx.Done():
		if !k.leave() {
			return nil, unknownOutcome(ctx.Err())
		}
		<-k.outcome.done
	}
	return k.outcome.delivery, k.outcome.err
}

func (k *call) depart(cause error) (last bool) {
	k.store.mu.Lock()
	defer k.store.mu.Unlock()
	cmd := k.command
	if cmd.outcome != k.outcome {
		return true
	}
	k.outcome.waiters--
	if k.outcome.waiters > 0 {
		return false
	}
	c := cmd.chat
	switch {
	case cmd.state == waiting:
		c.refuse(cmd, withCause(cause, connectionOf(&c.read)))
	case cmd.state == sending && !cmd.job.written.Load():
		// The client will say whether anything left after all.
		k.outcome.left = cause
		cmd.job.abort()
	default:
		// Its reply is the surest way to know, so the request goes on.
		c.leaveUnconfirmed(cmd, unknownOutcome(cause))
	}
	c.publish()
	return true
}

func unknownOutcome(cause error) error {
	return fmt.Errorf("%w: %w", client.ErrOutcomeUnknown, cause)
}
