package store

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A feed publishes snapshots. Watchers wait on a channel that the next snapshot
// closes, so publishing costs the same for any number of them.
type feed struct {
	head      atomic.Pointer[edition]
	callbacks *callbacks

	mu          sync.Mutex
	subscribers []*subscriber
}

type edition struct {
	snapshot *Snapshot
	replaced chan struct{} // nil once the store is closed
}

func (f *feed) current() *Snapshot {
	if head := f.head.Load(); head != nil {
		return head.snapshot
	}
	return nil
}

// publish makes a snapshot unless nothing changed. Calls must not overlap.
func (f *feed) publish(now state) {
	old := f.head.Load()
	revision := uint64(1)
	if old != nil {
		if old.snapshot.state == now || old.replaced == nil {
			return
		}
		revision += old.snapshot.revision
		defer close(old.replaced)
	}
	f.head.Store(&edition{snapshot: &Snapshot{state: now, revision: revision}, replaced: make(chan struct{})})

	f.mu.Lock()
	defer f.mu.Unlock()
	for _, sub := range f.subscribers {
		f.wake(sub)
	}
}

func (f *feed) close() {
	old := f.head.Load()
	if old.replaced != nil {
		f.head.Store(&edition{snapshot: old.snapshot})
		close(old.replaced)
	}
}

// A subscriber has a goroutine only while it has a snapshot to see.
type subscriber struct {
	notify           func(*Snapshot)
	seen             *Snapshot
	running, stopped bool
}

func (f *feed) subscribe(notify func(*Snapshot)) (unsubscribe func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	sub := &subscriber{notify: notify}
	f.subscribers = append(f.subscribers, sub)
	f.wake(sub)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		sub.stopped = true
		f.subscribers = slices.DeleteFunc(f.subscribers, func(other *subscriber) bool { return other == sub })
	}
}

func (f *feed) wake(sub *subscriber) {
	if sub.running {
		return
	}
	sub.running = true
	go func() {
		for f.advance(sub) {
			f.notify(sub)
		}
	}()
}

func (f *feed) notify(sub *subscriber) {
	defer f.callbacks.rescue("a subscriber")
	sub.notify(sub.seen)
}

func (f *feed) advance(sub *subscriber) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	latest := f.current()
	sub.running = !sub.stopped && sub.seen != latest
	sub.seen = latest
	return sub.running
}
