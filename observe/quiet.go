package observe

import (
	"math/rand/v2"
	"time"

	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/view"
)

const (
	// A quiet child without a stream waits for its next poll as long as it has been
	// quiet, within these limits. The longest is how late a line without a hint can be.
	shortestQuietPoll, longestQuietPoll = 10 * time.Second, 5 * time.Minute
	// trustTime is how long after its last answer a quiet child can be taken as unchanged.
	trustTime = time.Hour
	// trustedPause keeps the polls of such children out of a short visit.
	trustedPause = time.Minute
	pollBeat     = 2 * time.Second
)

// A lull is the time for which a child has shown no sign of life.
type lull struct {
	since    time.Time // zero until the child has caught up
	position int
}

// interrupt follows a hint.
func (l *lull) interrupt() {
	if !l.since.IsZero() {
		l.since = time.Now()
	}
}

// pause returns the time until the next poll of a child that has been read this far.
func (l *lull) pause(v *view.View) time.Duration {
	if l.since.IsZero() {
		// Only a history is dated by the server's clock, which may be wrong.
		*l = lull{since: lastActive(v), position: v.Position()}
		// Children that were found together must not all be polled together.
		return pace.Jitter(shortestQuietPoll) + rand.N(l.interval()-shortestQuietPoll+1)
	}
	if v.Position() != l.position {
		*l = lull{since: time.Now(), position: v.Position()}
	}
	return pace.Jitter(l.interval())
}

func (l *lull) interval() time.Duration {
	return min(max(time.Since(l.since), shortestQuietPoll), longestQuietPoll)
}

// onBeat shortens a long pause so that it ends on the tree's beat. A few polls together
// take a fraction of the CPU that they take apart, when each has to wake the process.
func (t *Tree) onBeat(pause time.Duration) time.Duration {
	if pause <= shortestQuietPoll {
		return pause
	}
	return pause - (time.Since(t.firstBeat)+pause)%pollBeat
}

// lastActive returns when a session's last turn ended, or else the present.
func lastActive(v *view.View) time.Time {
	now := time.Now()
	turn, _ := v.LatestTurn()
	if ended := turn.EndedAt.Time(); !ended.IsZero() && ended.Before(now) {
		return ended
	}
	return now
}

// TrustQuietChildren has the tree, whenever it is observed again, read only the
// children that were working or have been hinted at. The others count as caught up
// until their next poll.
func (t *Tree) TrustQuietChildren() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.trustsQuiet = true
}

// unchanged reports whether a dormant session can be taken to have no new lines.
func (r *reader) unchanged() bool {
	quiet := r.leftQuiet && r.caughtUp() && !r.policy.working()
	return quiet && r.tree.trustsQuiet && time.Since(r.heardAt) < trustTime
}

// resume goes on with an unchanged session, without a request.
func (r *reader) resume() {
	r.trusted = true
	r.routineAt = later(r.routineAt, time.Now().Add(pace.Jitter(trustedPause)))
	r.enter(Live)
}

// recheck has a child read that would otherwise be left until its next poll.
func (r *reader) recheck() {
	r.leftQuiet = false
	if r.phase == Live && !r.flowing() {
		r.asked++
		r.node.changed()
		r.plan()
	}
}
