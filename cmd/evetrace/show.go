package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/tui"
	"github.com/evestore/evestore/ui/viewer"
)

// A display is what there is to see while evetrace reads.
type display int

const (
	silent display = iota
	// logging prints each change of state.
	logging
	// watching has the viewer without a keyboard, and gives way to the printed tree.
	watching
	// exploring has the viewer until the person quits, and prints no tree.
	exploring
)

func (cfg *config) chooseDisplay(stderr io.Writer) {
	switch {
	case cfg.json || cfg.terminal == nil && cfg.stopsByItself():
		cfg.display = silent
	case cfg.terminal == nil:
		cfg.display = logging
	case cfg.stopsByItself() || !hasKeyboard():
		cfg.display = watching
	default:
		cfg.display = exploring
	}
	cfg.log = slog.New(slog.NewTextHandler(stderr, nil))
	if cfg.display == watching || cfg.display == exploring {
		cfg.log = slog.New(slog.NewTextHandler(&cfg.warnings, &slog.HandlerOptions{ReplaceAttr: forPeople}))
	}
}

func forPeople(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.TimeKey || attr.Key == slog.LevelKey {
		return slog.Attr{}
	}
	return attr
}

// An outcome is what was read, from any source.
type outcome struct {
	conversation *reducer.Conversation
	// sessionID is empty for a saved stream that does not name its session.
	sessionID string
	// snapshot is nil for a file.
	snapshot *store.Snapshot
}

func (cfg *config) show(ctx context.Context) error {
	final, err := cfg.read(ctx)
	if err == nil && cfg.html != "" {
		err = cfg.writePage(final)
	}
	if err != nil {
		return err
	}
	switch {
	case cfg.json:
		return cmp.Or(writeJSON(cfg.stdout, final), cfg.turnErr)
	case cfg.html != "" && cfg.send == nil:
		return nil
	case cfg.display != exploring:
		err = cfg.printTree(final)
	case cfg.isOffline():
		err = cfg.explore(ctx, final)
	}
	if err == nil && cfg.url != "" {
		_, err = fmt.Fprintln(cfg.stdout, "session", oneLine(final.sessionID))
	}
	return cmp.Or(err, cfg.turnErr)
}

func (cfg *config) writePage(final outcome) (err error) {
	snap := final.snapshot
	if snap == nil {
		snap, err = snapshotOf(final.conversation, &store.Options{SessionID: final.sessionID})
	}
	if err != nil {
		return err
	}
	return writeHTML(cfg.html, snap)
}

func (cfg *config) isOffline() bool { return cfg.url == "" && cfg.file+cfg.archive+cfg.db != "" }

func (cfg *config) read(ctx context.Context) (outcome, error) {
	source := cfg.demo
	switch {
	case cfg.file != "":
		c, err := cfg.foldFile()
		if err == nil && cfg.db != "" {
			err = cfg.keep(c)
		}
		return outcome{conversation: c, sessionID: cfg.session}, err
	case cfg.url != "":
		source = cfg.fromServer
	case cfg.isOffline():
		source = cfg.offline
	}
	snap, err := source(ctx)
	if err != nil {
		return outcome{}, err
	}
	return outcome{conversation: snap.Conversation(), sessionID: snap.Cursor().SessionID, snapshot: snap}, nil
}

func (cfg *config) explore(ctx context.Context, final outcome) error {
	m := tui.New(ctx, nil, &tui.Options{Notice: cfg.warnings.String()})
	m.Viewer().Show(new(trace.Follower).Follow(final.sessionID, final.conversation), store.Connection{})
	return cfg.runViewer(ctx, m)
}

// patience keeps the viewer from flashing up for work that ends, or fails, at once.
const patience = 150 * time.Millisecond

// showWhile shows the store advancing until work returns. A person who is exploring
// ends the work by quitting, and may stay on afterwards if there is anything to see.
func (cfg *config) showWhile(ctx context.Context, s *store.Store, work func(context.Context) (*store.Snapshot, error)) (*store.Snapshot, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var showing sync.WaitGroup
	var showErr error
	showing.Go(func() {
		showErr = cfg.showLive(ctx, s)
		if cfg.display == exploring {
			stop()
		}
	})
	snap, err := work(ctx)
	if cfg.display != exploring || err != nil && snap.View().Position() == 0 {
		stop()
	}
	showing.Wait()
	return snap, cmp.Or(err, showErr)
}

func (cfg *config) showLive(ctx context.Context, s *store.Store) error {
	switch cfg.display {
	case silent:
		return nil
	case logging:
		cfg.printChanges(ctx, s)
		return nil
	}
	select {
	case <-time.After(patience):
	case <-ctx.Done():
		return nil
	}
	opts := &tui.Options{Passive: cfg.display == watching, Viewer: viewer.Options{Recorded: cfg.url == ""}}
	return cfg.runViewer(ctx, tui.New(ctx, s, opts))
}
