package view

import (
	"cmp"
	"iter"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
)

// Work places a turn, context change, run, call or task in its session's tree. None
// of its fields ever changes.
type Work struct {
	event.Ref
	// Owner is the earlier work that it is part of, or zero for the session.
	Owner event.Ref
	// Number counts the session's work of its kind, from 0.
	Number int
	// Order rises with the stream, across all kinds of work and handovers.
	Order int
}

// WorkSince returns, in order, the work that is new or may have changed since an older
// view of the session. That includes a run's previews, a task's state and any wait.
// It takes time in proportion to the change.
func (v *View) WorkSince(old *View) []Work {
	before := old.tables()
	now := v.tables()
	work := make([]Work, 0, max(countWork(now)-countWork(before), 0))
	add := func(kind event.RefKind, id string) {
		if found, ok := locate(now, event.Ref{Kind: kind, ID: id}); ok {
			work = append(work, found)
		}
	}
	for _, key := range persist.Changed(before.Previews, now.Previews) {
		for _, t := range [...]*fold.Tables{before, now} {
			if preview, ok := t.Previews.Get(key); ok {
				add(event.RefRun, preview.RunID)
			}
		}
	}
	if before.Facts != now.Facts {
		eachChanged(&before.Turns, &now.Turns, func(row *fold.Turn) { add(event.RefTurn, row.ID) })
		eachChanged(&before.Changes, &now.Changes, func(row *fold.Change) { add(event.RefChange, row.ID) })
		eachChanged(&before.Runs, &now.Runs, func(row *fold.Run) { add(event.RefRun, row.ID) })
		eachChanged(&before.Calls, &now.Calls, func(row *fold.Call) { add(event.RefCall, row.ID) })
		eachChanged(&before.Tasks, &now.Tasks, func(row *fold.Task) { add(event.RefTask, row.ID) })
		eachChanged(&before.Waits, &now.Waits, func(row *fold.Wait) { add(row.Of.Kind, row.Of.ID) })
		for _, i := range persist.Changed(before.WorkingTasks, now.WorkingTasks) {
			add(event.RefTask, now.Tasks.At(i).ID)
		}
	}
	slices.SortFunc(work, func(a, b Work) int { return cmp.Compare(a.Order, b.Order) })
	return slices.Compact(work)
}

func countWork(t *fold.Tables) int {
	return t.Turns.Len() + t.Changes.Len() + t.Runs.Len() + t.Calls.Len() + t.Tasks.Len()
}

func eachChanged[R any](before, now *persist.Table[R], visit func(*R)) {
	for _, i := range now.Changed(before) {
		if i < now.Len() {
			visit(now.At(i))
		}
	}
}

// locate takes as the owner the first candidate that came earlier, so that a stream
// which breaks the rules still makes a tree.
func locate(t *fold.Tables, ref event.Ref) (Work, bool) {
	work, candidates := findWork(t, ref)
	for _, candidate := range candidates {
		if precedes(t, candidate, work.Order) {
			work.Owner = candidate
			break
		}
	}
	return work, work.Order > 0
}

func precedes(t *fold.Tables, ref event.Ref, order int) bool {
	work, _ := findWork(t, ref)
	return 0 < work.Order && work.Order < order
}

// findWork leaves Order zero if there is no such row.
func findWork(t *fold.Tables, ref event.Ref) (work Work, owners [3]event.Ref) {
	at := func(number int, life fold.Life) Work { return Work{Ref: ref, Number: number, Order: life.Began} }
	turn := func(id string) event.Ref { return event.Ref{Kind: event.RefTurn, ID: id} }
	switch ref.Kind {
	case event.RefTurn:
		if i, row := t.Turns.Find(ref.ID); row != nil {
			work = at(i, row.Life)
		}
	case event.RefChange:
		if i, row := t.Changes.Find(ref.ID); row != nil {
			return at(i, row.Life), [3]event.Ref{turn(row.TurnID)}
		}
	case event.RefRun:
		if i, row := t.Runs.Find(ref.ID); row != nil {
			return at(i, row.Life), [3]event.Ref{{Kind: event.RefChange, ID: fold.Value(row.Rare).ChangeID}, turn(row.TurnID)}
		}
	case event.RefCall:
		if i, row := t.Calls.Find(ref.ID); row != nil {
			return at(i, row.Life), [3]event.Ref{callRef(row.Rare().ParentID), {Kind: event.RefRun, ID: row.RunID}, turn(row.OwnerTurn())}
		}
	case event.RefTask:
		if i, row := t.Tasks.Find(ref.ID); row != nil {
			return at(i, row.Life), [3]event.Ref{callRef(row.CallID)}
		}
	default:
	}
	return work, owners
}

func callRef(id string) event.Ref { return event.Ref{Kind: event.RefCall, ID: id} }

// RunPartsSince yields the parts that runs have completed since an older view of the
// session, in order.
func (v *View) RunPartsSince(old *View) iter.Seq[Part] {
	t := v.tables()
	return func(yield func(Part) bool) {
		for i, row := range t.Parts.From(old.tables().Parts.Len()) {
			run := t.Runs.Get(row.RunID)
			if run != nil && i >= int(run.FirstPart) && !yield(showPart(row)) {
				return
			}
		}
	}
}

// Exchange is what a turn was told, and what it answered.
type Exchange struct {
	// Deliveries are those that the turn consumed, in the order they were admitted.
	Deliveries []Delivery
	// Reply holds the reply parts of the last run that wrote any.
	Reply []Part
}

// Exchange returns what went into and came out of a turn. Unlike [View.Deliveries], it
// does not scan the history.
func (v *View) Exchange(turnID string) (exchange Exchange) {
	t := v.tables()
	turn := fold.Value(t.Turns.Get(turnID))
	exchange.Deliveries = slices.Grow(exchange.Deliveries, turn.Deliveries.Len())
	exchange.Reply = slices.Grow(exchange.Reply, turn.Draft.Len())
	for _, row := range t.Deliveries.In(turn.Deliveries) {
		if row.Intake != nil && row.Intake.TurnID == turnID {
			exchange.Deliveries = append(exchange.Deliveries, showDelivery(row))
		}
	}
	for _, row := range t.Parts.In(turn.Draft) {
		exchange.Reply = append(exchange.Reply, showPart(row))
	}
	return exchange
}

// Trace returns the W3C trace coordinates of a turn or, if turnID is empty, of the
// session. They are zero unless the agent is instrumented.
func (v *View) Trace(turnID string) event.TraceContext {
	if turnID == "" {
		return v.tables().Session.Trace
	}
	return fold.Value(fold.Value(v.tables().Turns.Get(turnID)).Trace)
}

// ContextChange is a compaction or a clear.
type ContextChange struct {
	ChangeID string
	// Kind is "compaction" or "clear".
	Kind    string
	Outcome event.Outcome
	Error   event.ErrorInfo
	Timing
}

// ContextChange returns one context change.
func (v *View) ContextChange(id string) (ContextChange, bool) {
	return lookup(v.tables().Changes.Get(id), func(row *fold.Change) ContextChange {
		return ContextChange{ChangeID: row.ID, Kind: row.Kind, Outcome: row.Outcome, Error: fold.Value(row.Error), Timing: timing(row.Life)}
	})
}
