// Command wails is a desktop chat with an eve agent, drawn in a web view. Without flags
// it talks to a scripted agent in the same process.
//
//	go run -tags desktop,production,webkit2_41 . [-url URL]
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/evestore/evestore/ui/js"
	"github.com/evestore/evestore/ui/web"
)

func main() {
	url := flag.String("url", "", "base `URL` of an eve agent, with any bearer token in EVE_TOKEN (default: a built-in demo)")
	flag.Parse()
	if err := run(*url); err != nil {
		log.Fatal(err)
	}
}

var demoSuggestions = []web.Suggestion{
	{Title: "Reasoning, then a streamed reply", Message: "slow 80"},
	{Title: "A tool call", Message: "weather Lima"},
	{Title: "A call that needs your approval", Message: "approval production"},
	{Title: "The agent asks you", Message: "question"},
	{Title: "Agents three levels deep", Message: "nest slow 40"},
	{Title: "A turn that fails", Message: "fail"},
}

func run(url string) error {
	configDir, err := os.UserConfigDir()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	chats, err := openChats(ctx, filepath.Join(configDir, "evestore-wails"), url, os.Getenv("EVE_TOKEN"))
	if err != nil {
		return err
	}
	var opts web.Options
	if chats.demo != nil {
		opts.Suggestions = demoSuggestions
	}
	handler := web.New(chats.pool, js.Local, &opts)

	var app context.Context
	bridge := js.NewBridge(ctx, handler, func(event, data string) { runtime.EventsEmit(app, event, data) })
	err = wails.Run(&options.App{
		Title: "eve chat", Width: 1120, Height: 760, MinWidth: 320, MinHeight: 440,
		AssetServer: &assetserver.Options{Handler: js.WailsPages(handler)},
		Bind:        []any{bridge},
		OnStartup: func(ctx context.Context) {
			app = ctx
			warn(app, chats.warning)
		},
		OnShutdown:               func(context.Context) { stop() },
		EnableDefaultContextMenu: true,
	})
	return errors.Join(err, chats.close())
}

func warn(app context.Context, warning error) {
	if warning == nil {
		return
	}
	log.Print(warning)
	dialog := runtime.MessageDialogOptions{Type: runtime.WarningDialog, Title: "eve chat", Message: warning.Error()}
	_, _ = runtime.MessageDialog(app, dialog) // the log has it too
}
