package observe

import "time"

// A reader keeps one session up to date, be it the root or a child. It is a state
// machine under the tree's lock: whatever happens changes its fields and calls
// plan. Only a request in progress has a goroutine.
type reader struct {
	tree   *Tree
	node   *node
	policy policy
	phase  Phase

	poll, stream *request
	timer        *time.Timer
	alarm        time.Time // when timer fires; zero if it is not set

	// asked counts the reasons to read to the present end: a start, a hint, a check.
	// answered is the latest that a poll has met.
	asked, answered int
	// doubt asks for a poll too, but nobody waits for it.
	doubt      bool
	polledAt   time.Time
	routineAt  time.Time // of the next poll, if there is no stream to trust
	emptyPolls int       // since the last line or hint
	heardAt    time.Time // of the last answer to any request

	// leftQuiet means that no lines were to be expected when reading last stopped.
	leftQuiet bool
	// trusted means that it has been taken as unchanged since then, and not polled.
	trusted bool

	flow     flow
	lateAt   time.Time // unless the stream brings something first
	checkAt  time.Time // see checkSoon
	drops    int       // streams in a row that came to nothing
	streamAt time.Time // the earliest for the next stream

	failure error     // of the last request, until one succeeds
	misses  int       // failures in a row
	retryAt time.Time // the earliest for the next request
	gaveUp  error
	loss    loss
}

// enter is the only place where the phase changes.
func (r *reader) enter(phase Phase) {
	was := r.phase
	r.phase = phase
	delete(r.tree.unauthorized, r)
	if was.Reading() && !phase.Reading() {
		r.halt()
	}
	r.node.changed()
	if phase == Lost {
		r.node.recheckChildren() // their hints are lost with it
	}
}

func (r *reader) start() {
	r.asked++
	r.heardAt = time.Time{}
	r.failure = nil
	r.misses = 0
	r.flow = unproven
	r.drops = 0
	r.checkAt = time.Time{}
	r.node.gap = ""
	r.enter(CatchingUp)
}

func (r *reader) halt() {
	r.poll.abandon()
	r.poll = nil
	r.stream.abandon()
	r.stream = nil
	r.gaveUp = nil
	r.loss.due = time.Time{}
	r.setAlarm(time.Time{})
}

// end follows the last line of a session.
func (r *reader) end() {
	if r.phase == Ended {
		return
	}
	if !r.loss.due.IsZero() {
		r.loss.reason = r.loss.pending
	}
	r.failure = nil
	r.enter(Ended)
}

func (r *reader) connected() bool { return !r.heardAt.IsZero() }

func (r *reader) caughtUp() bool {
	return r.phase == Ended || (r.phase == Live || r.phase == Dormant) && r.answered == r.asked && r.trouble() == nil
}

func (r *reader) caughtUpTo(asked int) {
	r.answered = max(r.answered, asked)
	if r.phase == CatchingUp {
		r.tree.catchUps++
		r.enter(Live)
	}
	r.node.changed()
}

// hint handles a fact, in a parent's stream, which suggests that the session has
// new lines. Until that is checked it has not caught up, so whoever sees a call
// settle and then waits for the tree gets the child's part too.
func (r *reader) hint() {
	r.reviveIfUnauthorized()
	if !r.phase.Reading() && r.phase != Dormant {
		r.plan()
		return
	}
	r.asked++
	r.emptyPolls = 0
	r.policy.hint()
	r.node.changed()
	r.plan()
}

// expect prepares for lines that are about to come.
func (r *reader) expect() {
	r.emptyPolls = 0
	if r.phase == Live && !r.flowing() {
		r.doubt = true
	}
}

// plan starts and stops requests as things stand, and sets the timer for when
// they will next stand differently.
func (r *reader) plan() {
	wanted := r.policy.wanted()
	switch {
	case wanted && r.phase == Dormant && r.unchanged():
		r.resume()
	case wanted && (r.phase == Idle || r.phase == Dormant):
		r.start()
	case !wanted && r.phase.Reading():
		r.rest()
	}
	if !r.phase.Reading() {
		return
	}
	next := agenda{now: time.Now()}
	r.policy.plan(&next)
	r.planLoss(&next)
	if !r.phase.Reading() {
		return
	}
	if r.loss.due.IsZero() {
		r.planStream(&next)
		r.planPoll(&next)
	}
	r.setAlarm(next.earliest)
}

// rest stops reading until it is wanted again.
func (r *reader) rest() {
	switch {
	case r.loss.reason != "": // it was being tried again
		r.failure = r.loss.err
		r.enter(Lost)
	case r.phase == Live:
		r.leftQuiet = r.node != r.tree.root && r.caughtUp() && !r.doubt && !r.policy.working()
		r.enter(Dormant)
	default:
		r.enter(Idle)
	}
}

// An agenda collects the deadlines that lie ahead.
type agenda struct {
	now, earliest time.Time
}

// due reports whether a deadline has come, and otherwise notes it.
func (a *agenda) due(deadline time.Time) bool {
	if !deadline.After(a.now) {
		return true
	}
	if a.earliest.IsZero() || deadline.Before(a.earliest) {
		a.earliest = deadline
	}
	return false
}

func (r *reader) setAlarm(at time.Time) {
	if at.Equal(r.alarm) {
		return
	}
	r.alarm = at
	switch {
	case at.IsZero():
		r.timer.Stop()
	case r.timer == nil:
		r.timer = time.AfterFunc(time.Until(at), r.wake)
	default:
		r.timer.Reset(time.Until(at))
	}
}

func (r *reader) wake() {
	r.tree.mu.Lock()
	defer r.tree.mu.Unlock()
	r.setAlarm(time.Time{})
	r.plan()
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
