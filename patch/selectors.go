package patch

import (
	"maps"

	"github.com/evestore/evestore/internal/ops"
	"github.com/evestore/evestore/internal/selectors"
	"github.com/evestore/evestore/view"
)

// updatePresent looks at what is open in the two views, and writes only what differs.
func updatePresent(w *ops.Writer, old, now *view.View) {
	was := selectors.Of(old)
	is := selectors.Of(now)
	changed := map[string]bool{}
	for _, id := range now.InteractionsChanged(old) {
		changed[id] = true
	}
	updateInteractions := func(list string, was, is []view.Interaction) {
		ops.List(w, list, was, is,
			func(ask *view.Interaction) string { return ask.InteractionID },
			func(was, is *view.Interaction) bool { return !changed[is.InteractionID] && was.TaskID == is.TaskID })
	}

	updateInteractions("openInteractions", was.OpenInteractions, is.OpenInteractions)
	if was.Activity.Kind == is.Activity.Kind {
		w.In(func() {
			ops.Values(w, "names", was.Activity.Names, is.Activity.Names)
			updateInteractions("interactions", was.Activity.Interactions, is.Activity.Interactions)
			ops.Values(w, "tasks", was.Activity.Tasks, is.Activity.Tasks)
		}, "activity")
	} else {
		ops.Set(w, is.Activity, "activity")
	}
	if was.Usage.Total != is.Usage.Total || !maps.Equal(was.Usage.ByKind, is.Usage.ByKind) {
		ops.Set(w, is.Usage, "usage")
	}
	ops.Optional(w, "activeTurn", was.ActiveTurn, is.ActiveTurn)
	ops.Optional(w, "failure", was.Failure, is.Failure)
}
