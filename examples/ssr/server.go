package main

import (
	"context"
	"embed"
	"log/slog"
	"net/http"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

//go:embed static
var static embed.FS

const (
	// agentTimeout bounds a page load or a command, retries included.
	agentTimeout = 30 * time.Second
	// childrenTimeout is how long a slow nested agent may hold up a page.
	childrenTimeout = 3 * time.Second
)

type config struct {
	auth client.Auth
	// secret signs chat addresses. Instances that share it serve the same chats.
	secret string
	// lease is how long an event stream lasts before credentials are checked again.
	lease       time.Duration
	suggestions []suggestion
	log         *slog.Logger
}

// A server is one instance. Its pool is only a cache.
type server struct {
	config
	agent *client.Client
	pool  *store.Pool
}

func newServer(agent *client.Client, cfg config) *server {
	return &server{config: cfg, agent: agent, pool: store.NewPool(agent, &store.PoolOptions{
		// Optimistic messages have ids that only one store knows. Without them,
		// every instance renders a session to the same HTML.
		Store: store.Options{FollowAgents: observe.All, NoOptimistic: true, Logger: cfg.log},
	})}
}

func (s *server) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(static))
	mux.Handle("GET /{$}", s.reporting(s.showWelcome))
	mux.Handle("GET /chat/{chat}", s.reporting(s.showChat))
	mux.Handle("GET /chat/{chat}/events", s.reporting(s.streamUpdates))
	mux.Handle("POST /chat", s.reporting(s.startChat))
	mux.Handle("POST /chat/{chat}/send", s.reporting(s.command(send)))
	mux.Handle("POST /chat/{chat}/answer", s.reporting(s.command(answer)))
	mux.Handle("POST /chat/{chat}/stop", s.reporting(s.command(stopTurn)))
	return guard(mux)
}

// acquire returns the store of the chat that r names, if it is the visitor's own.
func (s *server) acquire(r *http.Request) (chat *store.Store, release func(), err error) {
	visitor := visitorOf(r)
	sessionID, ok := s.ownedSession(visitor, r.PathValue("chat"))
	if !ok {
		return nil, nil, errNoSuchChat
	}
	ctx, cancel := context.WithTimeout(r.Context(), agentTimeout)
	defer cancel()
	return s.pool.Acquire(ctx, store.Caller{ID: visitor, Auth: s.auth}, sessionID)
}

// withChildren returns a snapshot that holds the nested agents too.
func withChildren(ctx context.Context, chat *store.Store) *store.Snapshot {
	ctx, cancel := context.WithTimeout(ctx, childrenTimeout)
	defer cancel()
	snap, _ := chat.Wait(ctx, store.TreeCaughtUp) // what has been read is still worth showing
	return snap
}
