// Command fyne is a desktop chat with an eve agent. Without flags it talks to a
// scripted agent in the same process.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"github.com/evestore/evestore/examples/fyne/chat"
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
	session, err := chat.Open(chat.Config{
		URL:        url,
		Token:      os.Getenv("EVE_TOKEN"),
		ArchiveDir: filepath.Join(configDir, "evestore-fyne"),
	})
	if err != nil {
		return err
	}
	app.SetMetadata(fyne.AppMetadata{Name: "eve chat", Migrations: map[string]bool{"fyneDo": true}})
	chat.NewWindow(app.New(), session).ShowAndRun()
	return session.Close()
}
