package observe

import (
	"context"
	"errors"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
)

// A request is a poll or a stream. It counts only while its reader points at it.
type request struct {
	reader  *reader
	bounded bool
	ctx     context.Context
	cancel  context.CancelFunc

	// The tree's lock guards the rest.
	stage    stage
	began    time.Time
	start    int // the position at which it began
	position int // that it has reached, which another request may have passed
	// revivals and catchUps are the tree's counts when it began.
	revivals, catchUps int

	// Of a poll.
	asked    int
	priority priority
	unshown  int // lines since the owner was last told
	shownAt  time.Time
	inquired bool // see askWhetherActive

	// Of a stream.
	slot  *slot
	lease lease
}

// A stage is how far a request has come.
type stage int

const (
	queued stage = iota
	sent
)

func (r *reader) newRequest(bounded bool) *request {
	q := &request{reader: r, bounded: bounded}
	q.ctx, q.cancel = context.WithCancel(context.Background())
	return q
}

func (q *request) abandon() {
	if q != nil {
		q.cancel()
	}
}

// lock takes the tree's lock if the request still counts.
func (q *request) lock() bool {
	r := q.reader
	r.tree.mu.Lock()
	if r.poll == q || r.stream == q {
		return true
	}
	r.tree.mu.Unlock()
	return false
}

func (q *request) unlock() { q.reader.tree.mu.Unlock() }

// finish retires the request, and has conclude act on how it ended. Its lines are
// reviewed first, since they may have ended the session.
func (q *request) finish(conclude func()) {
	if !q.lock() {
		return
	}
	defer q.unlock()
	r := q.reader
	r.node.review()
	switch q {
	case r.poll:
		r.poll = nil
	case r.stream:
		r.stream = nil
	default:
		return
	}
	conclude()
	r.node.changed()
	r.plan()
}

// An ending is how a request ended. Without an error, it read all there was.
type ending struct {
	kind    endingKind
	err     error
	retryAt time.Time
}

type endingKind int

const (
	completed endingKind = iota
	// withdrawn was stopped on this side, as by the budget.
	withdrawn
	// dropped met a failure that can pass.
	dropped
	// refused met a definite answer, or used up its attempts.
	refused
)

// read makes the request and commits what comes. After a failure that can pass, it
// asks retry whether the client should make another attempt.
func (q *request) read(retry func(client.Batch) bool) ending {
	source, from, err := q.begin()
	if err != nil {
		return q.failed(client.Batch{}, err)
	}
	for batch, err := range source.Batches(q.ctx, from, &client.StreamOptions{Bounded: q.bounded}) {
		if err != nil {
			return q.failed(batch, err)
		}
		if batch.Retry != nil {
			if retry(batch) {
				continue
			}
			return ending{kind: dropped, err: batch.Retry, retryAt: batch.RetryAt}
		}
		if err := q.receive(batch); err != nil {
			return ending{kind: dropped, err: err, retryAt: time.Now().Add(time.Second)}
		}
		if !q.bounded {
			q.reader.policy.consult()
		}
	}
	return ending{kind: completed}
}

func (q *request) failed(last client.Batch, err error) ending {
	if q.ctx.Err() != nil {
		return ending{kind: withdrawn}
	}
	return ending{kind: refused, err: err, retryAt: last.RetryAt}
}

func (q *request) begin() (*client.Reader, event.Checkpoint, error) {
	if !q.lock() {
		return nil, event.Checkpoint{}, context.Canceled
	}
	defer q.unlock()
	r := q.reader
	from := r.node.reducer.Checkpoint()
	q.stage = sent
	q.began = time.Now()
	q.shownAt = q.began
	q.start = from.Position
	q.position = from.Position
	q.asked = r.asked
	q.revivals = r.tree.revivals
	q.catchUps = r.tree.catchUps
	source, err := r.node.source()
	return source, from, err
}

var errKeyChanged = errors.New("eve: the child's observation key changed")

func (q *request) receive(batch client.Batch) error {
	if !q.lock() {
		return context.Canceled
	}
	defer q.unlock()
	r := q.reader
	if batch.Opened {
		if err := q.opened(batch); err != nil {
			return err
		}
	}
	r.heardAt = time.Now()
	added := r.node.commit(batch.Lines)
	if len(batch.Lines) > 0 {
		q.position = batch.Lines[len(batch.Lines)-1].Next.Position
	}
	if added > 0 {
		r.emptyPolls = 0
	}
	switch {
	case batch.Ended:
		r.node.review()
		r.endWithoutFact()
	case q.bounded:
		q.polled(added)
	default:
		q.streamed(batch, added)
	}
	return nil
}

// opened checks that a response is of the stream that has been read so far.
func (q *request) opened(batch client.Batch) error {
	r := q.reader
	n := r.node
	if n.via != nil && n.key == "" && !r.tree.identify(n, batch.Key) {
		return context.Canceled
	}
	if n.via != nil && n.key != batch.Key {
		return errKeyChanged
	}
	if q.bounded && batch.Len < q.position {
		return &shorterError{has: batch.Len, read: q.position}
	}
	r.found()
	if !r.connected() {
		n.changed()
	}
	return nil
}

// endWithoutFact follows a stream that eve has ended. If nothing can run a session
// any more, it has no session.ended.
func (r *reader) endWithoutFact() {
	if r.phase != Ended {
		r.node.setInterrupted(true)
		r.end()
	}
	r.tree.signal()
}
