package store

import (
	"context"
	"errors"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/internal/witness"
)

// Compact is [client.Session.Compact], after the commands of earlier calls.
//
// Like every control, it makes no request on a session that never started, and
// the delivery's outcome is then "ignored".
func (s *Store) Compact(ctx context.Context) (*client.Delivery, error) {
	return s.control(ctx, control, func(ctx context.Context, session *client.Session) (*client.Delivery, error) {
		return session.Compact(ctx)
	})
}

// Clear is [client.Session.Clear], after the commands of earlier calls. It also
// removes the messages that have failed.
func (s *Store) Clear(ctx context.Context) (*client.Delivery, error) {
	return s.control(ctx, clearing, func(ctx context.Context, session *client.Session) (*client.Delivery, error) {
		return session.Clear(ctx)
	})
}

// End is [client.Session.End], after the commands of earlier calls. The messages stay.
//
// The server then deletes the history. So with storage, End first reads the whole tree,
// and does not end a session that it cannot read. It returns with the last lines saved.
func (s *Store) End(ctx context.Context, reason string) (*client.Delivery, error) {
	return s.control(ctx, ending, endingFor(reason))
}

// Reset ends the session and then empties the store, so that the next message
// starts afresh. If the session cannot be ended, the store stays as it is. With
// storage it reads the tree as End does.
func (s *Store) Reset(ctx context.Context) error {
	if s.kind == pooled {
		return ErrPooled
	}
	_, err := s.control(ctx, resetting, endingFor(""))
	return err
}

// A poster makes a control's request.
type poster func(context.Context, *client.Session) (*client.Delivery, error)

func endingFor(reason string) poster {
	return func(ctx context.Context, session *client.Session) (*client.Delivery, error) {
		return session.End(ctx, reason)
	}
}

func (s *Store) control(ctx context.Context, kind commandKind, post poster) (*client.Delivery, error) {
	cmd := newCommand(ctx, kind)
	cmd.post = post
	return s.call(ctx, cmd)
}

func (s *Store) call(ctx context.Context, cmd *command) (*client.Delivery, error) {
	var k *call
	var err error
	s.update(func(c *chat) {
		err = c.admit(ctx)
		if err != nil {
			return
		}
		if cmd.kind == cancellation {
			cmd.target = c.cancelTarget()
		}
		k = c.enqueue(ctx, cmd)
	})
	if err != nil {
		return nil, err
	}
	return k.wait(ctx)
}

func (j *job) endSession(post poster) {
	if j.chat.keeper == nil {
		j.postControl(post)
		return
	}
	if err := j.readBeforeEnd(); err != nil {
		j.update(func() { j.chat.refuse(j.command, err) })
		return
	}
	j.postControl(func(ctx context.Context, session *client.Session) (*client.Delivery, error) {
		d, err := post(ctx, session)
		if err == nil {
			j.readAfterEnd()
		}
		return d, err
	})
}

func (j *job) postControl(post poster) {
	c := j.chat
	var session *client.Session
	goesOn := j.update(func() {
		if !c.hasSession() {
			j.endControl(nil, new(client.Delivery), nil)
			return
		}
		session = c.attach()
		j.command.enter(sending)
	})
	if !goesOn {
		return
	}
	d, err := post(j.request(j.first, witness.Witness{}), session)
	j.update(func() { j.endControl(session, d, j.explain(err)) })
}

func (j *job) endControl(session *client.Session, d *client.Delivery, err error) {
	c := j.chat
	cmd := j.command
	c.tree.Report(err)
	switch {
	case cmd.kind == resetting && (err == nil || errors.Is(err, client.ErrNotActive)):
		cmd.enter(settled)
		cmd.answer(nil, nil)
		c.store.reset(c)
	case errors.Is(err, client.ErrOutcomeUnknown):
		c.leaveUnresolved(cmd, err)
	case err != nil:
		c.settleDoubt(cmd, err)
	case d.DeliveryID == "":
		cmd.enter(settled)
		cmd.answer(d, nil)
	default:
		c.accept(cmd, session, d)
	}
	if cmd.kind == clearing && err == nil {
		c.queue.dropFailedBefore(cmd)
	}
}

// reset replaces a chat, and lets the next have the commands that were called later.
func (s *Store) reset(old *chat) {
	var later, rest []*command
	for _, cmd := range old.queue.commands {
		if cmd.state == waiting && cmd.job == nil && cmd.doubt == nil { // a repeat belongs to the old session
			later = append(later, cmd)
		} else {
			rest = append(rest, cmd)
		}
	}
	old.queue.commands = rest
	s.replace(old, later)
}
