package view

import (
	"iter"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// A View is the state of one session after some whole lines. The zero value is
// a session without lines.
type View struct{ state }

type state = fold.Sealed

func (v *View) tables() *fold.Tables { return fold.TablesOf(&v.state) }

// Of returns the view after the events.
func Of(events ...event.Event) *View { return new(View).Fold(events...) }

// Fold returns the view after more events. It drops positions that v covers, and
// holds an incomplete line back until a later call brings its last event.
func (v *View) Fold(events ...event.Event) *View {
	tables := v.tables()
	held := fold.RestOf(v)
	covered := func(e event.Event) bool { return e.Meta.Position.Line < tables.Position }
	if len(held) > 0 || slices.ContainsFunc(events, covered) {
		events = slices.DeleteFunc(slices.Concat(held, events), covered)
	}
	lines, rest := fold.Group(events)
	f := fold.From(*tables)
	for _, line := range lines {
		f.Apply(line)
		f.Position = max(f.Position, line[len(line)-1].Meta.Next)
	}
	folded := new(View)
	fold.Seal(folded, f.Publish(), slices.Clone(rest))
	return folded
}

// Position returns the number of the next line. It does not count events.
func (v *View) Position() int { return v.tables().Position }

// SameFacts reports whether only deltas have come since an older view of the session.
func (v *View) SameFacts(old *View) bool { return v.tables().Facts == old.tables().Facts }

// Status is the stage of a lifecycle. Each type lists the stages that it has.
type Status string

// The stages.
const (
	StatusNew       Status = "new"
	StatusOpen      Status = "open"
	StatusAdmitted  Status = "admitted"
	StatusConsumed  Status = "consumed"
	StatusRequested Status = "requested"
	StatusRunning   Status = "running"
	StatusSettled   Status = "settled"
	StatusEnded     Status = "ended"
)

// stage returns the status of a row: closed once it has an outcome.
func stage(life fold.Life, open, closed Status) Status {
	if life.Outcome == "" {
		return open
	}
	return closed
}

// Timing is when something began and, once it has, when it ended.
type Timing struct {
	StartedAt event.Timestamp `json:"startedAt,omitzero"`
	EndedAt   event.Timestamp `json:"endedAt,omitzero"`
}

func timing(life fold.Life) Timing { return Timing{life.StartedAt, life.EndedAt} }

// collect shows the rows that keep accepts, or all if it is nil. The result is
// never nil, so that its JSON is an array.
func collect[R, T any](rows iter.Seq2[int, *R], keep func(*R) bool, show func(*R) T) []T {
	var kept []*R
	for _, row := range rows {
		if keep == nil || keep(row) {
			kept = append(kept, row)
		}
	}
	return showAll(kept, show)
}

func showAll[R, T any](rows []*R, show func(*R) T) []T {
	shown := make([]T, len(rows))
	for i, row := range rows {
		shown[i] = show(row)
	}
	return shown
}

func lookup[R, T any](row *R, show func(*R) T) (shown T, ok bool) {
	if row == nil {
		return shown, false
	}
	return show(row), true
}

// matches reports whether a filter's field, if it is set, has the value.
func matches[T ~string](wanted, value T) bool { return wanted == "" || wanted == value }

func some[R any](rows iter.Seq2[int, *R], test func(*R) bool) bool {
	for _, row := range rows {
		if test(row) {
			return true
		}
	}
	return false
}
