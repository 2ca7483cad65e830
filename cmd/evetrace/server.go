package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func (cfg *config) restore(c *client.Client, opts *store.Options) (*store.Store, error) {
	file, err := os.Open(cfg.archive)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s, err := store.Restore(c, file, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cfg.archive, err)
	}
	return s, nil
}

func (cfg *config) fromArchive() (*reducer.Conversation, error) {
	s, err := cfg.restore(nil, &store.Options{SessionID: cfg.session})
	if err != nil {
		return nil, err
	}
	return s.Snapshot().Conversation(), nil
}

func (cfg *config) open() (*store.Store, error) {
	c, err := client.New(cfg.url, &client.Options{Auth: client.Bearer(cfg.token), Logger: cfg.log})
	if err != nil {
		return nil, err
	}
	opts := &store.Options{SessionID: cfg.session, FollowAgents: observe.All, NoOptimistic: true}
	if cfg.archive != "" {
		if s, err := cfg.restore(c, opts); !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
	}
	if cfg.session == "" && cfg.send == nil {
		return nil, errors.New("-url needs -session, -send or an existing -archive")
	}
	return store.New(c, opts), nil
}

func (cfg *config) fromServer(ctx context.Context, screen *screen) (*reducer.Conversation, error) {
	s, err := cfg.open()
	if err != nil {
		return nil, err
	}
	defer s.Close()
	s.Observe()

	snap, err := cfg.showWhile(ctx, screen, s, func() (*store.Snapshot, error) { return cfg.await(ctx, s) })
	if following := !cfg.once && cfg.send == nil; ctx.Err() != nil && following && store.CaughtUp(snap) {
		err = nil // the usual way to stop
	} else if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	if cfg.archive != "" && snap.View().Position() > 0 {
		err = cmp.Or(err, snap.SaveArchive(cfg.archive))
	}
	screen.footer = "session " + snap.Cursor().SessionID
	return snap.Conversation(), err
}

func (cfg *config) await(ctx context.Context, s *store.Store) (*store.Snapshot, error) {
	if cfg.send != nil {
		d, err := s.Send(ctx, client.Text(*cfg.send))
		if err == nil {
			_, err = d.Result(ctx)
		}
		if err != nil {
			return s.Snapshot(), err
		}
	}
	if cfg.once || cfg.send != nil {
		return s.Wait(ctx, store.TreeCaughtUp)
	}
	snap, err := s.Wait(ctx, func(snap *store.Snapshot) bool {
		return store.TreeCaughtUp(snap) && snap.Connection().State == store.Closed
	})
	if err != nil {
		return snap, err
	}
	// Children write their last lines just after the root does.
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	snap, _ = s.Wait(ctx, childrenEnded)
	return snap, nil
}

func childrenEnded(snap *store.Snapshot) bool {
	for _, agent := range snap.Walk() {
		o := agent.Observation
		if o.Status != reducer.NotFollowed && o.Status != reducer.Unavailable && o.Conversation.View().Session().Status != view.StatusEnded {
			return false
		}
	}
	return true
}

// showWhile shows the store advancing until work returns.
func (cfg *config) showWhile(ctx context.Context, screen *screen, s *store.Store, work func() (*store.Snapshot, error)) (*store.Snapshot, error) {
	if cfg.json || !screen.terminal && (cfg.once || cfg.send != nil) {
		return work()
	}
	ctx, stop := context.WithCancel(ctx)
	var showing sync.WaitGroup
	showing.Go(func() { screen.follow(ctx, s) })
	defer showing.Wait()
	defer stop()
	return work()
}
