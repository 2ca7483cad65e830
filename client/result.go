package client

import (
	"cmp"
	"iter"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fallback"
	"github.com/evestore/evestore/internal/reply"
	"github.com/evestore/evestore/view"
)

// Status says how a delivery went.
type Status string

// The statuses of a result.
const (
	Completed Status = "completed"
	// AwaitingInput is final for this delivery. The answer is a new one.
	AwaitingInput Status = "awaiting-input"
	Cancelled     Status = "cancelled"
	Failed        Status = "failed"
)

// Result is a settled delivery.
type Result struct {
	Receipt
	Status Status
	// Outcome tells, for one, an applied control from an ignored one.
	Outcome event.Outcome
	Reply   string
	// Data is the structured output, if the message had a schema.
	Data event.JSON
	// Interactions are all that still wait for a person, whenever they were opened.
	Interactions []view.Interaction
	// Refusal is the agent's reason, if it refused an answer in the delivery.
	Refusal string
	// Err is a [Failure] if Status is Failed, and otherwise nil.
	Err          error
	SessionEnded bool
}

// failureOf returns the [Failure] of an event that ends a turn or the session as
// failed, and otherwise nil.
func failureOf(e event.Event) error {
	switch data := e.Data.(type) {
	case event.TurnSettled:
		if data.Outcome == event.Failed {
			return Failure{Kind: ErrTurnFailed, TurnID: data.TurnID, Info: cmp.Or(data.Error, fallback.TurnFailed)}
		}
	case event.SessionEnded:
		if data.Outcome == event.Failed {
			return Failure{Kind: ErrSessionFailed, Info: cmp.Or(data.Error, fallback.SessionFailed)}
		}
	}
	return nil
}

// A summary is a result whose interactions are copied for each caller.
type summary struct {
	Result
	view *view.View
	// partial means that view may lack interactions which block the turn.
	partial bool
}

// blocked reports whether the delivery left the turn waiting for a person.
func (s *summary) blocked() bool { return s.Status == AwaitingInput || s.Refusal != "" }

func (s *summary) get() Result {
	r := s.Result
	if s.view != nil {
		r.Interactions = slices.DeleteFunc(s.view.OpenInteractions(view.InteractionFilter{}), view.Interaction.Answered)
	}
	return r
}

// summarize reads a delivery's own stretch of the stream. That may begin in the
// middle of a turn, so the turn's facts are looked up directly.
func summarize(receipt Receipt, events iter.Seq2[event.Event, error]) (*summary, error) {
	var facts []event.Event
	for e, err := range events {
		if err != nil {
			return nil, err
		}
		if !e.IsProgress() {
			facts = append(facts, e)
		}
	}
	s := &summary{Result: Result{Receipt: receipt}, view: view.Of(facts...)}
	own, _ := s.view.Delivery(receipt.DeliveryID)
	s.Outcome = own.Outcome
	s.SessionEnded = s.view.Session().Status == view.StatusEnded

	var turn event.TurnSettled
	var awaited []event.Ref
	var failure error
	var data event.JSON
	for _, e := range facts {
		switch fact := e.Data.(type) {
		case event.ContentCompleted:
			if fact.Kind == event.ContentResult && e.Scope.TurnID == own.TurnID {
				data = fact.Value
			}
		case event.TurnSettled:
			if fact.TurnID == own.TurnID {
				turn = fact
				failure = failureOf(e)
			}
		case event.TurnPaused:
			awaited = fact.Awaiting
		case event.SessionEnded:
			failure = cmp.Or(failure, failureOf(e))
		}
	}
	if own.TurnID != "" && (own.Outcome == event.Handled || own.Outcome == event.AwaitingInput) {
		s.readReply(turn.Reply)
		s.Data = cmp.Or(s.Data, data)
	}
	s.Refusal = refusalIn(facts, receipt.DeliveryID)
	s.partial = len(awaited) == 0 || slices.ContainsFunc(awaited, s.lacks)
	s.Status = statusOf(own.Outcome, turn.Outcome)
	if s.Status == Failed {
		s.Err = cmp.Or(failure, deliveryFailure(own))
	}
	return s, nil
}

func (s *summary) readReply(partIDs []string) {
	parts := make([]view.Part, len(partIDs))
	for i, id := range partIDs {
		parts[i], _ = s.view.Part(id)
	}
	s.Reply, s.Data = reply.Of(parts)
}

func (s *summary) lacks(awaited event.Ref) bool {
	_, known := s.view.Interaction(awaited.ID)
	return awaited.Kind == event.RefInteraction && !known
}

func refusalIn(facts []event.Event, deliveryID string) (reason string) {
	var responses []string
	for _, e := range facts {
		switch fact := e.Data.(type) {
		case event.ResponseSubmitted:
			if fact.DeliveryID == deliveryID {
				responses = append(responses, fact.ResponseID)
			}
		case event.ResponseSettled:
			if slices.Contains(responses, fact.ResponseID) {
				reason = cmp.Or(reason, fallback.Refusal(fact))
			}
		}
	}
	return reason
}

func statusOf(delivery, turn event.Outcome) Status {
	switch {
	case delivery == event.AwaitingInput:
		return AwaitingInput
	case delivery == event.Handled && turn == event.Cancelled:
		return Cancelled
	case delivery == event.Handled && turn != event.Failed, delivery == event.Applied, delivery == event.Ignored:
		return Completed
	}
	return Failed
}

func deliveryFailure(d view.Delivery) error {
	info := event.ErrorInfo{Code: "DELIVERY_FAILED", Message: cmp.Or(d.Reason, "The delivery failed.")}
	if d.Outcome == event.Refused {
		info = event.ErrorInfo{Code: "DELIVERY_REFUSED", Message: cmp.Or(d.Reason, "The delivery was refused.")}
	}
	return Failure{Kind: ErrDeliveryFailed, TurnID: d.TurnID, Info: info}
}
