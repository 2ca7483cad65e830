package evefyne_test

import (
	"image/color"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/data/binding"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	evefyne "github.com/evestore/evestore/ui/fyne"
)

func (u *user) checkStreams(when string, want int) {
	u.tb.Helper()
	u.wait(3 * time.Second)
	Equal(u.tb, "streams "+when, u.server.Stats().OpenStreams, want)
}

func TestObservesWhileShown(t *testing.T) {
	withUser(t, evetest.Options{}, func(u *user) {
		r := u.beginReply(1)
		chat := evefyne.NewChat(r.store, nil)
		u.checkStreams("before it is in a window", 0)
		tabs := container.NewAppTabs(container.NewTabItem("Chat", chat), container.NewTabItem("Other", widget.NewLabel("")))
		around := container.NewStack(tabs)
		u.show(around, 600)
		u.checkStreams("while shown", 1)

		tabs.SelectIndex(1)
		u.checkStreams("behind a tab", 0)
		r.write("Meanwhile")
		tabs.SelectIndex(0)
		u.sees("Meanwhile")

		around.Hide()
		u.checkStreams("in a hidden container", 0)
		around.Show()
		u.sees("Meanwhile")
		u.checkStreams("when shown again", 1)

		chat.SetStore(nil)
		u.checkStreams("after a switch", 0)
		chat.SetStore(r.store)
		u.checkStreams("after a switch back", 1)
	})
}

func TestNothingIsDrawnOnceTheAppHasQuit(t *testing.T) {
	withUser(t, evetest.Options{}, func(u *user) {
		r := u.beginReply(1)
		u.show(evefyne.NewChat(r.store, nil), 600)
		r.write("Before")
		u.sees("Before")
		before := u.screen()
		u.app.driver.quit.Store(true)
		r.write(" and after")
		u.checkStreams("after quitting", 0)
		Equal(u.tb, "the screen", u.screen(), before)
	})
}

func TestBindings(t *testing.T) {
	withUser(t, paced, func(u *user) {
		s := u.newStore(store.Options{})
		feed := evefyne.NewFeed(s, nil)
		var statuses []string
		status := feed.Status()
		listener := binding.NewDataListener(func() { statuses = append(statuses, Must(status.Get())) })
		status.AddListener(listener)
		u.wait(time.Second)
		Must(s.Send(u.tb.Context(), client.Text("slow 40")))
		u.wait(time.Second)
		Equal(u.tb, "activity", Must(feed.Activity().Get()), "Working")
		Equal(u.tb, "can stop", Must(feed.CanStop().Get()), true)
		u.wait(time.Minute)
		Equal(u.tb, "statuses", statuses, []string{"idle", "busy", "idle"})
		Is(u.tb, status.Set("busy"), evefyne.ErrReadOnly)
		u.checkStreams("with a listener", 1)
		status.RemoveListener(listener)
		u.checkStreams("without", 0)

		label := widget.NewLabelWithData(binding.NewSprintf("%s, %s, %v, %d", feed.Title(), feed.Connection(), feed.TakesInput(), feed.OpenRequests()))
		u.show(label, 600)
		Must(s.Send(u.tb.Context(), client.Text("approval")))
		u.sees("slow 40, Live, true, 1")
	})
}

type variantTheme struct {
	fyne.Theme
	variant fyne.ThemeVariant
}

func (v variantTheme) Color(name fyne.ThemeColorName, _ fyne.ThemeVariant) color.Color {
	return v.Theme.Color(name, v.variant)
}

func TestFollowsTheHostsTheme(t *testing.T) {
	withUser(t, evetest.Options{}, func(u *user) {
		settings := u.app.Settings()
		before := settings.Theme()
		override := container.NewThemeOverride(evefyne.NewChat(u.newStore(store.Options{}), nil), before)
		u.show(override, 600)
		for _, variant := range []fyne.ThemeVariant{theme.VariantDark, theme.VariantLight} {
			override.Theme = variantTheme{Theme: before, variant: variant}
			override.Refresh()
			u.says("question")
			u.sees("Answer")
			checked := 0
			for _, s := range u.sights() {
				if text := textOf(s); text == "question" || text == "Answer" {
					checked++
					got := color.NRGBAModel.Convert(s.object.(*canvas.Text).Color)
					Equal(u.tb, "the colour of "+text, got, color.NRGBAModel.Convert(before.Color(theme.ColorNameForeground, variant)))
				}
			}
			Equal(u.tb, "texts checked", checked >= 2, true)
			u.taps("Stop")
			u.doesNotSee("Answer\n")
		}
		Equal(u.tb, "the app's theme is its own", settings.Theme() == before, true)
	})
}
