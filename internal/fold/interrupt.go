package fold

import (
	"cmp"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/persist"
)

// Interruption returns the facts that settle all that is open as interrupted.
func (t *Tables) Interruption() []event.Data {
	if t.Ended() {
		return nil
	}
	facts := t.interruptedTexts()
	for _, response := range t.Responses.In(t.OpenResponses) {
		facts = append(facts, event.ResponseSettled{ResponseID: response.ID, Outcome: event.Abandoned})
	}
	for _, ask := range t.Interactions.In(t.OpenInteractions) {
		facts = append(facts, event.InteractionSettled{InteractionID: ask.ID, Outcome: event.Interrupted})
	}
	for _, call := range t.Calls.In(t.OpenCalls) {
		facts = append(facts, event.CallSettled{CallID: call.ID, Outcome: event.Interrupted})
	}
	for _, task := range t.Tasks.In(t.WorkingTasks) {
		facts = append(facts, event.TaskEnded{TaskID: task.ID, Outcome: event.Interrupted})
	}
	for _, run := range t.Runs.In(t.OpenRuns) {
		facts = append(facts, event.ModelSettled{RunID: run.ID, Outcome: event.Interrupted})
	}
	for _, change := range t.Changes.In(t.OpenChanges) {
		facts = append(facts, event.ContextSettled{ChangeID: change.ID, Kind: change.Kind, Outcome: event.Interrupted})
	}
	if turn := t.ActiveTurn(); turn != nil {
		facts = append(facts, event.TurnSettled{TurnID: turn.ID, Outcome: event.Interrupted})
	}
	for _, open := range []persist.Set{t.Consumed, t.Queued} {
		for _, d := range t.Deliveries.In(open) {
			facts = append(facts, event.DeliverySettled{DeliveryID: d.ID, Outcome: event.Interrupted, TurnID: d.TurnID})
		}
	}
	return facts
}

func (t *Tables) interruptedTexts() (facts []event.Data) {
	var open []*Preview
	for _, p := range t.Previews.All() {
		if !p.IsCall && event.ContentKind(p.Kind) != event.ContentResult {
			open = append(open, p)
		}
	}
	slices.SortFunc(open, func(a, b *Preview) int { return cmp.Compare(a.Line, b.Line) })
	for _, p := range open {
		text, _ := jsonout.Marshal(p.Text) // strings always marshal
		facts = append(facts, event.ContentCompleted{
			PartID:      p.ID,
			RunID:       p.RunID,
			Kind:        event.ContentKind(p.Kind),
			Phase:       event.PhaseNarration,
			Value:       event.JSON(text),
			Interrupted: true,
		})
	}
	return facts
}

// Interrupt folds the [Tables.Interruption], as if it had come with the last line.
func (f *Folder) Interrupt() {
	f.writeBacklog()
	var events []event.Event
	for _, fact := range f.Interruption() {
		events = append(events, event.Event{Data: fact, Meta: event.Meta{Position: event.Position{Line: f.Position}, At: f.at}})
	}
	position := f.Position
	f.Apply(events)
	f.Position = position
}
