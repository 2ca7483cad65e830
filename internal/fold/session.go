package fold

import (
	"cmp"
	"slices"

	"github.com/evestore/evestore/event"
)

func (f *Folder) endSession(data event.SessionEnded) {
	if data.Outcome == "" {
		return
	}
	f.Session.Outcome, f.Session.EndedAt, f.Session.Error = data.Outcome, f.at, data.Error
	if cause := f.Deliveries.Get(data.Cause.IDOf(event.RefDelivery)); cause != nil && Value(cause.Source).Control == "reset" {
		f.TranscriptFrom = f.seq
	}
	for i := range f.Children.Len() {
		f.hintAt(i)
	}
}

func (f *Folder) admitDelivery(data event.DeliveryAdmitted) {
	i, delivery := f.Deliveries.Add(f.edit, data.DeliveryID)
	if delivery == nil {
		return
	}
	*delivery = Delivery{ID: data.DeliveryID, Life: f.begin(), Line: f.line, Principal: data.Principal, lastResponse: -1}
	if i > 0 && Value(f.Deliveries.At(i-1).Source) == data.Source {
		delivery.Source = f.Deliveries.At(i - 1).Source // nearly always the same
	} else {
		delivery.Source = unlessZero(data.Source)
	}
	f.Queued.Add(f.edit, i)
}

func (f *Folder) consumeDelivery(data event.DeliveryConsumed) {
	i, delivery := f.Deliveries.Find(data.DeliveryID)
	if delivery == nil || delivery.Outcome != "" || delivery.Intake != nil {
		return
	}
	history := slices.Clone(data.History)
	for i := range history {
		history[i].Parts = slices.Clone(history[i].Parts)
	}
	delivery = f.Deliveries.Edit(f.edit, i)
	delivery.TurnID = data.TurnID
	delivery.Intake = &Intake{
		TurnID: data.TurnID, At: f.at, Line: f.line, Seq: f.seq, Order: int32(f.order),
		Parts: slices.Clone(data.Parts), History: history,
	}
	f.Queued.Delete(f.edit, i)
	f.Consumed.Add(f.edit, i)
	f.joinTurn(i, delivery)
}

func (f *Folder) settleDelivery(data event.DeliverySettled) {
	if i, delivery := settle(f, &f.Deliveries, data.DeliveryID, data.Outcome); delivery != nil {
		delivery.TurnID, delivery.Reason = cmp.Or(data.TurnID, delivery.TurnID), data.Reason
		f.Queued.Delete(f.edit, i)
		f.Consumed.Delete(f.edit, i)
		f.joinTurn(i, delivery)
	}
}

func (f *Folder) joinTurn(i int, delivery *Delivery) {
	if t, turn := f.Turns.Find(delivery.TurnID); turn != nil {
		f.Turns.Edit(f.edit, t).Deliveries.Add(f.edit, i)
		f.stepped(turn.ID, delivery.lastResponse)
	}
}

func (f *Folder) settleChange(data event.ContextSettled) {
	i, change := settle(f, &f.Changes, data.ChangeID, data.Outcome)
	if change == nil {
		return
	}
	change.Error = unlessZero(data.Error)
	f.OpenChanges.Delete(f.edit, i)
	if data.Outcome == event.Completed && data.Selects.Valid {
		f.Tip = data.Selects.Value.IDOf(event.RefTurn)
		if data.Selects.Value.Kind == "" {
			f.TranscriptFrom = f.seq
		}
	}
}

func (f *Folder) recordUsage(data event.UsageRecorded) {
	f.Usage = f.Usage.Add(data.Usage)
	total := ensure(f, &f.UsageByKind, data.Kind)
	total.Kind, total.Usage = data.Kind, total.Usage.Add(data.Usage)

	var owned *event.Optional[event.Usage]
	if i, run := f.Runs.Find(data.Owner.IDOf(event.RefRun)); run != nil {
		owned = &f.Runs.Edit(f.edit, i).Usage
	} else if i, call := f.Calls.Find(data.Owner.IDOf(event.RefCall)); call != nil {
		owned = &f.editRare(i).Usage
	} else {
		return
	}
	*owned = event.Some(owned.Value.Add(data.Usage))
}
