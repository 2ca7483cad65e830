package evefyne_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
	evefyne "github.com/evestore/evestore/ui/fyne"
	"github.com/evestore/evestore/view"
)

var paced = evetest.Options{Pace: 50 * time.Millisecond}

func TestSendStreamAndStop(t *testing.T) {
	withUser(t, paced, func(u *user) {
		u.opensChat(800, &evefyne.Options{Suggestions: []string{"weather Lima"}})
		u.sees("What should the agent do?")
		at := u.finds("weather Lima")
		u.tapsAt(at)
		u.tapsAt(at)
		u.sees("Live", "Done")
		u.taps("Done")
		u.sees("Input", `"Lima"`, "Output")
		Equal(u.tb, "calls after a double click", strings.Count(u.screen(), "Done"), 1)
		u.says("stall")
		u.taps("Stop")
		u.sees("Stopped")
		u.doesNotSee("Stop\n")
	})
}

func TestMessagesKeepTheirOrder(t *testing.T) {
	withUser(t, evetest.Options{Latency: time.Second}, func(u *user) {
		chat := u.opensChat(800, nil)
		want := []string{"one", "two", "three", "four", "five", "six"}
		for _, text := range want {
			u.says(text)
		}
		u.wait(100 * time.Millisecond)
		var got []string
		for _, m := range chat.Feed().Store().Snapshot().Messages().All() {
			got = append(got, m.Text())
		}
		Equal(u.tb, "before the server has any", got, want)
	})
}

func TestRequests(t *testing.T) {
	withUser(t, paced, func(u *user) {
		u.opensChat(800, nil)
		u.says("nest approval")
		u.sees("1 › ", " asks", "Waiting for you")
		u.taps("Approve")
		u.doesNotSee("Waiting for you")

		u.says("question")
		u.sees("Write an answer")
		u.wait(time.Second)
		u.fields()[0].SetText("Mauve")
		u.taps("Answer")
		u.doesNotSee("Waiting for you")
		u.sees("Mauve")

		u.says("sign-in")
		u.taps("Sign in")
		Equal(u.tb, "links opened", len(u.app.opened), 1)
	})
}

func TestDoubleClickAnswersOneRequest(t *testing.T) {
	for _, pause := range []time.Duration{0, 120 * time.Millisecond, 450 * time.Millisecond} {
		withUser(t, evetest.Options{}, func(u *user) {
			s := u.opensChat(800, nil).Feed().Store()
			open := func() int { return len(s.Snapshot().View().OpenInteractions(view.InteractionFilter{})) }
			u.window.Resize(fyne.NewSize(800, 1000))
			u.says("fanout 2 approval")
			u.waitFor("two requests", func() bool { return open() == 2 })
			u.wait(time.Second)
			at := u.finds("Approve")
			u.tapsAt(at)
			u.wait(pause)
			u.tapsAt(at)
			u.wait(5 * time.Second)
			Equal(u.tb, "open requests", open(), 1)
			Equal(u.tb, "the other is under the pointer", u.finds("Approve"), at)
		})
	}
}

func TestRequestThatHasJustComeIsNotAnswered(t *testing.T) {
	withUser(t, evetest.Options{}, func(u *user) {
		u.opensChat(800, nil)
		u.says("approval")
		at := u.finds("Deny")
		u.tapsAt(at)
		u.sees("The requests have just changed")
		u.wait(time.Second)
		u.tapsAt(at)
		u.sees("Denied")
		u.doesNotSee("The requests have just changed")
	})
}

func TestFailedMessageCanBeRetriedOrDiscarded(t *testing.T) {
	var refuses atomic.Bool
	opts := evetest.Options{Fault: func(r *http.Request, _ string) evetest.Fault {
		if r.Method == http.MethodPost && refuses.Load() {
			return evetest.Fault{Kind: evetest.Refuse, Status: http.StatusBadRequest}
		}
		return evetest.Fault{}
	}}
	withUser(t, opts, func(u *user) {
		u.opensChat(360, nil)
		refuses.Store(true)
		u.says("first")
		u.sees("Not sent", "The agent turned the message down.")
		u.checkFits()
		refuses.Store(false)
		u.taps("Retry")
		u.sees("You said: first")
		refuses.Store(true)
		u.says("second")
		u.taps("Discard")
		u.doesNotSee("second")
	})
}

func TestDraftIsNeverLost(t *testing.T) {
	withUser(t, evetest.Options{}, func(u *user) {
		chat := u.opensChat(800, nil)
		first := chat.Feed().Store()
		u.says("hello")
		u.sees("You said: hello")
		u.types("for the first")

		second := u.newStore(store.Options{})
		chat.SetStore(second)
		u.doesNotSee("for the first")
		Check(second.Close())
		u.says("for a closed store")
		u.sees("The agent cannot be reached.", "for a closed store")

		chat.SetStore(first)
		u.sees("for the first")
		u.server.Forget(first.Snapshot().Cursor().SessionID)
		u.sees("the agent no longer has it", "You said: hello")
		u.taps("Send")
		u.taps("New chat")
		u.sees("What should the agent do?", "for the first")

		chat.SetStore(second)
		u.sees("for a closed store")
	})
}

func TestAttachments(t *testing.T) {
	dir := t.TempDir()
	file := func(name string, size int) fyne.URI {
		Check(os.WriteFile(filepath.Join(dir, name), make([]byte, size), 0o600))
		return storage.NewFileURI(filepath.Join(dir, name))
	}
	withUser(t, evetest.Options{}, func(u *user) {
		chat := u.opensChat(360, &evefyne.Options{MaxUpload: 4 << 10})
		chat.Composer.Attach(file("kept.pdf", 2<<10), file("removed.txt", 10), file("large.png", 3<<10))
		u.sees("kept.pdf", "removed.txt", "Attachments may be 4 KB in all.")
		chat.Composer.Attach(storage.NewFileURI(filepath.Join(dir, "missing.txt")))
		u.sees("missing.txt cannot be read.")
		u.buttonsWith(theme.CancelIcon())[1].Tapped(nil)
		u.says("look")
		u.sees("You said: look")
		parts := chat.Feed().Store().Snapshot().View().Deliveries(view.DeliveryFilter{})[0].Parts
		Equal(u.tb, "parts", len(parts), 2)
		Equal(u.tb, "the file", parts[1].Filename+" "+parts[1].MediaType, "kept.pdf application/pdf")
	})
}

func TestViewOfOneTool(t *testing.T) {
	withUser(t, paced, func(u *user) {
		made := 0
		view := func(call ui.Call) fyne.CanvasObject {
			made++
			if call.Output == "" {
				return nil
			}
			return widget.NewLabel("A view of its own")
		}
		u.opensChat(800, &evefyne.Options{Tools: map[string]func(ui.Call) fyne.CanvasObject{"weather": view}})
		u.says("weather Lima")
		u.sees("A view of its own", "Done")
		before := made
		u.window.Resize(fyne.NewSize(500, 600))
		u.says("slow 10")
		u.wait(10 * time.Second)
		Equal(u.tb, "views made since the call ended", made-before, 0)
	})
}

func TestAgentsPaneIsThereOnlyWhenOfUse(t *testing.T) {
	withUser(t, paced, func(u *user) {
		chat := u.opensChat(900, nil)
		u.says("hello")
		u.sees("You said: hello")
		Equal(u.tb, "the pane of no agents", chat.Agents.Visible(), false)
		u.says("nest say Deep down")
		u.waitFor("the pane", chat.Agents.Visible)
		u.wait(10 * time.Second)

		u.window.Resize(fyne.NewSize(360, 600))
		Equal(u.tb, "the pane at 360", chat.Agents.Visible(), false)
		u.taps("Agents")
		u.doesNotSee("You said: hello")
		u.checkFits()
		u.taps("Done") // the deepest
		u.sees("say Deep down", "\nDeep down")
		u.buttonsWith(theme.NavigateBackIcon())[0].Tapped(nil)
		u.sees("You said: hello")
	})
}

func TestEveryRecordingFitsANarrowWindow(t *testing.T) {
	for _, rec := range Recordings() {
		withUser(t, evetest.Options{}, func(u *user) {
			u.server.Play("root", rec.Recording, 0)
			s := u.newStore(store.Options{SessionID: "root"})
			Wait(u.tb, s, store.TreeCaughtUp)
			u.show(evefyne.NewChat(s, nil), 360)
			u.checkFits()
			for range 12 {
				if folded := u.buttonsWith(theme.MenuExpandIcon()); len(folded) > 0 {
					folded[len(folded)-1].Tapped(nil)
				}
				u.scrolls(300)
				u.checkFits()
			}
		})
	}
}
