package evetest

import (
	"maps"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
)

// An ask is an open request. The turn that asked and each turn above it hold it.
type ask struct {
	kind     event.RequestKind
	holders  []*Turn
	answered chan event.Answer
}

// await opens a request, relays it to the root, and waits for its answer.
func (t *Turn) await(about event.AskedCall, request event.Request) event.Answer {
	a := &ask{kind: request.Kind, answered: make(chan event.Answer, 1)}
	opened := event.InteractionOpened{InteractionID: newID("ask"), Subject: event.Ref{Kind: event.RefCall, ID: about.CallID}, Request: request}
	t.step(func() {
		for holder := t; holder != nil && holder.outcome == ""; holder = holder.parent {
			holder.asks[opened.InteractionID], a.holders = a, append(a.holders, holder)
			holder.commit(opened)
			holder.pause()
			opened.Subject.ID = holder.parentCall
			opened.Origin = event.Origin{SessionID: holder.session.id, InteractionID: opened.InteractionID, Call: about}
		}
	})
	select {
	case answer := <-a.answered:
		return answer
	case <-t.ctx.Done():
		return event.Answer{}
	}
}

func (t *Turn) pause() {
	paused := event.TurnPaused{TurnID: t.id}
	for _, id := range slices.Sorted(maps.Keys(t.asks)) {
		paused.Awaiting = append(paused.Awaiting, event.Ref{Kind: event.RefInteraction, ID: id})
	}
	t.commit(append([]event.Data{paused}, t.settleDeliveries(event.AwaitingInput)...)...)
}

// answer takes a delivery if it answers any open request.
func (t *Turn) answer(d delivery) (taken bool) {
	var touched []*Turn
	for _, given := range d.Answers {
		a := t.asks[given.InteractionID]
		if a == nil {
			continue
		}
		for _, holder := range slices.Backward(a.holders) {
			if !slices.Contains(touched, holder) {
				touched = append(touched, holder)
				holder.admit(d, event.DeliveryConsumed{DeliveryID: d.id, TurnID: holder.id})
				holder.deliveries = append(holder.deliveries, d.id)
			}
			holder.decide(a, given, d.id)
		}
		a.answered <- given
	}
	for _, holder := range touched {
		if len(holder.asks) > 0 {
			holder.pause()
		}
	}
	return len(touched) > 0
}

func (t *Turn) decide(a *ask, given event.Answer, deliveryID string) {
	id, value := newID("response"), event.Answer{OptionID: given.OptionID, Text: given.Text}
	response, _ := jsonout.Marshal(value) // strings always marshal
	settled := event.InteractionSettled{
		InteractionID: given.InteractionID, Outcome: event.Accepted,
		Cause: event.Ref{Kind: event.RefResponse, ID: id}, Response: event.JSON(response),
	}
	if a.kind == event.RequestApproval && given.OptionID != event.OptionApprove {
		settled.Outcome = event.Declined
	}
	delete(t.asks, given.InteractionID)
	t.commit(event.ResponseSubmitted{ResponseID: id, InteractionID: given.InteractionID, DeliveryID: deliveryID, Value: event.Some(value)})
	t.commit(event.ResponseSettled{ResponseID: id, Outcome: event.Applied}, settled)
}
