package view_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/view"
)

func state(v *view.View) []any {
	return []any{
		v.Position(), v.Session(), v.Idle(), v.Activity(""), v.Conversation(), v.Deliveries(view.DeliveryFilter{}), v.Runs(view.RunFilter{}),
		v.Parts(view.PartFilter{}), v.Calls(view.CallFilter{}), v.Tasks(view.TaskFilter{}), v.Interactions(), v.Children(), v.Usage(),
		v.ContentPreviews(view.PreviewFilter{}),
	}
}

func TestAnyBatchingAndReplayGiveTheSameView(t *testing.T) {
	for seed := range uint64(60) {
		r, lines := rand.New(rand.NewPCG(seed, 0)), fixture.Random(seed, 80)
		events, v := fixture.Events(lines), new(view.View)
		for done := 0; done < len(events); {
			from, to := max(done-r.IntN(9), 0), min(done+r.IntN(6), len(events))
			v, done = v.Fold(events[from:to]...), to
		}
		fixture.SameJSON(t, fmt.Sprint("seed ", seed), state(v), state(fixture.Fold(lines).View()))
	}
}

func TestIncompleteLineIsHeldBack(t *testing.T) {
	events := fixture.Events(fixture.Load("plain").Root)
	half := view.Of(events[0])
	if whole := half.Fold(events[1]); half.Position() != 0 || half.Session().Status != view.StatusNew || whole.Position() != 1 || len(whole.Queue()) != 1 {
		t.Errorf("half: %+v; whole: %+v", half.Session(), whole.Session())
	}
}

func TestFoldingTwiceFromOneView(t *testing.T) {
	history := fixture.Turns(2).Begin().Stream(3).Lines
	base := view.Of(fixture.Events(history)...)
	before := fixture.JSON(state(base))
	preview := base.ContentPreviews(view.PreviewFilter{})[0]

	var folds sync.WaitGroup
	for i := range 8 {
		folds.Go(func() {
			mine, other := fmt.Sprint("turn ", i), fmt.Sprint("turn ", (i+1)%8)
			at := func(n int) event.Meta {
				return event.Meta{Position: event.Position{Line: len(history) + n}, EndOfLine: true}
			}
			v := base.Fold(
				event.Event{Data: event.ContentDelta{PartID: preview.PartID, Delta: mine}, Meta: at(0)},
				event.Event{Data: event.TurnStarted{TurnID: mine}, Meta: at(1)},
				event.Event{Data: event.TurnStarted{TurnID: "last"}, Meta: at(2)},
			)
			_, hasMine := v.Turn(mine)
			_, hasOther := v.Turn(other)
			if text := v.ContentPreviews(view.PreviewFilter{})[0].Text; text != preview.Text+mine || !hasMine || hasOther {
				t.Errorf("fold %d: text %q, own turn %v, another's %v", i, text, hasMine, hasOther)
			}
		})
	}
	folds.Wait()
	fixture.SameJSON(t, "the old view", state(base), before)
}

func TestViewSharesNothingThatCanChange(t *testing.T) {
	events := fixture.Events(fixture.Load("approval-open").Root)
	v := view.Of(events...)
	before := fixture.JSON(state(v))
	for _, e := range events {
		switch data := e.Data.(type) {
		case event.DeliveryConsumed:
			data.Parts[0].Text = "changed"
		case event.InteractionOpened:
			data.Request.Options[0].ID = "changed"
		}
	}
	v.Deliveries(view.DeliveryFilter{})[0].Parts[0].Text = "changed"
	v.Interactions()[0].Request.Options[0].ID = "changed"
	clear(v.Usage().ByKind)
	fixture.SameJSON(t, "the view", state(v), before)
}
