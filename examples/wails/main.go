// Command wails is a desktop chat with an eve agent, drawn in a web view.
//
//	go run -tags desktop,production,webkit2_41 . [-url URL]
//
// Without -url it talks to a scripted agent inside the process. A bearer token is
// taken from EVE_TOKEN.
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
)

//go:embed frontend
var frontend embed.FS

func main() {
	agentURL := flag.String("url", "", "the agent's base `URL` (default: a scripted agent in this process)")
	flag.Parse()
	if err := run(*agentURL); err != nil {
		fmt.Fprintln(os.Stderr, "chat:", err)
		os.Exit(1)
	}
}

func run(agentURL string) error {
	configDir, err := os.UserConfigDir()
	if err != nil {
		return err
	}
	var agent *agent
	if agentURL == "" {
		agent, err = demoAgent(60 * time.Millisecond)
	} else {
		agent, err = remoteAgent(agentURL, os.Getenv("EVE_TOKEN"))
	}
	if err != nil {
		return err
	}
	defer agent.close()

	window := new(wailsWindow)
	app := openApp(agent, filepath.Join(configDir, "evestore-wails"), window)
	return wails.Run(&options.App{
		Title: "eve chat", Width: 1120, Height: 760, MinWidth: 720, MinHeight: 440,
		AssetServer: &assetserver.Options{Assets: frontend, Handler: http.HandlerFunc(serveStoreJS)},
		Bind:        []any{app, &Feed{store: app.store}},
		OnStartup:   window.start,
		OnShutdown: func(context.Context) {
			if err := app.close(); err != nil {
				fmt.Fprintln(os.Stderr, "chat:", err)
			}
		},
		EnableDefaultContextMenu: true,
	})
}
