package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func (cfg *config) options() *store.Options {
	return &store.Options{SessionID: cfg.session, FollowAgents: observe.All, NoOptimistic: true, Storage: cfg.storage, Owner: cfg.owner, Logger: cfg.log}
}

func (cfg *config) open() (*store.Store, error) {
	c, err := client.New(cfg.url, &client.Options{Auth: client.Bearer(cfg.token), Logger: cfg.log})
	if err != nil {
		return nil, err
	}
	opts := cfg.options()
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

func (cfg *config) fromServer(ctx context.Context) (*store.Snapshot, error) {
	s, err := cfg.open()
	if err != nil {
		return nil, err
	}
	s.Observe()

	snap, err := cfg.showWhile(ctx, s, func(ctx context.Context) (*store.Snapshot, error) {
		snap, err := cfg.await(ctx, s)
		return snap, cfg.judge(ctx, snap, err)
	})
	if cfg.archive != "" && snap.View().Position() > 0 {
		err = cmp.Or(err, snap.SaveArchive(cfg.archive))
	}
	return snap, errors.Join(err, s.Close())
}

// judge returns the failure, if any, in how a wait ended.
func (cfg *config) judge(ctx context.Context, snap *store.Snapshot, err error) error {
	_, gone := snap.Gone()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil && !cfg.stopsByItself() && (store.CaughtUp(snap) || cfg.display == exploring):
		return nil // the usual way to stop
	case gone && cfg.db != "" && cfg.send == nil && snap.View().Position() > 0:
		cfg.log.Warn("the server no longer has the session, so this is what was kept")
		return nil
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (cfg *config) stopsByItself() bool { return cfg.once || cfg.send != nil || cfg.html != "" }

func (cfg *config) sendText(ctx context.Context, s *store.Store) error {
	d, err := s.Send(ctx, client.Text(*cfg.send))
	if err != nil {
		return err
	}
	result, err := d.Result(ctx)
	cfg.turnErr = result.Err
	return err
}

func (cfg *config) await(ctx context.Context, s *store.Store) (*store.Snapshot, error) {
	if cfg.send != nil {
		if err := cfg.sendText(ctx, s); err != nil {
			return s.Snapshot(), err
		}
	}
	if cfg.stopsByItself() {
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
