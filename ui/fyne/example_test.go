package evefyne_test

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
	evefyne "github.com/evestore/evestore/ui/fyne"
)

// What the manual's code takes for granted.
var (
	window fyne.Window
	s      *store.Store
	pool   *store.Pool
)

func addAssistant(window fyne.Window, url, token string) error {
	agent, err := client.New(url, &client.Options{Auth: client.Bearer(token)})
	if err != nil {
		return err
	}
	s := store.New(agent, &store.Options{FollowAgents: observe.All})
	window.SetContent(container.NewHSplit(window.Content(), evefyne.NewChat(s, nil)))
	return nil
}

func ExampleNewChat() {
	if err := addAssistant(window, "https://agent.example.com", ""); err != nil {
		fyne.LogError("There is no assistant", err)
	}
}

func Example() {
	window.SetContent(evefyne.NewChats(pool, store.Caller{ID: store.LocalOwner}, nil))
}

func ExampleNewChats() {
	chats := evefyne.NewChats(pool, store.Caller{ID: store.LocalOwner}, nil)
	window.SetContent(chats)
	window.SetOnDropped(func(_ fyne.Position, files []fyne.URI) { chats.Chat.Composer.Attach(files...) })
}

func ExampleNewFeed() {
	feed := evefyne.NewFeed(s, nil)
	activity := widget.NewLabelWithData(feed.Activity())
	bottom := container.NewVBox(evefyne.NewNotices(feed), evefyne.NewRequests(feed), evefyne.NewComposer(feed))
	window.SetContent(container.NewBorder(activity, bottom, nil, nil, evefyne.NewMessages(feed)))
}

func ExampleNewTrace() {
	window.SetContent(evefyne.NewTrace(evefyne.NewFeed(s, nil), nil))
}

func ExampleOptions() {
	weather := func(call ui.Call) fyne.CanvasObject {
		var report struct{ City string }
		if call.Output.Decode(&report) != nil {
			return nil // the usual view, while it runs
		}
		return widget.NewCard(report.City, "", nil)
	}
	window.SetContent(evefyne.NewChat(s, &evefyne.Options{
		Tools: map[string]func(ui.Call) fyne.CanvasObject{"weather": weather},
	}))
}
