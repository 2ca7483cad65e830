package observe

import (
	"context"
	"slices"
	"time"

	"github.com/evestore/evestore/view"
)

// A child is read while it is selected, and within the budget.
type childPolicy struct {
	node *node
	// busy means that its own stream, or what was sent to it, showed work at the
	// last review.
	busy bool
	// hintedUntil is when its parent's last hint stops making it count as working.
	hintedUntil time.Time
	lull        lull
}

// A cancelled child writes its last lines about a second after its parent says so.
const hintTime = 5 * time.Second

func (p *childPolicy) wanted() bool {
	t := p.node.tree
	undecided := t.selection.partial && p.node.reader.phase.Reading()
	return t.observed() && (p.node.depths != 0 || undecided && p.node.parents != nil)
}

func (p *childPolicy) working() bool { return p.busy || time.Now().Before(p.hintedUntil) }

func (p *childPolicy) urgent() bool {
	unread := p.node.reader.answered == 0
	return p.busy || unread && slices.ContainsFunc(p.node.parents, func(l *link) bool { return l.awaited })
}

func (p *childPolicy) quietPause() time.Duration {
	return p.node.tree.onBeat(p.lull.pause(p.node.seen))
}

func (p *childPolicy) checksLeases() bool { return p.busy }
func (*childPolicy) consult()             {}

func (p *childPolicy) pass(priority priority, preempt context.CancelFunc) *pass {
	t := p.node.tree
	return &pass{gates: t.budget().gatesFor(p.urgent(), t.opts.Once), owner: t, priority: priority, preempt: preempt}
}

func (p *childPolicy) claim() (*slot, bool) {
	if p.node.reader.trusted && !p.working() {
		return nil, false
	}
	s := p.node.tree.budget().claim(p.working())
	return s, s != nil
}

func (t *Tree) budget() *Budget {
	if t.opts.Budget == nil {
		t.opts.Budget = NewQuietBudget(DefaultStreams)
	}
	return t.opts.Budget
}

func (p *childPolicy) hint() {
	p.hintedUntil = time.Now().Add(hintTime)
	p.lull.interrupt()
	p.node.review()
	p.assess()
}

func (p *childPolicy) review() {
	if !p.assess() {
		return
	}
	r := &p.node.reader
	if p.busy && r.phase == Live {
		r.scheduleRoutine() // lines from storage can wake it between two polls
	}
	r.plan()
}

// assess works out whether the child is busy, and reports any change.
func (p *childPolicy) assess() (changed bool) {
	n := p.node
	r := &n.reader
	was := p.busy
	p.busy = !n.seen.Idle() || !n.settledAllSent()
	if p.busy || r.phase != Live || !r.flowing() || r.answered == r.asked {
		return p.busy != was
	}
	// A child that has finished all that it was sent has made up for any hint.
	if _, active := n.seen.ActiveTurn(); !active {
		r.caughtUpTo(r.asked)
		return true
	}
	return p.busy != was
}

func (n *node) settledAllSent() bool {
	for _, l := range n.parents {
		for len(l.unsettled) > 0 {
			d, _ := n.seen.Delivery(l.unsettled[0])
			if d.Status != view.StatusSettled {
				return false
			}
			l.unsettled = l.unsettled[1:]
		}
	}
	return true
}

func (p *childPolicy) plan(next *agenda) { next.due(p.hintedUntil) }
