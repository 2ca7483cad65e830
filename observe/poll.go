package observe

import (
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/internal/pace"
)

const (
	// A working session is polled sooner the more recently it wrote.
	busyPoll, stalledPoll = 500 * time.Millisecond, 2 * time.Second
	throttledPoll         = 5 * time.Second
	// Each state wakes the owner's watchers, so a long poll makes one only this often.
	catchUpLines, catchUpInterval = 8192, 50 * time.Millisecond
)

func (r *reader) planPoll(next *agenda) {
	priority := r.priority()
	if r.poll != nil {
		if r.poll.stage != queued || r.poll.priority >= priority {
			return
		}
		r.poll.abandon() // to queue again further ahead
		r.poll = nil
	}
	switch {
	case r.answered < r.asked || r.doubt:
	case r.tree.opts.Once || r.flowing() || !next.due(r.routineAt):
		return
	}
	if next.due(r.retryAt) {
		r.poll = r.newRequest(true)
		r.poll.priority = priority
		go r.poll.runPoll(r.policy.pass(priority, r.poll.cancel))
	}
}

func (r *reader) priority() priority {
	switch {
	case r.answered == r.asked || r.gaveUp != nil:
		return routine
	case r.policy.urgent():
		return urgent
	}
	return prompted
}

// runPoll holds its pass only during an attempt, so that a failing session keeps
// nobody waiting.
func (q *request) runPoll(p *pass) {
	end := ending{kind: withdrawn}
	if p.enter(q.ctx) {
		end = q.read(func(failed client.Batch) bool {
			p.leave()
			retryAt := time.Now().Add(q.pauseAfter(failed))
			q.askWhetherActive(failed.Retry)
			return pace.Sleep(q.ctx, time.Until(retryAt)) == nil && p.enter(q.ctx)
		})
	}
	p.leave()
	if q.ctx.Err() != nil && end.kind == dropped {
		end = ending{kind: withdrawn}
	}
	q.cancel()
	r := q.reader
	if end.kind == completed {
		r.policy.consult()
	}
	q.finish(func() { r.pollEnded(q, end) })
}

func (r *reader) pollEnded(q *request, end ending) {
	switch end.kind {
	case completed:
		r.pollCompleted(q)
	case dropped:
		r.mismatch(q, end)
	case refused:
		r.refuse(q, end)
	case withdrawn:
	}
}

// pauseAfter records a failed attempt, and returns the time until the next.
func (q *request) pauseAfter(failed client.Batch) time.Duration {
	if !q.lock() {
		return 0
	}
	defer q.unlock()
	r := q.reader
	r.stumble(failed.Retry, failed.RetryAt)
	pause := time.Until(failed.RetryAt)
	if r.gaveUp != nil {
		pause = max(pause, r.pauseAfterGivingUp())
	}
	r.plan()
	return pause
}

func (q *request) polled(added int) {
	r := q.reader
	if added > 0 && r.failure != nil {
		r.recover()
	}
	q.unshown += added
	if q.unshown >= catchUpLines || q.unshown > 0 && r.heardAt.Sub(q.shownAt) >= catchUpInterval {
		q.unshown = 0
		q.shownAt = r.heardAt
		r.tree.signal()
	}
}

func (r *reader) pollCompleted(q *request) {
	r.recover()
	r.doubt = false
	r.trusted = false
	r.polledAt = time.Now()
	r.emptyPolls++
	r.scheduleRoutine()
	r.vouchForStream()
	r.caughtUpTo(q.asked)
}

func (r *reader) scheduleRoutine() {
	pause := r.policy.quietPause()
	if r.policy.working() {
		pause = pace.Backoff(r.emptyPolls, busyPoll, stalledPoll)
	}
	r.routineAt = time.Now().Add(pause)
}
