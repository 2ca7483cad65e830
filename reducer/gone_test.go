package reducer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/view"
)

func TestGoneLeavesNothingOpenAndCanBeUndone(t *testing.T) {
	for _, rec := range fixture.Recordings() {
		var r reducer.Reducer
		for i, line := range fixture.Decode(rec.Root) {
			r.Apply(line)
			before := r.Conversation()
			r.SetGone(true)
			gone := r.Conversation()
			what := fmt.Sprint(rec.Name, " at ", i, ": ")

			fixture.Equal(t, what+"idle", gone.View().Idle(), true)
			fixture.Equal(t, what+"requests", gone.View().OpenInteractions(view.InteractionFilter{}), nil)
			fixture.Equal(t, what+"streaming", strings.Contains(string(fixture.Must(gone.MarshalJSON())), `"streaming"`), false)
			fixture.Equal(t, what+"events", slices.Collect(gone.Events(0)), slices.Collect(before.Events(0)))
			for _, m := range before.Messages().All() {
				kept := strings.Contains(strings.Join(fixture.Texts(gone), "\n"), m.Text())
				fixture.Equal(t, what+"the text is kept", kept, true)
			}
			for _, span := range trace.Of(gone).Walk() {
				fixture.Equal(t, what+span.Name+" is open", span.Open(), false)
			}
			checkChanges(t, before, gone)
		}
		r.SetGone(false)
		fixture.SameJSON(t, rec.Name, fixture.Everything(r.Conversation()), fixture.Everything(fixture.Fold(rec.Root)))
	}
}
