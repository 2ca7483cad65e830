package reducer

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
	"github.com/evestore/evestore/internal/title"
	"github.com/evestore/evestore/view"
)

// An update renders the rows that differ between two versions of the tables.
type update struct {
	*Reducer
	view     *view.View
	old, now *fold.Tables
}

func (u update) run() {
	factsChanged := u.old.Facts != u.now.Facts
	if factsChanged {
		u.layout.follow(u.edit, u.old, u.now)
		u.deliveries()
	}
	u.previews()
	if factsChanged || len(u.answers.changed) > 0 {
		u.entries()
	}
	u.recorder.keepOpenProgress(u.edit, u.now)
	u.pendingMessages(factsChanged)
	u.layout.flush(u.edit, u.now)
}

func (u update) deliveries() {
	var taken []*fold.Delivery
	for _, i := range u.now.Deliveries.Changed(&u.old.Deliveries) {
		if d := u.now.Deliveries.At(i); d.Intake != nil && (i >= u.old.Deliveries.Len() || u.old.Deliveries.At(i).Intake == nil) {
			taken = append(taken, d)
		}
	}
	slices.SortStableFunc(taken, func(a, b *fold.Delivery) int {
		return cmp.Or(cmp.Compare(a.Intake.Line, b.Intake.Line), cmp.Compare(a.Intake.TurnID, b.Intake.TurnID))
	})
	for len(taken) > 0 {
		first := taken[0].Intake
		g := &group{line: first.Line, order: first.Order, at: first.At}
		var own []*Message
		for ; len(taken) > 0 && taken[0].Intake.Line == first.Line && taken[0].Intake.TurnID == first.TurnID; taken = taken[1:] {
			d := taken[0]
			g.sent = append(g.sent, importedMessages(u.edit, d)...)
			if len(d.Intake.Parts) > 0 {
				own = append(own, userMessage(u.edit, d))
				g.deliveryID = d.ID
			}
		}
		if g.sent = append(g.sent, own...); len(g.sent) > 0 {
			u.layout.addGroup(u.edit, u.layout.turn(first.TurnID), g)
		}
	}
}

func (u update) previews() {
	for _, key := range persist.Changed(u.old.Previews, u.now.Previews) {
		old, _ := u.old.Previews.Get(key)
		now, _ := u.now.Previews.Get(key)
		if old != nil && (now == nil || now.Announcement != old.Announcement) {
			u.recorder.release(u.edit, previewed(old.ID, old.IsCall))
			u.layout.setPreview(u.edit, old, nil)
		}
		if now != nil {
			u.layout.setPreview(u.edit, now, previewPart(now))
		}
	}
}

func previewPart(p *fold.Preview) Part {
	switch {
	case !p.IsCall:
		return textPart(event.ContentKind(p.Kind), TextPart{p.ID, p.Text, TextStreaming, event.Some(int(p.Step))})
	case p.Kind == "":
		return nil
	}
	return ToolPart{
		CallID: p.ID, Kind: event.CallKind(p.Kind), Name: p.Name, Label: title.Of(p.Name),
		State: view.CallStreaming, StepIndex: int(p.Step), InputText: p.Text,
	}
}

func textPart(kind event.ContentKind, text TextPart) Part {
	switch kind {
	case event.ContentText:
		return text
	case event.ContentReasoning:
		return ReasoningPart(text)
	default:
		return nil
	}
}

// entries renders the parts, interactions and calls that changed, or that
// depend on something that did.
func (u update) entries() {
	parts, calls := u.now.Parts.Changed(&u.old.Parts), u.now.Calls.Changed(&u.old.Calls)
	for _, i := range u.now.Runs.Changed(&u.old.Runs) {
		if run := u.now.Runs.At(i); run.Outcome == event.Abandoned {
			parts = appendOwned(parts, u.old.Parts.From(int(run.FirstPart)), func(p *fold.Part) bool { return p.RunID == run.ID })
			calls = appendOwned(calls, u.old.Calls.From(int(run.FirstCall)), func(c *fold.Call) bool { return c.RunID == run.ID })
		}
	}
	for _, i := range parts {
		u.part(i)
	}

	asks, tasks := u.now.Interactions.Changed(&u.old.Interactions), map[string]bool{}
	for _, id := range u.answers.takeChanged() {
		if i, ask := u.now.Interactions.Find(id); ask != nil {
			asks = append(asks, i)
		}
	}
	for _, i := range asks {
		ask := u.now.Interactions.At(i)
		if !ask.OnCall {
			u.setEntry(&ask.Placement, func(old Part) Part {
				shown, _ := old.(InteractionPart)
				return InteractionPart{u.interaction(ask.ID, shown.interaction)}
			})
		}
		calls, tasks[u.now.OwnerOf(ask).IDOf(event.RefTask)] = append(calls, u.now.CallsAsked(ask)...), true
	}
	for id := range tasks {
		calls = append(calls, u.now.WorkOf(id).Calls.Keys()...)
	}
	if u.now.Ended() && !u.old.Ended() {
		calls = append(calls, u.now.OpenCalls.Keys()...)
	}
	slices.Sort(calls)
	for _, i := range u.withSharers(slices.Compact(calls)) {
		u.call(i)
	}
}

func appendOwned[R any](numbers []int, rows iter.Seq2[int, *R], owned func(*R) bool) []int {
	for i, row := range rows {
		if owned(row) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// withSharers adds the calls that show the output of any of the given ones.
func (u update) withSharers(calls []int) []int {
	for _, i := range calls {
		if source := u.now.Calls.At(i).Rare().OutputOf; source != "" && (i >= u.old.Calls.Len() || u.old.Calls.At(i).Outcome == "") {
			set(&u.sharers, source, append(u.sharers[source], i))
		}
	}
	added := map[string]bool{}
	for n := 0; len(u.sharers) > 0 && n < len(calls); n++ {
		if id := u.now.Calls.At(calls[n]).ID; len(u.sharers[id]) > 0 && !added[id] {
			calls, added[id] = append(calls, u.sharers[id]...), true
		}
	}
	return calls
}

func (u update) setEntry(at *fold.Placement, render func(old Part) Part) {
	t := u.layout.turn(at.TurnID)
	g := t.groupOf(at.Line)
	old, _ := g.parts.items.Get(int64(at.Order))
	if part := render(old); part != old {
		u.layout.setPart(u.edit, t, g, int64(at.Order), part)
	}
}

func (u update) part(i int) {
	row := u.now.Parts.At(i)
	if !row.Shown {
		return
	}
	if row.Kind == event.ContentResult {
		u.layout.addResult(row.TurnID, i)
	}
	u.setEntry(&row.Placement, func(Part) Part {
		text, ok := row.Value.Text()
		if !ok || u.now.Abandoned(row.RunID) {
			return nil
		}
		return textPart(row.Kind, TextPart{row.ID, text, TextDone, event.Some(int(row.Step))})
	})
}

func (u update) call(i int) {
	row := u.now.Calls.At(i)
	if row.Outcome != "" {
		u.recorder.release(u.edit, progressID{row.ID, callOutput})
	}
	u.setEntry(&row.Placement, func(old Part) Part {
		run := u.now.Runs.Get(row.RunID) // it owns no call that came before it
		if row.Outcome == event.Abandoned || run != nil && run.Outcome == event.Abandoned && i >= int(run.FirstCall) {
			return nil
		}
		call, _ := u.view.Call(row.ID)
		shown, _ := old.(ToolPart)
		part := ToolPart{
			CallID: row.ID, Kind: row.Kind, Name: row.Name, Label: call.Label, State: call.State, StepIndex: int(row.Step),
			Hidden: row.Hidden, ParentCallID: call.ParentCallID, Input: row.Input, Error: row.Rare().Error,
			interaction: u.interaction(row.Rare().Prompt, shown.interaction),
		}
		switch row.Outcome {
		case "":
			part.Output = row.Output
		case event.Completed:
			part.Output = call.Output
		default:
		}
		return part
	})
}

// interaction returns old if that still shows the interaction as it is.
func (u update) interaction(id string, old *view.Interaction) *view.Interaction {
	if id == "" {
		return nil
	}
	now, _ := u.view.Interaction(id)
	if answer, ok := u.answers.given[id]; ok && now.Status == view.StatusOpen {
		now.Answer = answer
	}
	if old != nil && reflect.DeepEqual(*old, now) {
		return old
	}
	return new(now)
}
