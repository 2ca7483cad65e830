package observe

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/evestore/evestore/internal/pace"
)

// The root is read on demand, and outside the budget.
type rootPolicy struct {
	tree *Tree

	// declined is FollowWhile's last answer, which was about the position askedAt.
	declined bool
	askedAt  int
	asking   bool

	// inactive is the refusal of a command because the session is over. Its stream
	// has until inactiveBy to show how it ended.
	inactive   error
	inactiveBy time.Time
}

const (
	notAsked      = -1
	rootQuietPoll = 5 * time.Second
	inactiveTime  = 5 * time.Second
	// After quietLimit without any answer, the root no longer counts as live, though
	// its requests have yet to time out.
	quietLimit = 20 * time.Second
)

var errQuiet = errors.New("eve: the server has stopped answering")

func (p *rootPolicy) wanted() bool {
	t := p.tree
	if t.session == nil {
		return false
	}
	if t.demand.Needed || p.inactive != nil {
		return true
	}
	return t.demand.Observed && (!p.declined || t.root.reader.phase == CatchingUp)
}

func (p *rootPolicy) working() bool {
	return p.tree.demand.Expecting || !p.tree.root.seen.Idle()
}

func (*rootPolicy) urgent() bool                            { return false }
func (*rootPolicy) quietPause() time.Duration               { return pace.Jitter(rootQuietPoll) }
func (*rootPolicy) checksLeases() bool                      { return true }
func (*rootPolicy) pass(priority, context.CancelFunc) *pass { return new(pass) }
func (*rootPolicy) claim() (*slot, bool)                    { return nil, true }
func (*rootPolicy) review()                                 {}
func (*rootPolicy) hint()                                   {}

func (p *rootPolicy) plan(next *agenda) {
	r := &p.tree.root.reader
	if r.connected() && r.failure == nil && next.due(r.heardAt.Add(quietLimit)) {
		r.failure = errQuiet
		r.doubt = true
		r.node.changed()
	}
	if p.inactive == nil {
		return
	}
	// eve dev answers 503 to the reads of a session that it does not know.
	unreadable := r.misses > 1 && hasStatus(r.failure, http.StatusServiceUnavailable) || r.gaveUp != nil
	if unreadable || r.caughtUp() && next.due(p.inactiveBy) {
		r.lose(SessionUnknown, p.inactive)
	}
}

func (p *rootPolicy) noteInactive(err error) {
	if p.inactive == nil {
		p.inactive = err
		p.inactiveBy = time.Now().Add(inactiveTime)
		p.tree.root.reader.asked++
	}
}

func (p *rootPolicy) forgetAnswer() {
	p.declined = false
	p.askedAt = notAsked
	p.inactive = nil
}

// consult asks FollowWhile, from one goroutine at a time, until it has answered
// about the present position.
func (p *rootPolicy) consult() {
	t := p.tree
	if t.opts.FollowWhile == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if p.asking {
		return
	}
	p.asking = true
	for t.root.reader.phase.Reading() && p.askedAt != t.root.reducer.Checkpoint().Position {
		v := t.root.reducer.Conversation().View()
		t.mu.Unlock()
		follow := t.opts.FollowWhile(v)
		t.mu.Lock()
		p.declined = !follow
		p.askedAt = v.Position()
	}
	p.asking = false
	t.root.reader.plan()
}
