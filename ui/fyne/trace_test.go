package evefyne_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	evefyne "github.com/evestore/evestore/ui/fyne"
)

func (u *user) opensTrace(message string, width float32) *evefyne.Trace {
	s := u.newStore(store.Options{})
	trace := evefyne.NewTrace(evefyne.NewFeed(s, nil), nil)
	u.show(trace, width)
	Must(s.Send(u.tb.Context(), client.Text(message)))
	return trace
}

func oneFailureAmongMany(turn *evetest.Turn) {
	messages := strings.Fields(numbered(0, 60, "job%d "))
	turn.Delegate("worker", func(child *evetest.Turn) {
		if child.Message == "job40" {
			child.Fail("It broke on purpose.")
		}
		child.Call(fmt.Sprint("tool-of-", child.Message), `{}`, `"done"`)
	}, messages...)
}

func TestTraceIsExplored(t *testing.T) {
	for _, width := range []float32{360, 1100} {
		withUser(t, evetest.Options{Agent: oneFailureAmongMany}, func(u *user) {
			trace := u.opensTrace("go", width)
			model := trace.Viewer()
			u.wait(time.Minute)
			u.sees("failed", "job40")
			u.taps("Next failure")
			u.taps("Next failure")
			u.sees("It broke on purpose.")
			u.checkFits()

			inTree := fyne.NewPos(100, 200)
			test.Scroll(u.window.Canvas(), inTree, 0, 1e6)
			Equal(u.tb, "the top row", model.Top(), 0)
			u.tapsAt(inTree)
			u.doesNotSee("It broke on purpose.")
			keys := u.window.Canvas().Focused()
			rows := model.Len()
			keys.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
			keys.TypedRune('+')
			Equal(u.tb, "unfolding adds rows", model.Len() > rows, true)
			keys.TypedRune('f')
			u.sees("failed")

			keys.TypedRune('/')
			test.Type(u.window.Canvas().Focused(), "tool-of-job17")
			u.sees("1\u00a0of\u00a01", "Output")
			Equal(u.tb, "the selected span", model.Selected().Tool, "tool-of-job17")
			model.Search("")
			trace.Refresh()
			u.sees("Search")
			u.taps("Next failure")
			u.sees("failed")
		})
	}
}

func TestTraceKeepsTimeWhileATurnRuns(t *testing.T) {
	withUser(t, evetest.Options{}, func(u *user) {
		u.opensTrace("stall", 800)
		u.sees("running", "Duration  3", "Duration  9")
	})
}
