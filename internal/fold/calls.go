package fold

import (
	"cmp"

	"github.com/evestore/evestore/event"
)

func (f *Folder) requestCall(data event.CallRequested) {
	if data.Owner.Kind == "" {
		return
	}
	p, parent := f.Calls.Find(data.Owner.IDOf(event.RefCall))
	turnID := f.turnOf(data.Owner)
	i, call := f.Calls.Add(f.edit, data.CallID)
	if call == nil {
		return
	}
	*call = Call{
		ID: data.CallID, Life: f.begin(), RunID: data.Owner.IDOf(event.RefRun), Input: data.Input, Owned: turnID != "",
		Name: data.Capability.Name, Label: data.Capability.Label, Kind: data.Capability.Kind, Hidden: data.Capability.Hidden,
	}
	if data.Owner.Kind == event.RefCall || data.InputRef != (event.ValueRef{}) || !data.InputError.IsZero() {
		rare := f.editRare(i)
		rare.ParentID, rare.InputRef, rare.Error = data.Owner.IDOf(event.RefCall), data.InputRef, data.InputError
	}
	if parent != nil {
		call.RunID = parent.RunID
		f.Calls.Edit(f.edit, p).hasSubcalls = true
		f.moveToTask(i, parent.Rare().TaskID)
	}
	call.TurnID, call.Step = turnID, noStep
	if run := f.Runs.Get(call.RunID); run != nil {
		call.Step = run.Step
	}
	if latest := f.LatestTurn(); !call.Owned && latest != nil {
		call.TurnID = latest.ID
	}
	f.OpenCalls.Add(f.edit, i)
	f.dropPreview(f.Preview(call.ID, true))
}

func (f *Folder) editRare(i int) *RareCall {
	call := f.Calls.Edit(f.edit, i)
	if call.rare == nil {
		f.rareCalls++
	}
	if call.Rare().edit != f.edit {
		call.rare = new(*call.Rare())
		call.rare.edit = f.edit
	}
	return call.rare
}

func (f *Folder) startCall(data event.CallStarted) {
	i, call := f.Calls.Find(data.CallID)
	if call == nil || call.Started || call.Outcome != "" {
		return
	}
	f.Calls.Edit(f.edit, i).Started = true
	if data.ClearedBy.Kind != "" {
		f.editRare(i).ClearedBy = data.ClearedBy
	}
	f.serve(i, data.TaskID)
}

func (f *Folder) progressCall(data event.CallProgress) {
	if i, call := f.Calls.Find(data.CallID); call != nil && call.Outcome == "" {
		f.Calls.Edit(f.edit, i).Output = data.Output
		rare := f.editRare(i)
		rare.HasProgress, rare.ProgressLabel = true, data.Label
	}
}

func (f *Folder) settleCall(data event.CallSettled) {
	i, call := settle(f, &f.Calls, data.CallID, data.Outcome)
	if call == nil {
		return
	}
	call.Output, call.Label = data.Output, cmp.Or(data.Label, call.Label)
	f.OpenCalls.Delete(f.edit, i)
	if call.rare == nil && data.OutputRef == (event.ValueRef{}) && data.OutputOf.ID == "" && data.Error.IsZero() && data.Reason == "" {
		return
	}
	rare := f.editRare(i)
	rare.OutputRef, rare.OutputOf, rare.Reason = data.OutputRef, data.OutputOf.ID, data.Reason
	rare.Error, rare.HasProgress, rare.ProgressLabel = cmp.Or(data.Error, rare.Error), false, ""
	f.leaveTask(i, rare.TaskID)
	f.hintAtAll(rare.Children)
}

// OutputSource returns the call that holds call's output: itself, unless one
// reply answered several calls. It returns nil if the chain leads nowhere.
func (f *Facts) OutputSource(call *Call) *Call {
	// Brent's way to find a loop without remembering the path.
	var mark *Call
	for step := 1; call != nil && call != mark; step++ {
		if call.Outcome != event.Completed || call.Rare().OutputOf == "" {
			return call
		}
		if step&(step-1) == 0 {
			mark = call
		}
		call = f.Calls.Get(call.Rare().OutputOf)
	}
	return nil
}
