package fold

import (
	"cmp"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
)

// A Folder applies lines to its own copy of some tables.
type Folder struct {
	Tables
	edit    persist.Edit
	line    int
	at      event.Timestamp
	backlog backlog
}

// From returns a Folder that continues from tables and leaves them as they are.
func From(tables Tables) Folder { return Folder{Tables: tables, edit: persist.NewEdit()} }

// Publish returns the tables as they stand. Later lines do not change them.
func (f *Folder) Publish() Tables {
	f.writeBacklog()
	if f.backlog.of == nil {
		f.backlog.texts = nil
	}
	f.edit = persist.NewEdit()
	return f.Tables
}

// Apply folds the events of one whole line, unless the tables cover it already.
// Facts that break the lifecycle rules are ignored.
func (f *Folder) Apply(events []event.Event) {
	if len(events) == 0 || events[0].Meta.Position.Line < f.Position {
		return
	}
	f.line, f.at = events[0].Meta.Position.Line, events[0].Meta.At
	f.Position = f.line + 1
	if f.Ended() || len(events) == 1 && f.preview(&events[0]) {
		return
	}
	if f.Facts.edit != f.edit {
		f.Facts = new(*f.Facts)
		f.Facts.edit = f.edit
	}
	parts, calls, interactions := f.Parts.Len(), f.Calls.Len(), f.Interactions.Len()
	for i := 0; i < len(events) && !f.Ended(); i++ {
		f.seq++
		f.fact(&events[i])
	}
	for i := parts; i < f.Parts.Len(); i++ {
		if part := f.Parts.Edit(f.edit, i); part.Shown {
			f.place(&part.Placement)
		}
	}
	for i := calls; i < f.Calls.Len(); i++ {
		f.place(&f.Calls.Edit(f.edit, i).Placement)
	}
	for i := interactions; i < f.Interactions.Len(); i++ {
		ask := f.Interactions.Edit(f.edit, i)
		// A request from a task has no turn of its own. It stays in the one that is
		// newest now, so that live and replayed reads agree.
		ask.TurnID = cmp.Or(ask.TurnID, Value(f.LatestTurn()).ID, "turn_0")
		f.place(&ask.Placement)
	}
}

// noStep in a new row asks for the turn's step at the end of the line.
const noStep = -1

// place completes a placement once its whole line is known.
func (f *Folder) place(p *Placement) {
	p.Line, p.Order = f.line, int32(f.order)
	f.order++
	if p.Step == noStep {
		p.Step = int32(max(Value(f.Turns.Get(p.TurnID)).Runs-1, 0))
	}
}

func (f *Folder) fact(e *event.Event) {
	switch data := e.Data.(type) {
	case event.SessionStarted:
		if !f.Session.Started {
			f.Session = Session{Life: f.begin(), Started: true, Runtime: data.Runtime, Parent: data.Parent, Trace: data.Trace}
		}
	case event.SessionEnded:
		f.endSession(data)
	case event.DeliveryAdmitted:
		f.admitDelivery(data)
	case event.DeliveryConsumed:
		f.consumeDelivery(data)
	case event.DeliverySettled:
		f.settleDelivery(data)
	case event.TurnStarted:
		if _, turn := f.Turns.Add(f.edit, data.TurnID); turn != nil {
			*turn = Turn{ID: data.TurnID, Life: f.begin(), Follows: data.Follows, Trace: unlessZero(data.Trace), LastStep: -1}
			f.Tip = data.TurnID
		}
	case event.TurnSettled:
		if _, turn := settle(f, &f.Turns, data.TurnID, data.Outcome); turn != nil {
			turn.Error, turn.Reply = unlessZero(data.Error), slices.Clone(data.Reply)
		}
	case event.ModelRequested:
		f.requestRun(data)
	case event.ModelStarted:
		if i, run := f.Runs.Find(data.RunID); run != nil && run.Outcome == "" {
			run = f.Runs.Edit(f.edit, i)
			run.Started, run.ModelID = true, data.ModelID
		}
	case event.ModelRetried:
		f.retryRun(data)
	case event.ModelSettled:
		f.settleRun(data)
	case event.ContentCompleted:
		f.completePart(data, e.Scope)
	case event.CallRequested:
		f.requestCall(data)
	case event.CallStarted:
		f.startCall(data)
	case event.CallProgress:
		f.progressCall(data)
	case event.CallSettled:
		f.settleCall(data)
	case event.TaskStarted:
		f.startTask(data)
	case event.TaskEnded:
		f.endTask(data)
	case event.InteractionOpened:
		f.openInteraction(data)
	case event.InteractionSettled:
		f.settleInteraction(data)
	case event.ResponseSubmitted:
		f.submitResponse(data)
	case event.ResponseAdmitted:
		f.admitResponse(data)
	case event.ResponseSettled:
		f.settleResponse(data)
	case event.ChildOpened:
		f.openChild(data)
	case event.ChildSent:
		f.sendToChild(data)
	case event.ContextStarted:
		if i, change := f.Changes.Add(f.edit, data.ChangeID); change != nil {
			*change = Change{ID: data.ChangeID, Life: f.begin(), Kind: data.Kind, TurnID: data.TurnID}
			f.OpenChanges.Add(f.edit, i)
		}
	case event.ContextSettled:
		f.settleChange(data)
	case event.UsageRecorded:
		f.recordUsage(data)
	}
}

func (f *Folder) begin() Life { return Life{StartedAt: f.at, Began: f.seq} }

func (l *Life) life() *Life { return l }

// settle ends the open row with the id and returns it for editing, or nil.
func settle[R any, P interface {
	*R
	life() *Life
}](f *Folder, table *persist.Table[R], id string, outcome event.Outcome) (int, *R) {
	i, row := table.Find(id)
	if row == nil || outcome == "" || P(row).life().Outcome != "" {
		return -1, nil
	}
	row = table.Edit(f.edit, i)
	life := P(row).life()
	life.Outcome, life.EndedAt = outcome, f.at
	return i, row
}

// stepped notes that a turn made a step on the given line.
func (f *Folder) stepped(turnID string, line int) {
	if i, turn := f.Turns.Find(turnID); turn != nil && line > turn.LastStep {
		f.Turns.Edit(f.edit, i).LastStep = line
	}
}

// ensure returns the row with the id for editing, adding it if need be. For an
// empty id the row is a throwaway.
func ensure[R any](f *Folder, table *persist.Table[R], id string) *R {
	if i, row := table.Find(id); row != nil {
		return table.Edit(f.edit, i)
	}
	if _, row := table.Add(f.edit, id); row != nil {
		return row
	}
	return new(R)
}
