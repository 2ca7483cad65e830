package trace

import (
	"cmp"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// A visit is one call's part in a child session.
type visit struct {
	callID string
	turns  []reducer.CallTurn
}

// addChildren puts the child sessions under their calls. It returns what they have
// spent for calls that are open, which this session has yet to record.
func (b *builder) addChildren(calls []view.Call) (unrecorded event.Usage) {
	visits := map[string][]visit{}
	for _, call := range calls {
		for _, activity := range b.conversation.AgentCallActivity(call.CallID) {
			visits[activity.SessionID] = append(visits[activity.SessionID], visit{call.CallID, activity.Turns})
		}
	}
	for _, child := range b.view.Children() {
		agent, _ := b.conversation.Agent(child.SessionID)
		own := visits[child.SessionID]
		if len(own) == 0 {
			own = []visit{{callID: child.CallID}}
		}
		unrecorded = unrecorded.Add(b.addChild(agent, own))
	}
	return unrecorded
}

func (b *builder) addChild(agent reducer.Agent, visits []visit) (unrecorded event.Usage) {
	inside := build(agent.Observation.Conversation)
	// A turn that answers several calls goes to the first. So does all that no
	// call accounts for.
	visitOf, paid := map[*Span]int{}, map[*Span]bool{}
	for i, v := range slices.Backward(visits) {
		for _, turn := range v.turns {
			span := inside.turns[turn.TurnID]
			visitOf[span], paid[span] = i, paid[span] || b.recorded[v.callID]
		}
	}
	parts := make([][]*Span, len(visits))
	for _, span := range inside.session.Children {
		parts[visitOf[span]] = append(parts[visitOf[span]], span)
	}
	for i, v := range visits {
		call := b.calls[v.callID]
		b.add(sessionPart(agent, inside.session, parts[i], i == len(visits)-1), call)
		for _, span := range parts[i] {
			if call != nil && call.Open() && !b.recorded[v.callID] && !paid[span] {
				call.Usage, unrecorded = call.Usage.Add(span.Usage), unrecorded.Add(span.Usage)
			}
		}
	}
	return unrecorded
}

// sessionPart returns the span for some of a child's turns. Only the last part
// tells how the session itself stands.
func sessionPart(agent reducer.Agent, whole *Span, turns []*Span, last bool) *Span {
	o := agent.Observation
	span := &Span{Kind: Session, ID: agent.SessionID, Name: cmp.Or(agent.Name, whole.Name), State: Idle, Children: turns}
	if o.Status != reducer.CaughtUp && o.Status != reducer.Following && o.Reason != reducer.ReasonDetached {
		if span.Text = string(o.Status); o.Reason != "" {
			span.Text += ": " + string(o.Reason)
		}
	}
	for _, turn := range turns {
		span.Start, span.End, span.State = cmp.Or(span.Start, turn.Start), turn.End, turn.State
		span.Usage = span.Usage.Add(turn.Usage)
	}
	switch {
	case o.Position() == 0:
		span.State = Unknown
	case last && whole.State == Failed:
		span.State, span.Error = Failed, whole.Error
	}
	return span
}
