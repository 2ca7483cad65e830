package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
)

func (cfg *config) printTree(final outcome) error {
	text := trace.Of(final.conversation).Draw(cfg.terminal.style())
	if cfg.printedChanges {
		text = "\n" + text
	}
	_, err := io.WriteString(cfg.stdout, text)
	return err
}

// printChanges prints a line for each change of state, until ctx ends.
func (cfg *config) printChanges(ctx context.Context, s *store.Store) {
	var follower trace.Follower
	last := new(trace.Span)
	for snap := range s.WatchEvery(ctx, 100*time.Millisecond) {
		if store.CaughtUp(snap) {
			root := follower.Follow("", snap.Conversation())
			cfg.printChangesBelow(last, root, root.Name)
			last = root
		}
	}
}

func (cfg *config) printChangesBelow(old, now *trace.Span, agent string) {
	if now.Kind == trace.Session {
		agent = now.Name
	}
	for was, is := range now.Children.Since(old.Children) {
		if was == nil {
			was = new(trace.Span)
		}
		if is == nil || is.Minor {
			continue
		}
		if is.Kind != trace.Session && is.State != was.State {
			line := *is
			line.Children = trace.Children{}
			fmt.Fprintf(cfg.stdout, "[%s] %s", oneLine(agent), line.Draw(trace.Style{}))
			cfg.printedChanges = true
		}
		cfg.printChangesBelow(was, is, agent)
	}
}
