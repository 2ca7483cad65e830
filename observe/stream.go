package observe

import (
	"errors"
	"net/http"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/internal/pace"
)

// flow is how far a reader trusts its stream. eve begins every response with a
// heartbeat, and sends another after each 10 s of silence. A proxy that buffers
// lets neither through by itself.
type flow int

const (
	// unproven has yet to show that its last byte gets through.
	unproven flow = iota
	proven
	// late has been silent for longer than it should, so the reader polls beside it.
	// It stays open: if the session ends, only it can still get the last lines.
	late
)

// How long a stream may be silent before it is late.
const (
	openingPatience  = 5 * time.Second
	unprovenPatience = 2 * time.Second
	provenPatience   = 15 * time.Second
)

const checkDelay = 10 * time.Second

// A lease is one response of a stream.
type lease struct {
	number     int
	heartbeats int
	lines      int
	heardAt    time.Time
}

// flowing reports whether new lines would come by the stream.
func (r *reader) flowing() bool { return r.stream != nil && r.flow != late }

func (r *reader) planStream(next *agenda) {
	if r.stream == nil {
		// After a break the server may not be the one it was, which only a poll shows.
		ready := r.phase == Live && !r.doubt && !r.tree.opts.Once
		if !ready || !next.due(later(r.streamAt, r.retryAt)) || !r.startStream(next.now) {
			return
		}
	}
	if r.stream.slot != nil {
		r.stream.slot.setWorking(r.policy.working())
	}
	if !r.checkAt.IsZero() && next.due(r.checkAt) {
		r.checkAt = time.Time{}
		r.doubt = true
	}
	if r.flow != late && next.due(r.lateAt) {
		r.flow = late
		r.doubt = true
		r.node.changed()
	}
}

func (r *reader) startStream(now time.Time) bool {
	s, ok := r.policy.claim()
	if !ok {
		return false
	}
	r.stream = r.newRequest(false)
	r.stream.slot = s
	if r.flow != late {
		r.flow = unproven
		r.lateAt = now.Add(openingPatience)
	}
	go r.stream.runStream(s)
	return true
}

// runStream leaves all retrying to the poll that follows a failure.
func (q *request) runStream(s *slot) {
	s.occupy(q.cancel)
	end := q.read(func(client.Batch) bool { return false })
	q.cancel()
	s.release()
	q.finish(func() { q.reader.streamEnded(q, end) })
}

func (r *reader) streamEnded(q *request, end ending) {
	r.scheduleRoutine()
	switch {
	case end.kind == withdrawn:
	case end.kind == completed:
		r.refuse(q, ending{kind: refused, err: errClosed})
	case end.kind == dropped || errors.Is(end.err, client.ErrGaveUp):
		r.streamDropped(q, end)
	default:
		r.refuse(q, end)
	}
}

var errClosed = errors.New("eve: the stream closed, and reconnecting is disabled")

func (r *reader) streamDropped(q *request, end ending) {
	const lasting = 10 * time.Second
	now := time.Now()
	if q.position > q.start || now.Sub(q.began) >= lasting {
		r.drops = 0
	}
	r.drops++
	r.retryAt = later(r.retryAt, end.retryAt)

	// Where polls have been bringing the lines, nothing is interrupted.
	polling := r.flow == late || r.drops > 1
	if !polling || end.retryAt.Sub(now) >= time.Second {
		r.failure = end.err
	}
	if q.lease.number == 0 && isThrottled(end.err) {
		// A stream is the cheapest way through a rate limit, so polls give way to it.
		r.streamAt = now.Add(pace.Backoff(r.drops, 250*time.Millisecond, 2*time.Second))
		r.routineAt = r.polledAt.Add(throttledPoll)
		return
	}
	r.streamAt = now.Add(pace.Backoff(r.drops, 150*time.Millisecond, 10*time.Second))
	r.doubt = true
}

// isThrottled includes 503, which is what nginx answers unless it is told otherwise.
func isThrottled(err error) bool {
	return hasStatus(err, http.StatusTooManyRequests) || hasStatus(err, http.StatusServiceUnavailable)
}

// streamed judges the stream by a batch that has been committed.
func (q *request) streamed(batch client.Batch, added int) {
	r := q.reader
	if added > 0 {
		r.tree.signal()
		r.postponeLoss()
		r.checkAt = time.Time{}
	}
	was := r.flow
	switch {
	case batch.Opened:
		q.lease = lease{number: q.lease.number + 1}
		r.node.setInterrupted(false)
		if q.lease.number == 1 && r.tree.demand.Listening {
			r.tree.signal()
		}
		if !r.doubt && r.failure != nil {
			r.recover()
		}
		if r.drops > 0 && q.lease.number == 1 || q.lease.number > 1 && r.policy.checksLeases() {
			r.checkSoon()
		}
		if r.flow == proven {
			r.flow = unproven
		}
	case len(batch.Lines) == 0:
		if q.provesItself() {
			r.flow = proven
		}
	case r.flow == late:
		r.flow = unproven
	}
	q.lease.lines += len(batch.Lines)
	q.lease.heardAt = r.heardAt

	r.lateAt = r.heardAt.Add(unprovenPatience)
	if r.flow == proven {
		r.lateAt = r.heardAt.Add(provenPatience)
	}
	if was == late && r.flow != late {
		r.node.changed()
	}
	if r.flow != was || len(batch.Lines) == 0 {
		r.plan()
	}
}

// provesItself judges a heartbeat that came alone. A proxy may also let the opening
// one through, late, when newer bytes push it out.
func (q *request) provesItself() bool {
	const promptly = 250 * time.Millisecond
	r := q.reader
	opening := q.lease.lines == 0 && q.lease.heartbeats == 0
	q.lease.heartbeats++
	if opening && r.heardAt.Sub(q.lease.heardAt) > promptly {
		return false
	}
	return q.position == r.node.reducer.Checkpoint().Position
}

// checkSoon has a poll confirm the position, unless a line comes first. eve does not
// refuse a live read that begins past its end, and would keep it waiting for ever.
func (r *reader) checkSoon() {
	if r.checkAt.IsZero() {
		r.checkAt = time.Now().Add(checkDelay)
	}
}

// vouchForStream follows a poll. If an unproven stream was only late because the
// session paused, it has brought the very last line, and so holds nothing back.
func (r *reader) vouchForStream() {
	q := r.stream
	if q == nil || r.flow != late || q.lease.lines == 0 || q.position != r.node.reducer.Checkpoint().Position {
		return
	}
	lateAt := q.lease.heardAt.Add(provenPatience)
	if time.Now().Before(lateAt) {
		r.flow = proven
		r.lateAt = lateAt
	}
}
