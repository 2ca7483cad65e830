package store

import (
	"context"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
)

// Prewarm creates the session, or readies the one there is, ahead of a message. The
// agent can tell a session that was created so; see [client.Client.Create].
func (s *Store) Prewarm(ctx context.Context) error {
	var session *client.Session
	var k *call
	var err error
	s.update(func(c *chat) {
		err = c.admit(ctx)
		switch {
		case err != nil:
		case c.hasSession():
			session = c.attach()
		default:
			k = c.enqueue(ctx, newCommand(ctx, prewarming))
		}
	})
	switch {
	case session != nil:
		// It changes nothing, so no command need wait for it.
		_, err = session.Prewarm(ctx)
	case k != nil:
		_, err = k.wait(ctx)
	}
	return err
}

// prewarmIfAsked follows the first Observe and each new chat.
func (c *chat) prewarmIfAsked() {
	s := c.store
	if !s.opts.Prewarm || s.kind != standalone || s.observers == 0 || c.admit(c.ctx) != nil {
		return
	}
	if !c.hasSession() {
		c.queue.add(newCommand(c.ctx, prewarming), c, nil)
		return
	}
	session := c.attach()
	go func() { _, _ = session.Prewarm(c.ctx) }() // a message does as well without
}

func (j *job) create() {
	c := j.chat
	cmd := j.command
	done := func() {
		cmd.enter(settled)
		cmd.answer(nil, nil)
	}
	goesOn := j.update(func() {
		if c.hasSession() {
			done()
		}
	})
	if !goesOn {
		return
	}
	// It stays waiting, so that it ends with its caller: a spare session does no harm.
	session, err := c.client().Create(j.ctx)
	j.update(func() {
		if err != nil {
			c.refuse(cmd, err)
			return
		}
		c.err = nil
		c.setSession(session.Cursor(), observe.Created)
		done()
	})
}
