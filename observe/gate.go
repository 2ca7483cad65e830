package observe

import (
	"context"
	"slices"
	"sync"
	"time"
)

// priority orders the polls that wait at a gate.
type priority int

const (
	routine priority = iota
	// prompted is a first read, or one that a parent's hint asks for.
	prompted
	// urgent is such a read of a child that is working.
	urgent
)

// A gate limits the polls that run at once, in all or for each tree. Higher
// priorities go first, and then the tree that has the fewest running.
//
// Polls that hang must not keep other trees out. So a tree that has more than its
// share gives up a poll that has run for a second, which resumes later.
type gate struct {
	limit, perOwner int // one of them is set

	mu      sync.Mutex
	running int
	queues  map[*Tree]*queue
}

const slowPoll = time.Second

// A queue is one tree's tickets.
type queue struct {
	waiting [urgent + 1][]*ticket
	running []*ticket // oldest first
}

type ticket struct {
	pass     *pass
	admitted chan struct{}
	state    ticketState
	timer    *time.Timer
}

type ticketState int

const (
	waiting ticketState = iota
	running
	slow
	preempted
	done
)

// A pass is one poll's way through the gates that apply to it.
type pass struct {
	gates    []*gate
	owner    *Tree
	priority priority
	preempt  context.CancelFunc
	tickets  []*ticket
}

// enter reports whether the poll may run. Either way, leave must follow.
func (p *pass) enter(ctx context.Context) bool {
	for _, g := range p.gates {
		t := g.add(p)
		p.tickets = append(p.tickets, t)
		select {
		case <-t.admitted:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return false
		}
	}
	return true
}

func (p *pass) leave() {
	for i, t := range p.tickets {
		p.gates[i].remove(t)
	}
	p.tickets = nil
}

func (g *gate) add(p *pass) *ticket {
	g.mu.Lock()
	defer g.mu.Unlock()
	q := g.queues[p.owner]
	if q == nil {
		if g.queues == nil {
			g.queues = map[*Tree]*queue{}
		}
		q = new(queue)
		g.queues[p.owner] = q
	}
	t := &ticket{pass: p, admitted: make(chan struct{})}
	q.waiting[p.priority] = append(q.waiting[p.priority], t)
	g.dispatch(q)
	return t
}

func (g *gate) remove(t *ticket) {
	g.mu.Lock()
	defer g.mu.Unlock()
	q := g.queues[t.pass.owner]
	wasWaiting := t.state == waiting
	t.state = done // a waiting ticket is dropped when its turn comes
	if q == nil {
		return
	}
	if !wasWaiting {
		g.running--
		q.running = slices.DeleteFunc(q.running, func(other *ticket) bool { return other == t })
	}
	if t.timer != nil {
		t.timer.Stop()
	}
	if len(q.running) == 0 && q.next() == nil {
		delete(g.queues, t.pass.owner)
	}
	g.dispatch(q)
}

// next returns the ticket whose turn it is, or nil.
func (q *queue) next() *ticket {
	for p := urgent; p >= routine; p-- {
		for len(q.waiting[p]) > 0 && q.waiting[p][0].state != waiting {
			q.waiting[p] = q.waiting[p][1:]
		}
		if len(q.waiting[p]) > 0 {
			return q.waiting[p][0]
		}
	}
	return nil
}

// dispatch admits what it can after a change in one queue.
func (g *gate) dispatch(changed *queue) {
	if g.perOwner > 0 {
		for len(changed.running) < g.perOwner && changed.next() != nil {
			g.admit(changed)
		}
		return
	}
	for q := g.mostDeserving(); q != nil; q = g.mostDeserving() {
		if g.running >= g.limit {
			g.makeRoomFor(q)
			return
		}
		g.admit(q)
	}
}

// mostDeserving returns the queue to admit from, or nil. A tree whose polls are
// slow goes behind the others, whatever its priority.
func (g *gate) mostDeserving() (best *queue) {
	var bestRank [3]int
	for _, q := range g.queues {
		t := q.next()
		if t == nil {
			continue
		}
		rank := [3]int{0, -int(t.pass.priority), len(q.running)}
		if len(q.running) > 0 && q.running[0].state != running {
			rank[0] = len(q.running)
		}
		if best == nil || slices.Compare(rank[:], bestRank[:]) < 0 {
			best = q
			bestRank = rank
		}
	}
	return best
}

func (g *gate) admit(q *queue) {
	t := q.next()
	t.state = running
	q.running = append(q.running, t)
	g.running++
	close(t.admitted)
	if g.limit > 0 {
		t.timer = time.AfterFunc(slowPoll, func() { g.markSlow(t) })
	}
}

func (g *gate) markSlow(t *ticket) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.state == running {
		t.state = slow
		g.dispatch(nil)
	}
}

// makeRoomFor preempts a slow poll of the tree that has the most, if that is two
// more than q has. It preempts one at a time.
func (g *gate) makeRoomFor(q *queue) {
	var victim *ticket
	most := len(q.running) + 1
	for _, other := range g.queues {
		if len(other.running) == 0 {
			continue
		}
		oldest := other.running[0]
		if oldest.state == preempted {
			return
		}
		if oldest.state == slow && len(other.running) > most {
			victim = oldest
			most = len(other.running)
		}
	}
	if victim != nil {
		victim.state = preempted
		victim.pass.preempt()
	}
}
