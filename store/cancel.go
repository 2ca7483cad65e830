package store

import (
	"context"
	"slices"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
)

// Cancel stops the active turn. If there is none but this store has a message on
// its way, it waits for that message's turn. It never stops a later turn, and it
// does not wait for other commands.
func (s *Store) Cancel(ctx context.Context) (*client.Delivery, error) {
	return s.call(ctx, newCommand(ctx, cancellation))
}

// CancelTurn stops that turn if it is still running. It does not wait for other commands.
func (s *Store) CancelTurn(ctx context.Context, turnID string) (*client.Delivery, error) {
	return s.control(ctx, cancellation, cancelling(turnID))
}

func cancelling(turnID string) poster {
	return func(ctx context.Context, session *client.Session) (*client.Delivery, error) {
		return session.CancelTurn(ctx, turnID)
	}
}

// A target is how things stood when Cancel was called.
type target struct {
	// wasLive means that the root had caught up and was being read.
	wasLive bool
	turnID  string // the active one, if wasLive
	// earlier are the commands that were on their way.
	earlier []*command
}

func (c *chat) cancelTarget() (t target) {
	t.wasLive = c.read.Phase == observe.Live || !c.hasSession()
	if turn, active := c.view().ActiveTurn(); active && t.wasLive {
		t.turnID = turn.TurnID
	}
	for _, cmd := range c.queue.commands {
		if cmd.kind == message && cmd.state.outstanding() {
			t.earlier = append(t.earlier, cmd)
		}
	}
	return t
}

func (j *job) cancelTurn(post poster, t target) {
	if post == nil {
		turnID, err := j.findTurn(t)
		if err != nil {
			j.update(func() { j.chat.refuse(j.command, err) })
			return
		}
		post = cancelling(turnID)
	}
	j.postControl(post)
}

// findTurn returns "" if there is no turn to cancel.
func (j *job) findTurn(t target) (turnID string, err error) {
	if t.turnID != "" {
		return t.turnID, nil
	}
	c := j.chat
	// A store that was not reading learns only now what was active.
	learning := !t.wasLive
	err = c.awaitRoot(j.ctx, func() bool {
		if c.hasSession() && !isCaughtUp(c.read.Phase) {
			return false
		}
		turn, active := c.view().ActiveTurn()
		if active && (learning || slices.ContainsFunc(t.earlier, c.isIn(turn.TurnID))) {
			turnID = turn.TurnID
			return true
		}
		learning = false
		return !slices.ContainsFunc(t.earlier, func(cmd *command) bool { return cmd.state.outstanding() })
	})
	return turnID, err
}

// isIn returns a test of whether a turn has taken a command in.
func (c *chat) isIn(turnID string) func(*command) bool {
	return func(cmd *command) bool {
		d, _ := c.view().Delivery(cmd.deliveryID)
		return d.TurnID == turnID
	}
}
