package view

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
)

// InteractionsChanged returns the ids of the interactions that differ from those of
// another view, or that only one has. For two views of a session, its time follows the change.
func (v *View) InteractionsChanged(old *View) []string {
	return changedIDs(&old.tables().Interactions, &v.tables().Interactions, func(row *fold.Interaction) string { return row.ID })
}

// FailuresChanged is like [View.InteractionsChanged], for the turns that have failed in either view.
func (v *View) FailuresChanged(old *View) (turnIDs []string) {
	return changedIDs(&old.tables().Turns, &v.tables().Turns, func(row *fold.Turn) string {
		if row.Outcome != event.Failed {
			return ""
		}
		return row.ID
	})
}

// changedIDs leaves out the rows whose id is given as empty.
func changedIDs[R any](old, now *persist.Table[R], idOf func(*R) string) (ids []string) {
	seen := map[string]bool{"": true}
	for _, i := range now.Changed(old) {
		for _, table := range [...]*persist.Table[R]{old, now} {
			if i >= table.Len() {
				continue
			}
			if id := idOf(table.At(i)); !seen[id] {
				seen[id] = true
				ids = append(ids, id)
			}
		}
	}
	return ids
}
