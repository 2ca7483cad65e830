package web

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/viewer"
)

// traceViews keeps the views of the pages that are open, and for a while after.
type traceViews struct {
	model viewer.Options

	mu        sync.Mutex
	views     map[traceKey]*traceView
	followers map[*store.Store]*sharedFollower
}

// A traceKey has the owner and the chat, so that a page's name is no secret.
type traceKey struct{ owner, chat, page string }

// An opener checks that the caller may see a store, and keeps that observed.
type opener func(context.Context) (s *store.Store, release func(), err error)

// A sharedFollower makes a store's spans once for all its views.
type sharedFollower struct {
	users int // guarded by the lock of traceViews

	mu       sync.Mutex
	follower trace.Follower
}

// A traceSource is one view's hold on a store.
type traceSource struct {
	store   *store.Store
	shared  *sharedFollower
	release func()
}

// show brings a model up to the store, and returns the revision of that.
func (s *traceSource) show(m *viewer.Model) uint64 {
	s.shared.mu.Lock()
	snap := s.store.Snapshot() // under the lock, so that the follower never goes back
	root := s.shared.follower.Follow(snap.Cursor().SessionID, snap.Conversation())
	s.shared.mu.Unlock()
	m.Show(root, snap.Connection())
	return snap.Revision()
}

func (views *traceViews) enter(key traceKey) (v *traceView, leave func()) {
	views.mu.Lock()
	defer views.mu.Unlock()
	if views.views == nil {
		views.views = map[traceKey]*traceView{}
		views.followers = map[*store.Store]*sharedFollower{}
	}
	v = views.views[key]
	if v == nil {
		v = &traceView{model: viewer.New(&views.model)}
		views.views[key] = v
	} else if v.closing != nil {
		v.closing.Stop()
	}
	v.requests++
	return v, func() { views.leave(key, v) }
}

func (views *traceViews) leave(key traceKey, v *traceView) {
	views.mu.Lock()
	defer views.mu.Unlock()
	v.requests--
	if v.requests == 0 {
		v.closing = time.AfterFunc(linger, func() { views.close(key, v) })
	}
}

func (views *traceViews) close(key traceKey, v *traceView) {
	views.mu.Lock()
	unused := v.requests == 0 && views.views[key] == v
	if unused {
		delete(views.views, key)
	}
	views.mu.Unlock()
	if unused {
		v.mu.Lock()
		defer v.mu.Unlock()
		views.drop(v.source)
	}
}

// isAdmitted is true for a lease. A store that the agent has refused is opened again
// sooner, since only that can revive it.
func (v *traceView) isAdmitted() bool {
	if v.source == nil {
		return false
	}
	age := time.Since(v.admitted)
	return age < service.Heartbeat || age < service.Lease && !service.IsRefused(v.source.store.Snapshot())
}

func (views *traceViews) admit(ctx context.Context, v *traceView, open opener) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.isAdmitted() {
		return nil
	}
	s, release, err := open(ctx)
	if err != nil {
		v.admitted = time.Time{}
		return err
	}
	old := v.source
	v.source = &traceSource{store: s, shared: views.followerOf(s), release: release}
	v.admitted = time.Now()
	views.drop(old)
	return nil
}

func (views *traceViews) followerOf(s *store.Store) *sharedFollower {
	views.mu.Lock()
	defer views.mu.Unlock()
	shared := views.followers[s]
	if shared == nil {
		shared = new(sharedFollower)
		views.followers[s] = shared
	}
	shared.users++
	return shared
}

func (views *traceViews) drop(source *traceSource) {
	if source == nil {
		return
	}
	source.release()
	views.mu.Lock()
	defer views.mu.Unlock()
	source.shared.users--
	if source.shared.users == 0 {
		delete(views.followers, source.store)
	}
}

// firstPage returns the trace as it is now, for a response that comes before any script
// has run. The spans are then ready for the script's first request.
func (views *traceViews) firstPage(ctx context.Context, key traceKey, open opener) (tracePage, *store.Snapshot, error) {
	key.page = rand.Text()
	v, leave := views.enter(key)
	defer leave()
	if err := views.admit(ctx, v, open); err != nil {
		return tracePage{}, nil, err
	}
	v.source.show(v.model) // nobody else knows the view's name
	return tracePageOf(v.model), v.source.store.Snapshot(), nil
}
