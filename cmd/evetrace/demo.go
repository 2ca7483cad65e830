package main

import (
	"context"
	"embed"
	"io/fs"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

// A real session, in which an agent delegates three levels down.
//
//go:embed demo
var demoFiles embed.FS

const demoInterval = 65 * time.Millisecond

func (cfg *config) demo(ctx context.Context) (*store.Snapshot, error) {
	dir, err := fs.Sub(demoFiles, "demo")
	if err != nil {
		return nil, err
	}
	rec, err := evetest.ReadRecording(dir)
	if err != nil {
		return nil, err
	}
	server := evetest.NewServer(&evetest.Options{InMemory: true})
	defer server.Close()
	c, err := client.New(server.URL, &client.Options{HTTPClient: server.HTTPClient()})
	if err != nil {
		return nil, err
	}
	interval := demoInterval
	if cfg.html != "" {
		interval = 0
	}
	s := store.New(c, &store.Options{SessionID: server.Play("demo", rec, interval).ID(), FollowAgents: observe.All})
	defer s.Close()
	s.Observe()

	return cfg.showWhile(ctx, s, func(ctx context.Context) (*store.Snapshot, error) {
		snap, err := s.Wait(ctx, func(snap *store.Snapshot) bool {
			return snap.View().Position() == len(rec.Root) && store.TreeCaughtUp(snap)
		})
		if ctx.Err() != nil {
			err = nil // the usual way to stop
		}
		return snap, err
	})
}
