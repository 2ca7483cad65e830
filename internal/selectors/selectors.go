// Package selectors has the results of eve's selectors that a snapshot's JSON carries
// for each session.
package selectors

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

// Present is those about the present, under eve's names. Their size does not grow with the history.
type Present struct {
	OpenInteractions []view.Interaction `json:"openInteractions"`
	Activity         view.Activity      `json:"activity"`
	Usage            view.Usage         `json:"usage"`
	ActiveTurn       view.Turn          `json:"activeTurn,omitzero"`
	// Failure is the session's own.
	Failure event.ErrorInfo `json:"failure,omitzero"`
}

// Of works them out.
func Of(v *view.View) Present {
	p := Present{OpenInteractions: v.OpenInteractions(view.InteractionFilter{}), Activity: v.Activity(""), Usage: v.Usage()}
	p.ActiveTurn, _ = v.ActiveTurn()
	p.Failure, _ = v.Failure("")
	return p
}

// TurnFailure returns the error of a turn that has failed, or else the zero value.
func TurnFailure(v *view.View, turnID string) (failure event.ErrorInfo) {
	if turn, _ := v.Turn(turnID); turn.Outcome == event.Failed {
		failure, _ = v.Failure(turnID)
	}
	return failure
}

// TurnFailures returns the error of every turn that has failed.
func TurnFailures(v *view.View) map[string]event.ErrorInfo {
	failures := map[string]event.ErrorInfo{}
	for _, turnID := range v.FailuresChanged(new(view.View)) {
		failures[turnID] = TurnFailure(v, turnID)
	}
	return failures
}
