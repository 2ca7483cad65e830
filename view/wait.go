package view

import (
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// Wait is how long something has had a request to a person open. Requests that
// overlap count once.
type Wait struct {
	// Past leaves out the present wait.
	Past time.Duration
	// Open reports a present wait, and Since is when it began.
	Open  bool
	Since event.Timestamp
}

// Wait returns the wait of a call, a turn or, for the zero Ref, the session. The end
// of the session ends every wait.
func (v *View) Wait(of event.Ref) Wait {
	t := v.tables()
	row := t.WaitOf(of)
	if t.Ended() {
		return Wait{Past: row.Total + fold.Between(row.Since, t.Session.EndedAt)}
	}
	return Wait{Past: row.Total, Open: row.Open > 0, Since: row.Since}
}

// A Held is an interaction with the work that waits for it.
type Held struct {
	Interaction
	Timing
	// Holder is a call or a turn, or zero for the session. It never changes.
	Holder event.Ref
	// Number counts the session's interactions from 0.
	Number int
	// Unanswered means that it is open, and that no answer has been admitted.
	Unanswered bool
}

// HeldSince returns the interactions that are new or have changed since an older view
// of the session, in order. It takes time in proportion to the change.
func (v *View) HeldSince(old *View) (held []Held) {
	t := v.tables()
	eachChanged(&old.tables().Interactions, &t.Interactions, func(row *fold.Interaction) {
		number, _ := t.Interactions.Find(row.ID)
		held = append(held, Held{
			Interaction: v.showInteraction(row), Timing: timing(row.Life), Holder: row.Holder, Number: number, Unanswered: unanswered(row),
		})
	})
	return held
}
