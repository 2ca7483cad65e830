package evetest

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

func (s *Session) tables() fold.Tables {
	f := fold.From(fold.Empty())
	for position, text := range s.Lines() {
		events := decode(text).Events
		for i := range events {
			events[i].Meta.Position.Line = position
		}
		f.Apply(events)
	}
	return f.Publish()
}

// Interrupt settles, as cancelled, all that the session's lines leave open. Use it
// before sending to a session that was recorded in mid-turn, since no script is
// there to finish that turn.
func (s *Session) Interrupt() {
	t := s.tables()
	var facts []event.Data
	for _, p := range t.Previews.All() {
		if !p.IsCall {
			facts = append(facts, event.ContentCompleted{
				PartID: p.ID, RunID: p.RunID, Kind: event.ContentKind(p.Kind), Phase: event.PhaseNarration, Value: quote(p.Text), Interrupted: true,
			})
		}
	}
	for _, ask := range t.Interactions.In(t.OpenInteractions) {
		facts = append(facts, event.InteractionSettled{InteractionID: ask.ID, Outcome: event.Interrupted})
	}
	for _, call := range t.Calls.In(t.OpenCalls) {
		facts = append(facts, event.CallSettled{CallID: call.ID, Outcome: event.Interrupted})
	}
	for _, task := range t.Tasks.In(t.WorkingTasks) {
		facts = append(facts, event.TaskEnded{TaskID: task.ID, Outcome: event.Cancelled})
	}
	for _, run := range t.Runs.In(t.OpenRuns) {
		facts = append(facts, event.ModelSettled{RunID: run.ID, Outcome: event.Interrupted})
	}
	for _, change := range t.Changes.In(t.OpenChanges) {
		facts = append(facts, event.ContextSettled{ChangeID: change.ID, Kind: change.Kind, Outcome: event.Interrupted})
	}
	if turn := t.ActiveTurn(); turn != nil {
		facts = append(facts, event.TurnSettled{TurnID: turn.ID, Outcome: event.Cancelled})
	}
	for _, d := range t.Deliveries.All() {
		if d.Outcome == "" {
			facts = append(facts, event.DeliverySettled{DeliveryID: d.ID, Outcome: event.Handled, TurnID: d.TurnID})
		}
	}
	if len(facts) > 0 && !t.Ended() {
		s.Commit(facts...)
	}
}
