package store

import (
	"cmp"
	"context"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/view"
)

// Load reads a session once, with the children that opts.FollowAgents selects, and
// leaves nothing running. It is an error if a child could not be read and the server
// did not say why. With an error, the snapshot holds what was read.
//
// With storage it reads on from what that has, and saves what is new. A stored chat
// whose session is gone is no error.
func Load(ctx context.Context, c *client.Client, opts *Options) (*Snapshot, error) {
	once := *cmp.Or(opts, &Options{})
	once.FollowWhile = func(*view.View) bool { return false }
	s := open(c, &once, loading)
	snap, err := s.readOnce(ctx)
	return snap, cmp.Or(err, s.Close())
}

func (s *Store) readOnce(ctx context.Context) (*Snapshot, error) {
	if s.Snapshot().chatID == "" {
		return s.Snapshot(), ErrNoSession
	}
	s.Observe()
	snap, err := s.Wait(ctx, TreeCaughtUp)
	if snap.kept && snap.gone.Reason != "" && snap.View().Position() > 0 {
		return snap, nil
	}
	if err != nil {
		return snap, err
	}
	return snap, s.chat.tree.Unread()
}
