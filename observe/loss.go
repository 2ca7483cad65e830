package observe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/evestore/evestore/client"
)

// A loss is what a reader knows of its session being gone.
type loss struct {
	// reason is set once it is certain, and until the session is found again.
	reason GoneReason
	err    error

	// An open stream outlives the history, and may bring its last lines. So while
	// there is one, the loss waits until due.
	due     time.Time
	pending GoneReason

	// shortSince is when the server was first seen to have too few lines.
	shortSince time.Time
}

const (
	// drainTime is how long a stream has for its next line once the history is gone.
	drainTime = 3 * time.Second
	// shortTime is how long a server must have too few lines. A replica may lag.
	shortTime = 3 * time.Second
	// A new session may be unknown for a moment, so the inquiry waits for some misses.
	missesBeforeInquiry = 5
	inquiryTime         = 5 * time.Second
)

var errForgotten = fmt.Errorf("%w: the server cannot read it, and runs no such session", client.ErrNotActive)

// A shorterError is a stream that has fewer lines than have been read from it.
type shorterError struct{ has, read int }

func (e *shorterError) Error() string {
	return fmt.Sprintf("eve: the server has %d lines of the session, but %d have been read", e.has, e.read)
}

func (e *shorterError) Unwrap() error { return client.ErrNotActive }

func (r *reader) lose(reason GoneReason, err error) {
	if r.loss.reason != reason {
		r.loss.err = err
	}
	if r.stream != nil && reason == HistoryDeleted {
		if r.loss.due.IsZero() {
			r.loss.pending = reason
			r.loss.due = time.Now().Add(drainTime)
		}
		return
	}
	r.settleLoss(reason)
}

func (r *reader) postponeLoss() {
	if !r.loss.due.IsZero() {
		r.loss.due = r.heardAt.Add(drainTime)
	}
}

func (r *reader) planLoss(next *agenda) {
	if !r.loss.due.IsZero() && (r.stream == nil || next.due(r.loss.due)) {
		r.settleLoss(r.loss.pending)
	}
}

func (r *reader) settleLoss(reason GoneReason) {
	r.node.review()
	r.loss.reason = reason
	if r.phase == Ended {
		r.node.changed()
		return
	}
	r.failure = r.loss.err
	r.node.setInterrupted(true)
	r.enter(Lost)
}

// suspectLoss looks at a failure that would pass in a session that is still there.
func (r *reader) suspectLoss(err error) {
	root := &r.tree.root.reader
	_, short := errors.AsType[*shorterError](err)
	switch {
	case short && r.loss.shortSince.IsZero():
		r.loss.shortSince = time.Now()
	case short && time.Since(r.loss.shortSince) >= shortTime:
		r.lose(HistoryShorter, err)
	case r.loss.reason != "" && r.misses > 1: // it was being tried again
		r.settleLoss(r.loss.reason)
	case r != root && root.loss.reason != "" && r.misses > 1:
		// A child is read through its root.
		r.lose(SessionUnknown, err)
	}
}

// askWhetherActive tells a session that eve dev has forgotten from one whose storage is
// down. The reads of both get the same 503, but a prewarm, which starts no turn, does not.
func (q *request) askWhetherActive(failure error) {
	session := q.sessionInDoubt(failure)
	if session == nil {
		return
	}
	ctx, cancel := context.WithTimeout(q.ctx, inquiryTime)
	defer cancel()
	status, err := session.Prewarm(ctx)
	if err != nil || status != client.PrewarmNoActiveSession || !q.lock() {
		return
	}
	defer q.unlock()
	q.reader.lose(SessionUnknown, errForgotten)
}

// sessionInDoubt returns the root if it has been unavailable for a while. It does so once
// for a poll, so that a server in trouble is not asked at every attempt.
func (q *request) sessionInDoubt(failure error) *client.Session {
	refused, ok := errors.AsType[*client.ResponseError](failure)
	// A proxy's page has no message.
	if !ok || refused.StatusCode != http.StatusServiceUnavailable || refused.Message == "" || refused.RetryAfter > 0 || !q.lock() {
		return nil
	}
	defer q.unlock()
	r := q.reader
	if q.inquired || r.node != r.tree.root || r.misses < missesBeforeInquiry {
		return nil
	}
	q.inquired = true
	return r.tree.session
}

// found follows a response which shows that the session is there.
func (r *reader) found() {
	r.loss.shortSince = time.Time{}
	if r.loss.reason == "" {
		return
	}
	r.loss = loss{}
	r.node.setInterrupted(false)
	r.node.changed()
	if r.node != r.tree.root {
		return
	}
	for _, n := range r.tree.nodes {
		if n.reader.phase == Lost && n.reader.loss.reason == SessionUnknown {
			n.reader.enter(Idle)
			n.reader.plan()
		}
	}
}

// Report tells the tree of an error that another request for the root has had, in
// case it shows that the session is gone.
func (t *Tree) Report(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := &t.root.reader
	switch {
	case t.session == nil || r.phase == Lost:
	case errors.Is(err, client.ErrExpired):
		r.lose(HistoryDeleted, err)
	case !errors.Is(err, client.ErrNotActive):
	case hasStatus(err, http.StatusNotFound):
		r.lose(SessionUnknown, err)
	case r.phase != Ended:
		t.rootPolicy.noteInactive(err)
	}
	r.plan()
}
