package observe

import (
	"errors"
	"net/http"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/reducer"
)

// trouble returns what keeps new lines from coming, or nil.
func (r *reader) trouble() error {
	streaming := r.flowing() && r.stream.lease.number > 0
	if r.phase == Failed || r.phase == Lost || r.phase.Reading() && !streaming {
		return r.failure
	}
	return nil
}

// stumble records a failure that can pass, after which a poll must succeed.
func (r *reader) stumble(err error, retryAt time.Time) {
	r.failure = err
	r.doubt = true
	r.misses++
	r.retryAt = later(r.retryAt, retryAt)
	r.node.changed()
	r.suspectLoss(err)
}

func (r *reader) recover() {
	r.failure = nil
	r.misses = 0
	r.gaveUp = nil
	r.node.changed()
}

// refuse acts on an error that the client would not retry.
func (r *reader) refuse(q *request, end ending) {
	err := end.err
	switch {
	case errors.Is(err, client.ErrGaveUp):
		r.giveUp(q, end)
	case errors.Is(err, client.ErrUnauthorized) && q.revivals != r.tree.revivals:
		// It may have gone out with credentials that have been replaced since.
		r.stumble(err, end.retryAt)
	case errors.Is(err, client.ErrExpired):
		r.lose(HistoryDeleted, err)
	case errors.Is(err, client.ErrNotActive):
		r.lose(SessionUnknown, err)
	case r.node != r.tree.root && reasonOf(err) == reducer.ReasonTransport:
		// The client's policy forbids a retry, but a child has no Resume.
		r.giveUp(q, end)
	default:
		r.fail(err, end.retryAt)
	}
}

func (r *reader) fail(err error, retryAt time.Time) {
	r.failure = err
	r.retryAt = later(r.retryAt, retryAt)
	if errors.Is(err, client.ErrStranded) {
		r.node.setInterrupted(true)
	}
	r.enter(Failed)
	if errors.Is(err, client.ErrUnauthorized) {
		if r.tree.unauthorized == nil {
			r.tree.unauthorized = map[*reader]bool{}
		}
		r.tree.unauthorized[r] = true
	}
}

// mismatch records a response that is eve's, but not of the stream read so far.
func (r *reader) mismatch(q *request, end ending) {
	const patience = 12
	if r.misses+1 >= patience {
		r.giveUp(q, end)
	} else {
		r.stumble(end.err, end.retryAt)
	}
}

// giveUp lets those who wait for the reader go. It reads on, slowly.
func (r *reader) giveUp(q *request, end ending) {
	// While others get through a rate limit, it is only a matter of time.
	queueing := hasStatus(end.err, http.StatusTooManyRequests) && q.catchUps != r.tree.catchUps
	if !queueing && r.gaveUp == nil {
		r.gaveUp = end.err
	}
	r.stumble(end.err, end.retryAt)
	if !queueing {
		r.retryAt = later(r.retryAt, time.Now().Add(r.pauseAfterGivingUp()))
	}
}

func (r *reader) pauseAfterGivingUp() time.Duration {
	if r.node == r.tree.root {
		return r.policy.quietPause()
	}
	return pace.Jitter(shortestQuietPoll)
}

func hasStatus(err error, status int) bool {
	refused, ok := errors.AsType[*client.ResponseError](err)
	return ok && refused.StatusCode == status
}

// reasonOf names the error that ended a child's read.
func reasonOf(err error) reducer.Reason {
	refused, ok := errors.AsType[*client.ResponseError](err)
	switch {
	case errors.Is(err, client.ErrUnauthorized):
		return reducer.ReasonUnauthorized
	case ok && refused.Code == "cycle":
		return reducer.ReasonCycle
	case errors.Is(err, client.ErrNotEve):
		return reducer.ReasonTransport
	case hasStatus(err, http.StatusUnprocessableEntity), errors.Is(err, client.ErrStranded),
		errors.Is(err, client.ErrUnsupportedVersion), errors.Is(err, event.ErrLineTooLong):
		return reducer.ReasonUnsupported
	}
	return reducer.ReasonTransport
}

// Reopen tries the root again if it failed, was lost or was given up on, and lifts
// the last no of FollowWhile.
func (t *Tree) Reopen() {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := &t.root.reader
	if !r.phase.Reading() {
		t.rootPolicy.forgetAnswer()
	}
	switch {
	case !r.policy.wanted():
	case r.phase == Failed, r.phase == Lost && r.loss.reason != HistoryShorter:
		r.enter(Idle)
	case r.gaveUp != nil:
		// A new round of attempts, for the one who waits now.
		r.poll.abandon()
		r.poll = nil
		r.gaveUp = nil
		r.node.changed()
	}
	r.plan()
}

// Reauthorize says that the credentials may have changed. Every session that was
// refused the old ones is tried again.
func (t *Tree) Reauthorize() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.revivals++
	for r := range t.unauthorized {
		r.reviveIfUnauthorized()
		r.plan()
	}
}

func (r *reader) reviveIfUnauthorized() {
	if r.tree.unauthorized[r] {
		r.enter(Idle)
	}
}
