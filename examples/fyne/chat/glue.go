package chat

import (
	"context"
	"time"

	"fyne.io/fyne/v2"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// Follow keeps the store reading and calls draw on Fyne's goroutine, at most 30
// times a second, with the latest snapshot and what changed since the last call.
// Run it on a goroutine of its own. It returns when ctx ends or the store closes.
func Follow(ctx context.Context, s *store.Store, draw func(*store.Snapshot, reducer.Changes)) {
	release := s.Observe()
	defer release()

	var drawn *store.Snapshot
	for snap := range s.WatchEvery(ctx, time.Second/30) {
		changes := snap.ChangesSince(drawn)
		// fyne.Do would queue without bound. Waiting lets a slow window skip
		// snapshots, and the next changes cover all that it skipped.
		fyne.DoAndWait(func() { draw(snap, changes) })
		drawn = snap
	}
}
