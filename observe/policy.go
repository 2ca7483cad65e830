package observe

import (
	"context"
	"time"
)

// A policy is what differs between the root's reader and a child's: when it reads,
// and within which limits. But for consult, its methods run under the tree's lock.
type policy interface {
	// wanted reports whether the session is to be read at all.
	wanted() bool
	// working reports whether lines are to be expected.
	working() bool
	// urgent reports whether lines could be lost if a poll had to wait.
	urgent() bool
	// quietPause is the time between the polls of a session that is not working.
	quietPause() time.Duration
	// checksLeases reports whether a renewed lease that brings nothing is worth a poll.
	checksLeases() bool

	// pass and claim take a poll's and a stream's part of the budget.
	pass(p priority, preempt context.CancelFunc) *pass
	claim() (*slot, bool)

	// review follows new lines, and hint a parent's hint.
	review()
	hint()
	// plan acts on the policy's own deadlines.
	plan(next *agenda)
	// consult asks the user's code, if any, once the reader is up to date.
	consult()
}
