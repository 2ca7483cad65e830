// Command ssr serves an eve chat with package web.
package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/web"
)

func main() {
	port := flag.Int("port", 8080, "the loopback port to listen on; 0 picks a free one")
	agentURL := flag.String("url", "", "the agent's URL, with its bearer token in $EVE_TOKEN (default: a built-in demo agent)")
	database := flag.String("db", "", "keep chats in this SQLite file, or at this postgres:// URL")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *port, *agentURL, *database, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "ssr:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, port int, agentURL, database string, out io.Writer) error {
	page := web.Options{Secret: os.Getenv("SSR_SECRET"), Trace: true}
	if agentURL == "" {
		demo := evetest.NewServer(&evetest.Options{Pace: 60 * time.Millisecond})
		defer demo.Close()
		agentURL = demo.URL
		page.Suggestions = demoSuggestions
	}
	agent, err := client.New(agentURL, &client.Options{Auth: client.Bearer(os.Getenv("EVE_TOKEN"))})
	if err != nil {
		return err
	}
	chats := store.Options{FollowAgents: observe.All, Logger: slog.Default()}
	if database != "" {
		db, err := openStorage(ctx, database)
		if err != nil {
			return err
		}
		defer db.Close()
		chats.Storage = db
	}
	pool := store.NewPool(agent, &store.PoolOptions{Store: chats})
	caller := func(r *http.Request) (store.Caller, bool) { return store.Caller{ID: visitorOf(r)}, visitorOf(r) != "" }

	mux := http.NewServeMux()
	mux.Handle("/", web.New(pool, caller, &page))
	return errors.Join(serve(ctx, port, admit(mux), out), pool.Close())
}

func openStorage(ctx context.Context, database string) (*storage.DB, error) {
	if !strings.HasPrefix(database, "postgres://") && !strings.HasPrefix(database, "postgresql://") {
		return sqlite.Open(ctx, database)
	}
	db, err := sql.Open("pgx", database)
	if err != nil {
		return nil, err
	}
	return storage.Postgres(ctx, db)
}

func serve(ctx context.Context, port int, handler http.Handler, out io.Writer) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Chat at http://%s\n", listener.Addr())
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	// Pages reconnect, and the agent works on.
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
