package reducer_test

import (
	"slices"
	"testing"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
)

func checkChanges(t *testing.T, old, now *reducer.Conversation) {
	t.Helper()
	fixture.SameJSON(t, "rebuilt from changes", fixture.MirrorOf(old).Apply(now.ChangesSince(old)), fixture.MirrorOf(now))
}

func TestOneDeltaIsOneAppend(t *testing.T) {
	lines := fixture.Decode(fixture.Turns(100).Begin().Stream(3).Lines)
	var r reducer.Reducer
	for _, line := range lines[:len(lines)-1] {
		r.Apply(line)
	}
	old := r.Conversation()
	r.Apply(lines[len(lines)-1])
	changes := r.Conversation().ChangesSince(old).Messages
	if len(changes) != 1 || changes[0].Index != 201 || len(changes[0].Parts) != 1 || changes[0].Parts[0].Appended != fixture.Word {
		t.Errorf("changes = %+v", changes)
	}
}

func TestConfirmingAMessageIsAChange(t *testing.T) {
	rec := fixture.Load("plain")
	var r reducer.Reducer
	r.SetPending(reducer.Pending{Messages: []reducer.PendingMessage{{
		ID: "mine", Parts: []event.UserPart{{Kind: event.ContentText, Text: "hello"}}, Status: reducer.Submitted,
		DeliveryID: fixture.Fold(rec.Root[:1]).View().Queue()[0].DeliveryID,
	}}})
	old := r.Conversation()
	for _, line := range fixture.Decode(rec.Root) {
		r.Apply(line)
	}
	var kinds []reducer.ChangeKind
	for _, change := range r.Conversation().ChangesSince(old).Messages {
		kinds = append(kinds, change.Kind)
	}
	if !slices.Equal(kinds, []reducer.ChangeKind{reducer.Changed, reducer.Added}) {
		t.Errorf("kinds = %v", kinds)
	}
}
