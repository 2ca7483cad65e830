package store

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A feed publishes snapshots. Watchers wait on a channel that the next snapshot
// closes, so publishing costs the same for any number of them.
type feed struct {
	head  atomic.Pointer[edition]
	guard func(name string, run func())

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
	old, revision := f.head.Load(), uint64(1)
	if old != nil {
		if old.snapshot.state == now || old.replaced == nil {
			return
		}
		revision += old.snapshot.revision
		defer close(old.replaced)
	}
	f.head.Store(&edition{&Snapshot{now, revision}, make(chan struct{})})

	f.mu.Lock()
	defer f.mu.Unlock()
	for _, sub := range f.subscribers {
		f.wake(sub)
	}
}

func (f *feed) close() {
	if old := f.head.Load(); old.replaced != nil {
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
			f.guard("a subscriber", func() { sub.notify(sub.seen) })
		}
	}()
}

func (f *feed) advance(sub *subscriber) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	latest := f.current()
	sub.running, sub.seen = !sub.stopped && sub.seen != latest, latest
	return sub.running
}
