// Package fold turns events into persistent tables. Packages view and reducer
// read the tables; nothing else sees them.
//
// Ownership is resolved when a row is introduced, against earlier rows only, so
// no stream can make a cycle. Sets of open rows keep every question about the
// present independent of the history.
package fold

import (
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
)

// Tables is the state of one session. Copy it to take a snapshot.
type Tables struct {
	Position int
	Previews persist.Map[int64, *Preview]
	// previewsByRun has the keys of Previews, under their [runKey].
	previewsByRun persist.Map[int64, int64]
	*Facts
}

// Facts is the part of [Tables] that only commits change, so that publishing a
// delta need not copy it.
type Facts struct {
	edit persist.Edit

	Session      Session
	Deliveries   persist.Table[Delivery]
	Turns        persist.Table[Turn]
	Runs         persist.Table[Run]
	Parts        persist.Table[Part]
	Calls        persist.Table[Call]
	Tasks        persist.Table[Task]
	Interactions persist.Table[Interaction]
	Responses    persist.Table[Response]
	Children     persist.Table[Child]
	Changes      persist.Table[Change]
	// Work is keyed by task id, and may exist before its task.
	Work        persist.Table[Work]
	Waits       persist.Table[Wait]
	UsageByKind persist.Table[KindUsage]
	Usage       event.Usage

	Queued, Consumed                persist.Set // deliveries that have not settled
	OpenRuns, OpenCalls             persist.Set
	OpenInteractions, OpenResponses persist.Set
	OpenChanges, WorkingTasks       persist.Set

	// Tip is the turn at which the conversation ends; none after a clear.
	Tip string
	// TranscriptFrom is the Seq at which a clear or an end emptied the transcript.
	TranscriptFrom int

	seq   int // facts folded
	order int // entries placed; see Placement

	rareCalls int // calls that have a RareCall
}

// Empty returns the tables of a stream that has no lines.
func Empty() Tables { return noTables }

var noTables = Tables{Facts: new(Facts)}

// Folded returns the number of facts so far.
func (f *Facts) Folded() int { return f.seq }

// Ended reports whether the session has ended.
func (f *Facts) Ended() bool { return f.Session.Outcome != "" }

// ActiveTurn returns the newest turn if it is still open, or nil.
func (f *Facts) ActiveTurn() *Turn {
	if turn := f.LatestTurn(); turn != nil && turn.Outcome == "" && !f.Ended() {
		return turn
	}
	return nil
}

// LatestTurn returns the newest turn, or nil.
func (f *Facts) LatestTurn() *Turn {
	if f.Turns.Len() == 0 {
		return nil
	}
	return f.Turns.At(f.Turns.Len() - 1)
}

// Chain returns the turns of the conversation, oldest first. It walks back from
// the tip and leaves out the first turn that known accepts, and all before it.
func (f *Facts) Chain(known func(turn int) bool) []*Turn {
	var chain []*Turn
	var seen map[*Turn]bool // needed only once a turn follows a later one
	for previous, id := f.Turns.Len(), f.Tip; ; {
		i, turn := f.Turns.Find(id)
		if i >= previous && seen == nil {
			seen = make(map[*Turn]bool)
			for _, turn := range chain {
				seen[turn] = true
			}
		}
		if turn == nil || seen[turn] || known(i) {
			break
		}
		if seen != nil {
			seen[turn] = true
		}
		chain, previous, id = append(chain, turn), i, turn.Follows
	}
	slices.Reverse(chain)
	return chain
}

// Abandoned reports whether a retry replaced the run.
func (f *Facts) Abandoned(runID string) bool {
	run := f.Runs.Get(runID)
	return run != nil && run.Outcome == event.Abandoned
}

// Value returns what p points at, or the zero value. Rows hold rare fields
// behind pointers to stay small.
func Value[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return new(value)
}

// Sealed is how package view holds tables without showing them. It has no exported
// method, so a type that embeds it gains none.
type Sealed struct {
	tables Tables
	rest   []event.Event
}

// A Holder embeds a [Sealed].
type Holder interface{ seal() *Sealed }

func (s *Sealed) seal() *Sealed { return s }

// Seal gives a holder tables, with the events of a line that is not complete yet.
func Seal(h Holder, tables Tables, rest []event.Event) {
	*h.seal() = Sealed{tables: tables, rest: rest}
}

// TablesOf returns the tables that [Seal] gave.
func TablesOf(h Holder) *Tables {
	s := h.seal()
	if s.tables.Facts == nil {
		return &noTables
	}
	return &s.tables
}

// RestOf returns the events that [Seal] gave.
func RestOf(h Holder) []event.Event { return h.seal().rest }
