package evefyne

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

const frameInterval = time.Second / 30

// A Feed brings a store's snapshots to Fyne's goroutine, for widgets and bindings. It
// observes the store while one of the widgets is shown or a binding has a listener.
type Feed struct {
	opts  Options
	store *store.Store
	snap  atomic.Pointer[store.Snapshot]
	chat  ui.Chat
	// controls rises when something outside the messages may have changed.
	controls int
	// problem is why the last command failed.
	problem string
	// sent counts the messages of the person at this window.
	sent int
	// lastShown is closed once the last of them has its place in the store's queue.
	lastShown chan struct{}

	listeners []*func()
	following demand
}

var blank = sync.OnceValue(func() *store.Snapshot { return store.New(nil, nil).Snapshot() })

// NewFeed returns a feed of a store, which may be nil for now.
func NewFeed(s *store.Store, opts *Options) *Feed {
	f := &Feed{opts: opts.withDefaults()}
	f.following.start = f.follow
	f.SetStore(s)
	return f
}

// Store returns the one that it follows.
func (f *Feed) Store() *store.Store { return f.store }

// SetStore switches to another store, or to none. It closes neither.
func (f *Feed) SetStore(s *store.Store) {
	f.store = s
	f.problem = ""
	f.lastShown = nil
	f.take(f.latest())
	f.following.restart()
	f.announceControls()
}

func (f *Feed) latest() *store.Snapshot {
	if f.store == nil {
		return blank()
	}
	return f.store.Snapshot()
}

func (f *Feed) take(snap *store.Snapshot) {
	f.snap.Store(snap)
	f.chat = ui.Of(snap, f.opts.Words)
}

func (f *Feed) follow(ctx context.Context) {
	s := f.store
	if s == nil {
		return
	}
	f.take(s.Snapshot())
	f.controls++
	go func() {
		release := s.Observe()
		defer release()
		for snap := range s.WatchEvery(ctx, frameInterval) {
			if snap == f.snap.Load() {
				continue // it is drawn already
			}
			if !onLoop(ctx, f.drawFrame) {
				return
			}
		}
	}()
}

func (f *Feed) drawFrame() {
	old := f.chat
	f.take(f.latest())
	if f.chat.Since(old).Controls {
		f.controls++
	}
	f.announce()
}

func (f *Feed) announce() {
	for _, listener := range f.listeners {
		(*listener)()
	}
}

func (f *Feed) announceControls() {
	f.controls++
	f.announce()
}

// listen calls draw now and for each frame.
func (f *Feed) listen(draw func()) (stop func()) {
	release := f.following.hold()
	f.listeners = append(slices.Clip(f.listeners), &draw)
	draw()
	return func() {
		f.listeners = slices.DeleteFunc(slices.Clone(f.listeners), func(l *func()) bool { return l == &draw })
		release()
	}
}

// listenToControls leaves out the frames in which only text has streamed.
func (f *Feed) listenToControls(draw func()) (stop func()) {
	drawn := -1
	return f.listen(func() {
		if drawn != f.controls {
			drawn = f.controls
			draw()
		}
	})
}

func (f *Feed) setProblem(text string) {
	if f.problem != text {
		f.problem = text
		f.announceControls()
	}
}

// takesInput is false also while there is no store.
func (f *Feed) takesInput() bool { return f.store != nil && f.chat.TakesInput() }
