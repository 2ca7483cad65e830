package evetest

import (
	"maps"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
)

// An ask is an open request. The turn that asked and each turn above it hold it.
type ask struct {
	id   string
	kind event.RequestKind
	// decider, if set, is the only user whose answer counts.
	decider  string
	holders  []*Turn
	answered chan event.Answer
}

// await opens a request, relays it to the root, and waits for its answer.
func (t *Turn) await(a *ask, about event.AskedCall, request event.Request) event.Answer {
	a.kind = request.Kind
	a.answered = make(chan event.Answer, 1)
	opened := event.InteractionOpened{InteractionID: a.id, Subject: event.Ref{Kind: event.RefCall, ID: about.CallID}, Request: request}
	t.step(func() {
		if a.kind == event.RequestSignIn {
			t.signIns[a.id] = a
		}
		for holder := t; holder != nil && holder.outcome == ""; holder = holder.parent {
			holder.asks[a.id] = a
			a.holders = append(a.holders, holder)
			holder.commit(opened)
			holder.pause()
			opened.Subject.ID = holder.parentCall
			opened.Origin = event.Origin{SessionID: holder.session.id, InteractionID: a.id, Call: about}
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
			holder.weigh(a, given, d)
		}
		if a.refusal(d.user) == "" {
			delete(t.signIns, a.id)
			a.answered <- given
		}
	}
	for _, holder := range touched {
		if len(holder.asks) > 0 {
			holder.pause()
		}
	}
	return len(touched) > 0
}

func (a *ask) refusal(user string) string {
	if a.decider == "" || a.decider == user {
		return ""
	}
	return "Only " + a.decider + " decides."
}

func (t *Turn) weigh(a *ask, given event.Answer, d delivery) {
	id := newID("response")
	value := event.Answer{OptionID: given.OptionID, Text: given.Text}
	t.commit(event.ResponseSubmitted{ResponseID: id, InteractionID: a.id, DeliveryID: d.id, Value: event.Some(value)})
	if reason := a.refusal(d.user); reason != "" {
		t.commit(event.ResponseSettled{ResponseID: id, Outcome: event.Refused, Reason: reason})
		return
	}
	response, _ := jsonout.Marshal(value) // strings always marshal
	settled := event.InteractionSettled{
		InteractionID: a.id,
		Outcome:       event.Accepted,
		Cause:         event.Ref{Kind: event.RefResponse, ID: id},
		Response:      event.JSON(response),
	}
	switch {
	case a.kind == event.RequestSignIn:
		settled = event.InteractionSettled{InteractionID: a.id, Outcome: event.Withdrawn}
	case a.kind == event.RequestApproval && given.OptionID != event.OptionApprove:
		settled.Outcome = event.Declined
	}
	delete(t.asks, a.id)
	t.commit(event.ResponseSettled{ResponseID: id, Outcome: event.Applied}, settled)
}
