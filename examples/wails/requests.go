package main

import (
	"slices"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// CoveredRequests returns the open requests that no message shows. A call's part
// holds only its latest, yet a child can relay several through one call and wait
// for them all.
func (a *App) CoveredRequests() []view.Interaction {
	snap := a.store.Snapshot()
	covered := snap.View().OpenInteractions(view.InteractionFilter{})
	for i := snap.Messages().Len() - 1; i >= 0 && len(covered) > 0; i-- {
		for _, part := range snap.Messages().At(i).Parts().All() {
			if shown := requestIn(part); shown != nil {
				covered = slices.DeleteFunc(covered, func(r view.Interaction) bool { return r.InteractionID == shown.InteractionID })
			}
		}
	}
	return covered
}

func requestIn(part reducer.Part) *view.Interaction {
	switch part := part.(type) {
	case reducer.ToolPart:
		return part.Interaction()
	case reducer.InteractionPart:
		return part.Interaction()
	}
	return nil
}
