package store

import (
	"cmp"
	"context"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/view"
)

// Load reads a session once, with the children that opts.FollowAgents selects, and
// leaves nothing running. With an error, the snapshot holds what was read.
func Load(ctx context.Context, c *client.Client, opts *Options) (*Snapshot, error) {
	once := *cmp.Or(opts, &Options{})
	once.FollowWhile, once.Budget = func(*view.View) bool { return false }, observe.NewBudget(0)
	s := New(c, &once)
	defer s.Close()
	if snap := s.Snapshot(); snap.cursor.SessionID == "" {
		return snap, ErrNoSession
	}
	return s.Wait(ctx, TreeCaughtUp)
}
