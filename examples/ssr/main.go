// Command ssr serves an eve chat that is rendered on the server. It works without
// JavaScript; with it, server-sent events update what changed.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
)

func main() {
	port := flag.Int("port", 8080, "the loopback port to listen on; 0 picks a free one")
	agentURL := flag.String("url", "", "the agent's URL, with its bearer token in $EVE_TOKEN (default: a built-in demo agent)")
	flag.Parse()
	if err := run(*port, *agentURL); err != nil {
		fmt.Fprintln(os.Stderr, "ssr:", err)
		os.Exit(1)
	}
}

func run(port int, agentURL string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	cfg := config{
		auth:   client.Bearer(os.Getenv("EVE_TOKEN")),
		secret: cmp.Or(os.Getenv("SSR_SECRET"), rand.Text()),
		lease:  time.Minute,
		log:    slog.Default(),
	}
	if agentURL == "" {
		demo := evetest.NewServer(&evetest.Options{Pace: 60 * time.Millisecond})
		defer demo.Close()
		agentURL, cfg.suggestions = demo.URL, demoSuggestions
	}
	agent, err := client.New(agentURL, nil)
	if err != nil {
		return err
	}
	app := newServer(agent, cfg)
	defer app.pool.Close()

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return err
	}
	fmt.Printf("Chat at http://%s\n", listener.Addr())
	web := &http.Server{Handler: app.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	// There is nothing to save: pages reconnect, and the agent works on.
	context.AfterFunc(ctx, func() { _ = web.Close() })
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
