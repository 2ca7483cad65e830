package main

import (
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func TestTwoRequestsThroughOneCallCanBothBeAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := launch(t, t.TempDir())
		must(t, app.Send("delegate fanout 2 approval"))
		snap := app.waitFor("two requests", func(snap *store.Snapshot) bool {
			return len(snap.View().OpenInteractions(view.InteractionFilter{})) == 2
		})
		shown, covered := requestIn(snap.Messages().Last().Parts().At(0)), app.CoveredRequests()
		if shown == nil || len(covered) != 1 {
			t.Fatalf("shown: %v, covered: %v", shown, covered)
		}
		for _, id := range []string{shown.InteractionID, covered[0].InteractionID} {
			must(t, app.Answer(event.Answer{InteractionID: id, OptionID: event.OptionApprove}))
		}
		if got := lastText(app.settle()); got != "Results: Results: Deployed to staging. | Deployed to staging." {
			t.Errorf("the reply is %q", got)
		}
		if left := app.CoveredRequests(); len(left) != 0 {
			t.Errorf("still covered: %v", left)
		}
	})
}
