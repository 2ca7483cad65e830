package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func (cfg *config) options() *store.Options {
	return &store.Options{SessionID: cfg.session, FollowAgents: observe.All, NoOptimistic: true, Storage: cfg.storage, Owner: cfg.owner}
}

func (cfg *config) open() (*store.Store, error) {
	c, err := client.New(cfg.url, &client.Options{Auth: client.Bearer(cfg.token), Logger: cfg.log})
	if err != nil {
		return nil, err
	}
	opts := cfg.options()
	opts.Logger = cfg.log
	if cfg.archive != "" {
		if s, err := store.RestoreFile(c, cfg.archive, opts); !errors.Is(err, fs.ErrNotExist) {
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
	s.Observe()

	snap, err := cfg.showWhile(ctx, screen, s, func() (*store.Snapshot, error) { return cfg.await(ctx, s) })
	following := !cfg.once && cfg.send == nil
	_, gone := snap.Gone()
	switch {
	case ctx.Err() != nil && following && store.CaughtUp(snap):
		err = nil // the usual way to stop
	case gone && cfg.db != "" && cfg.send == nil && snap.View().Position() > 0:
		cfg.log.Warn("the server no longer has the session, so this is what was kept")
		err = nil
	case err != nil:
		err = cmp.Or(context.Cause(ctx), err)
	}
	if cfg.archive != "" && snap.View().Position() > 0 {
		err = cmp.Or(err, snap.SaveArchive(cfg.archive))
	}
	screen.footer = "session " + snap.Cursor().SessionID
	return snap.Conversation(), errors.Join(err, s.Close())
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
