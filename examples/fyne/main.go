// Command fyne is a desktop chat with an eve agent. Without flags it talks to a
// scripted agent in the same process.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/dialog"

	"github.com/evestore/evestore/store"
	evefyne "github.com/evestore/evestore/ui/fyne"
)

func main() {
	url := flag.String("url", "", "base `URL` of an eve agent, with any bearer token in EVE_TOKEN (default: a built-in demo)")
	flag.Parse()
	if err := run(*url); err != nil {
		log.Fatal(err)
	}
}

func run(url string) error {
	configDir, err := os.UserConfigDir()
	if err != nil {
		return err
	}
	chats, err := openChats(context.Background(), filepath.Join(configDir, "evestore-fyne"), url, os.Getenv("EVE_TOKEN"))
	if err != nil {
		return err
	}
	var opts evefyne.Options
	if chats.demo != nil {
		opts.Suggestions = []string{"slow 60", "weather Lima", "approval", "question", "nest", "fanout 3 slow", "fail"}
	}

	app.SetMetadata(fyne.AppMetadata{ID: "com.github.evestore.chat", Name: "eve chat", Migrations: map[string]bool{"fyneDo": true}})
	window := app.New().NewWindow("eve chat")
	panel := evefyne.NewChats(chats.pool, store.Caller{ID: store.LocalOwner}, &opts)
	window.SetContent(panel)
	window.SetOnDropped(func(_ fyne.Position, files []fyne.URI) { panel.Chat.Composer.Attach(files...) })
	window.Resize(fyne.NewSize(1100, 720))
	if chats.warning != nil {
		dialog.ShowError(chats.warning, window)
	}
	window.ShowAndRun()
	return chats.close()
}
