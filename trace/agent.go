package trace

import (
	"cmp"
	"math"
	"strconv"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// An agent is a child session, as its parent shows it.
type agent struct {
	parent  *session
	inside  *session
	link    reducer.Agent
	whole   *Span // the child as a trace of its own
	account *account

	// The first visit takes what no call accounts for. The last tells how the
	// session itself stands.
	first, last *visit
	byCall      map[*node]*visit
	byDelivery  map[string]*visit
	byPlace     map[int]*visit // where each of the child's top spans is now
}

// A visit is one call's part in a child session.
type visit struct {
	node
	agent *agent
}

const gapPlace = math.MaxInt

func (s *session) handOver(handover view.Handover) {
	call := s.nodes[event.Ref{Kind: event.RefCall, ID: handover.CallID}]
	a := s.agents[handover.SessionID]
	if a == nil {
		a = s.addAgent(handover.SessionID, call)
	} else if call == nil {
		return
	}
	v := a.byCall[call]
	if v == nil {
		v = a.addVisit(call, handover.Order)
	}
	if handover.DeliveryID == "" {
		return
	}
	a.byDelivery[handover.DeliveryID] = v
	// The child's stream may have been read ahead of this one.
	turnID := a.inside.view.ConsumedBy(handover.DeliveryID)
	if turn := a.inside.nodes[event.Ref{Kind: event.RefTurn, ID: turnID}]; turn != nil {
		a.place(turn.span)
	}
}

func (s *session) addAgent(sessionID string, opener *node) *agent {
	link, _ := s.seen.Agent(sessionID)
	a := &agent{
		parent:     s,
		inside:     newSession(sessionID, s.scope+"a"+strconv.Itoa(link.Number)+"-"),
		link:       link,
		whole:      new(Span),
		account:    new(account),
		byCall:     map[*node]*visit{},
		byDelivery: map[string]*visit{},
		byPlace:    map[int]*visit{},
	}
	if opener != nil && opener.share != nil {
		a.account = opener.share.account
	}
	a.account.agents = append(a.account.agents, a)
	if s.agents == nil {
		s.agents = map[string]*agent{}
	}
	s.agents[sessionID] = a
	return a
}

// addVisit puts a span for the child under a call, or under the session if that is nil.
func (a *agent) addVisit(call *node, order int) *visit {
	v := &visit{agent: a}
	v.node = node{work: view.Work{Number: len(a.byCall), Order: order}, parent: cmp.Or(call, a.parent.top), visit: v}
	v.invalidate()
	if a.last != nil {
		a.last.invalidate()
	}
	a.first = cmp.Or(a.first, v)
	a.last = v
	a.byCall[call] = v
	if call != nil && call.share == nil {
		a.parent.join(a.account, call)
	}
	return v
}

func (a *agent) observe(link reducer.Agent) {
	old := a.whole
	a.link = link
	a.whole = a.inside.advance(link.Observation.Conversation)
	for _, span := range a.whole.Children.Since(old.Children) {
		a.place(span)
	}
	a.first.invalidate()
	a.last.invalidate()
	if a.whole.Usage != old.Usage {
		a.parent.unsettle(a.account)
	}
}

// place puts one of the child's top spans under the call that caused it.
func (a *agent) place(span *Span) {
	to := a.causeOf(span)
	if from := a.byPlace[span.Place]; from != nil && from != to {
		from.edits = append(from.edits, edit{Key: span.Place})
		from.invalidate()
	}
	a.byPlace[span.Place] = to
	to.edits = append(to.edits, put(span))
	to.invalidate()
}

// causeOf gives a turn that answers several calls to the first.
func (a *agent) causeOf(span *Span) *visit {
	if span.Kind != Turn || a.first == a.last {
		return a.first
	}
	for _, delivery := range a.inside.view.Exchange(span.ID).Deliveries {
		if v := a.byDelivery[delivery.DeliveryID]; v != nil {
			return v
		}
	}
	return a.first
}

func (v *visit) describe(span *Span) {
	a := v.agent
	span.Kind = Session
	span.Key = cmp.Or(span.Key, a.inside.scope+"session"+strconv.Itoa(v.work.Number))
	span.ID = a.link.SessionID
	span.SessionID = a.link.SessionID
	span.Name = cmp.Or(a.link.Name, a.whole.Name)
	span.Children = span.Children.with([]edit{{Key: gapPlace}})
	span.followTurns()
	if v == a.first {
		span.Own = a.whole.Own
		span.TraceID = a.whole.TraceID
		span.SpanID = a.whole.SpanID
		span.Requests = a.whole.Requests
		span.Prompts = a.whole.Prompts
	}
	if v != a.last {
		return
	}
	if a.whole.State == Failed {
		span.State = Failed
		span.Error = a.whole.Error
	}
	if gap := a.gap(); gap != nil {
		span.Text = gap.Text
		span.Children = span.Children.with([]edit{put(gap)})
	}
	if a.link.Observation.Position() == 0 {
		span.State = Unknown
	}
}

// followTurns makes a child's span last as long as the turns in it, and stand as the
// newest does.
func (s *Span) followTurns() {
	s.State = Idle
	newest := s.Children.At(s.Children.Len() - 1)
	if newest == nil {
		return
	}
	s.Start = s.Children.At(0).Start
	s.End = newest.End
	s.State = newest.State
	s.Waited = s.Children.spans.Sum().waited
	s.WaitingSince = newest.WaitingSince
}

// gap returns a span for what cannot be read of the child, or nil.
func (a *agent) gap() *Span {
	o := a.link.Observation
	switch {
	case o.Status == reducer.CaughtUp || o.Status == reducer.Following || o.Status == reducer.Queued:
		return nil
	case o.Reason == reducer.ReasonDetached && o.Position() > 0:
		return nil
	}
	gap := &Span{
		Kind: Gap, Key: a.inside.scope + "gap", SessionID: a.link.SessionID, Name: "gap", State: Unknown,
		Reason: string(o.Reason), Text: string(o.Status), Place: gapPlace,
	}
	if o.Reason != "" {
		gap.Text += ": " + gap.Reason
	}
	gap.sumUp()
	return gap
}
