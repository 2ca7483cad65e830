package store

import (
	"context"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
)

// A commandState is how far a command has come.
//
//	waiting ─▶ sending ────▶ accepted ─▶ settled
//	               ▼           ▲
//	           unconfirmed ────┘
//
// Any of the first four can become failed, and the last two of them unresolved. From
// either, Retry leads back to waiting. One from storage begins as elsewhere or parked.
type commandState int

const (
	// waiting has not been sent. It may be being prepared, or waiting for its turn.
	waiting commandState = iota
	sending
	// unconfirmed may have been accepted. The store is finding out.
	unconfirmed
	// unresolved is unconfirmed, and the store has no way to find out.
	unresolved
	// accepted has a receipt, and is followed until it settles.
	accepted
	// elsewhere is being sent by another instance, which shares the storage.
	elsewhere
	// parked was found in storage, and is unconfirmed until it can be sent again.
	parked
	// failed did not run.
	failed
	// settled needs nothing more.
	settled
)

// holdsTheQueue reports whether later commands must wait.
func (s commandState) holdsTheQueue() bool { return s == waiting || s == sending || s == unconfirmed }

func (s commandState) outstanding() bool { return s.holdsTheQueue() || s == accepted }

// isPending reports whether something is still to come of it, here or elsewhere.
func (s commandState) isPending() bool { return s.outstanding() || s == elsewhere || s == parked }

// A commandKind is what a command does.
type commandKind int

const (
	message commandKind = iota
	control
	// cancellation is the one kind that does not wait for its turn.
	cancellation
	clearing
	ending
	resetting
	prewarming
)

// A command is one message or control, from the call that makes it until it has
// settled. The store's lock guards it.
type command struct {
	kind  commandKind
	state commandState
	// chat is the one whose queue it is in. A reset moves it to the next.
	chat *chat
	// values is the caller's context, which no longer ends it.
	values context.Context
	// prepared means that it may be sent when its turn comes.
	prepared bool
	job      *job // nil unless a goroutine is working on it
	outcome  *outcome
	delivery *client.Delivery
	// deliveryID is also set for a receipt that came from elsewhere.
	deliveryID string

	// Of a control. Cancel has only a target.
	post   poster
	target target

	// Of a message.
	given, outgoing client.Message // before and after PrepareSend
	key             string
	keySent         bool
	shown           reducer.PendingMessage
	answers         []event.Answer
	// others are the store's deliveries that could still be admitted when it was sent.
	others []string
	// viaCreate means that it may have created a session of its own.
	viaCreate bool
	// Of one that was found in storage. final has been through PrepareSend, personal
	// needs a caller's credentials, and ofDraft was stored before there was a session.
	final, personal, ofDraft bool
	// order rises as commands are queued and as they fail, which is how they show.
	order int
	// doubt is the error that left it unconfirmed.
	doubt error
}

// An outcome is what the callers of a command wait for.
type outcome struct {
	done     chan struct{}
	waiters  int
	delivery *client.Delivery
	err      error
	// left is the error of the last waiter's context, once that has ended.
	left error
}

func newCommand(ctx context.Context, kind commandKind) *command {
	return &command{kind: kind, values: context.WithoutCancel(ctx), prepared: kind != message}
}

// join returns the outcome that is to come, for one more caller.
func (cmd *command) join() *outcome {
	if cmd.outcome == nil {
		cmd.outcome = &outcome{done: make(chan struct{})}
	}
	cmd.outcome.waiters++
	cmd.outcome.left = nil
	return cmd.outcome
}

// answer lets the callers return, once the next snapshot shows why.
func (cmd *command) answer(d *client.Delivery, err error) {
	o := cmd.outcome
	if o == nil {
		return
	}
	cmd.outcome = nil
	o.delivery = d
	o.err = err
	cmd.chat.queue.answered = append(cmd.chat.queue.answered, o)
}

// enter is the only place where the state changes.
func (cmd *command) enter(state commandState) {
	cmd.state = state
	cmd.shown.Err = nil
	cmd.chat.queue.changed = true
	if state.holdsTheQueue() {
		return
	}
	if cmd.job != nil {
		cmd.job.stop()
		cmd.job = nil
	}
	if !state.isPending() {
		cmd.answers = nil
	}
	if state == failed {
		turn, _ := cmd.chat.view().LatestTurn()
		cmd.shown.FailedAfter = event.Some(turn.TurnID)
		cmd.chat.queue.number(cmd)
	}
	if state == settled {
		cmd.shown.Parts = nil
		cmd.given = client.Message{}
		cmd.outgoing = client.Message{}
		cmd.target = target{}
	}
}

func (cmd *command) isText() bool { return len(cmd.shown.Parts) > 0 }

// status returns how a message shows.
func (cmd *command) status() reducer.MessageStatus {
	switch {
	case cmd.state == failed:
		return reducer.Failed
	case cmd.state == elsewhere:
		return reducer.Submitted
	case cmd.state == unconfirmed, cmd.state == unresolved, cmd.doubt != nil:
		return reducer.Unconfirmed
	}
	return reducer.Submitted
}
