package fold

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
)

func (f *Folder) requestRun(data event.ModelRequested) {
	if data.Owner.Kind == "" {
		return
	}
	i, run := f.Runs.Add(f.edit, data.RunID)
	if run == nil {
		return
	}
	*run = Run{
		ID: data.RunID, Life: f.begin(), TurnID: f.turnOf(data.Owner), Step: noStep,
		FirstPart: int32(f.Parts.Len()), FirstCall: int32(f.Calls.Len()),
	}
	if data.Owner.Kind == event.RefChange {
		run.Rare = &RareRun{ChangeID: data.Owner.ID}
	}
	if t, turn := f.Turns.Find(data.Owner.IDOf(event.RefTurn)); turn != nil {
		run.Step = int32(turn.Runs)
		f.Turns.Edit(f.edit, t).Runs++
	}
	f.stepped(run.TurnID, f.line)
	f.OpenRuns.Add(f.edit, i)
}

func (f *Folder) retryRun(data event.ModelRetried) {
	if i, run := f.Runs.Find(data.RunID); run != nil && run.Outcome == "" {
		rare := Value(run.Rare)
		rare.Retries.Set(f.edit, rare.Retries.Len(), data.Error)
		f.Runs.Edit(f.edit, i).Rare = &rare
	}
}

func (f *Folder) settleRun(data event.ModelSettled) {
	i, run := settle(f, &f.Runs, data.RunID, data.Outcome)
	if run == nil {
		return
	}
	run.FinishReason, run.Error = data.FinishReason, unlessZero(data.Error)
	f.OpenRuns.Delete(f.edit, i)
	f.dropPreviewsOf(run.ID)
}

func (f *Folder) completePart(data event.ContentCompleted, scope event.Scope) {
	i, part := f.Parts.Add(f.edit, data.PartID)
	if part == nil {
		return
	}
	*part = Part{
		ID: data.PartID, At: f.at, Seq: int32(f.seq), RunID: data.RunID, Kind: data.Kind, Phase: data.Phase,
		Value: data.Value, Interrupted: data.Interrupted,
		Rare: unlessZero(RarePart{data.ValueRef, data.MediaType, data.FallbackText}),
	}
	if data.RunID == "" {
		part.TurnID, part.Step, part.Shown = scope.TurnID, noStep, scope.TurnID != ""
	} else if run := f.Runs.Get(data.RunID); run != nil {
		part.TurnID, part.Step, part.Shown = run.TurnID, run.Step, run.Step != noStep
	}
	f.dropPreview(f.Preview(data.PartID, false))

	t, turn := f.Turns.Find(part.TurnID)
	if data.Phase != event.PhaseReply || !part.Shown || turn == nil || turn.Outcome != "" {
		return
	}
	turn = f.Turns.Edit(f.edit, t)
	if last, _, ok := turn.Draft.Last(); ok && f.Parts.At(last).RunID != part.RunID {
		turn.Draft = persist.Set{}
	}
	turn.Draft.Add(f.edit, i)
}

// turnOf returns the turn in which the referenced row does its work.
func (f *Facts) turnOf(ref event.Ref) string {
	switch ref.Kind {
	case event.RefTurn:
		return ref.ID
	case event.RefRun:
		if run := f.Runs.Get(ref.ID); run != nil {
			return run.TurnID
		}
	case event.RefChange:
		if change := f.Changes.Get(ref.ID); change != nil {
			return change.TurnID
		}
	case event.RefCall:
		if call := f.Calls.Get(ref.ID); call != nil {
			return call.OwnerTurn()
		}
	default:
	}
	return ""
}
