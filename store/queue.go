package store

import (
	"slices"

	"github.com/evestore/evestore/reducer"
)

// A queue holds a chat's commands in the order of their calls, and the messages that
// stay on show because they failed or are unresolved.
type queue struct {
	commands []*command
	// byKey has the messages whose callers gave a key, also when they have settled.
	byKey map[string]*command
	// changed means that the tree has yet to be told what is pending.
	changed   bool
	answered  []*outcome
	lastOrder int
}

// add puts a command last or, if it is made while another is being prepared, before
// that one, which is waiting for it.
func (q *queue) add(cmd *command, c *chat, before *command) {
	cmd.chat = c
	q.number(cmd)
	q.remove(cmd)
	at := len(q.commands)
	if i := slices.Index(q.commands, before); i >= 0 && !before.prepared && before.state == waiting {
		at = i
	}
	q.commands = slices.Insert(q.commands, at, cmd)
	q.changed = true
}

func (q *queue) number(cmd *command) {
	q.lastOrder++
	cmd.order = q.lastOrder
}

func (q *queue) remove(cmd *command) {
	q.commands = slices.DeleteFunc(q.commands, func(other *command) bool { return other == cmd })
}

func (q *queue) remember(cmd *command) {
	if q.byKey == nil {
		q.byKey = map[string]*command{}
	}
	q.byKey[cmd.key] = cmd
}

func (q *queue) forget(cmd *command) {
	if q.byKey[cmd.key] == cmd {
		delete(q.byKey, cmd.key)
	}
}

// due returns the commands that can be started now.
func (q *queue) due() (due []*command) {
	blocked := false
	for _, cmd := range q.commands {
		overtakes := cmd.kind == cancellation
		if cmd.state == waiting && cmd.prepared && cmd.job == nil && (overtakes || !blocked) {
			due = append(due, cmd)
		}
		// Two instances must not each create a session for one draft.
		creates := cmd.state == elsewhere && cmd.viaCreate && !cmd.chat.hasSession()
		blocked = blocked || creates || cmd.state.holdsTheQueue() && !overtakes
	}
	return due
}

func (q *queue) some(test func(*command) bool) bool { return slices.ContainsFunc(q.commands, test) }

func (q *queue) busy() bool {
	return q.some(func(cmd *command) bool { return cmd.state.outstanding() && cmd.kind != prewarming })
}

// needsRoot reports whether a command is waiting for the stream, or may soon be.
func (q *queue) needsRoot() bool {
	return q.some(func(cmd *command) bool { return cmd.state == accepted || cmd.job != nil && cmd.kind != prewarming })
}

func (q *queue) expectsLines() bool {
	return q.some(func(cmd *command) bool { return cmd.state == accepted || cmd.state == unconfirmed })
}

// receipts returns the deliveries that are being followed.
func (q *queue) receipts() (ids []string) {
	for _, cmd := range q.commands {
		if cmd.state == accepted {
			ids = append(ids, cmd.deliveryID)
		}
	}
	return ids
}

func (q *queue) isAnswering(interactionID string) bool {
	for _, cmd := range q.commands {
		for _, answer := range cmd.answers {
			if answer.InteractionID == interactionID && cmd.state != parked {
				return true
			}
		}
	}
	return false
}

// takePending returns what to show ahead of the stream, and forgets what is over.
func (q *queue) takePending(optimistic bool) (p reducer.Pending) {
	q.changed = false
	q.commands = slices.DeleteFunc(q.commands, func(cmd *command) bool {
		return cmd.state == settled || !cmd.state.isPending() && !cmd.isText()
	})
	for _, cmd := range q.commands {
		if cmd.state != parked {
			p.Answers = append(p.Answers, cmd.answers...)
		}
		shown := cmd.shown
		shown.Status = cmd.status()
		shown.DeliveryID = cmd.deliveryID
		if cmd.isText() && (optimistic || shown.Status != reducer.Submitted) {
			p.Messages = append(p.Messages, shown)
		}
	}
	return p
}

// dropFailedBefore forgets the failed messages before a command, or all if it is nil.
func (q *queue) dropFailedBefore(last *command) {
	for _, cmd := range q.commands {
		if cmd == last {
			return
		}
		if cmd.state == failed {
			cmd.enter(settled)
		}
	}
}

// release lets the callers return whose outcomes a snapshot now shows.
func (q *queue) release() {
	for _, o := range q.answered {
		close(o.done)
	}
	q.answered = nil
}
