package store

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
)

// callbacks runs the On functions in order, on a goroutine that lives only while
// there are some to run. The queue has no bound, because a callback may wait for
// the very reader that feeds it.
type callbacks struct {
	opts *Options

	mu           sync.Mutex
	queue, ready []*calls
	running      bool
}

// calls is a run of events, and then perhaps one other callback.
type calls struct {
	events []event.Event
	then   func()
}

const eventsPerRun = 128

var spareCalls = sync.Pool{New: func() any { return new(calls) }}

func (c *callbacks) add(events []event.Event, then func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n := len(c.queue); n == 0 || c.queue[n-1].then != nil || len(c.queue[n-1].events) >= eventsPerRun {
		c.queue = append(c.queue, spareCalls.Get().(*calls))
	}
	last := c.queue[len(c.queue)-1]
	last.events, last.then = append(last.events, events...), then
}

// wake starts on what was added. It is separate so that callbacks come after the
// snapshot that shows their cause.
func (c *callbacks) wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ready, c.queue = append(c.ready, c.queue...), nil
	if len(c.ready) > 0 && !c.running {
		c.running = true
		go c.run()
	}
}

func (c *callbacks) run() {
	for {
		c.mu.Lock()
		ready := c.ready
		c.ready, c.running = nil, len(ready) > 0
		c.mu.Unlock()
		if len(ready) == 0 {
			return
		}
		for _, next := range ready {
			for i := range next.events {
				c.guard("OnEvent", func() { c.opts.OnEvent(next.events[i]) })
			}
			if next.then != nil {
				next.then()
			}
			clear(next.events)
			next.events, next.then = next.events[:0], nil
			spareCalls.Put(next)
		}
	}
}

func (c *callbacks) events(events []event.Event) {
	if c.opts.OnEvent != nil {
		c.add(events, nil)
	}
}

func (c *callbacks) error(err error) { enqueue(c, onError, c.opts.OnError, err) }

func (c *callbacks) finish(snap *Snapshot) { enqueue(c, "OnFinish", c.opts.OnFinish, snap) }

func (c *callbacks) sessionChange(cursor client.Cursor) {
	enqueue(c, "OnSessionChange", c.opts.OnSessionChange, cursor)
}

func enqueue[T any](c *callbacks, name string, callback func(T), arg T) {
	if callback != nil {
		c.add(nil, func() { c.guard(name, func() { callback(arg) }) })
	}
}

const onError = "OnError"

// guard runs code of the user's, and reports a panic in it.
func (c *callbacks) guard(name string, run func()) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		err := fmt.Errorf("store: panic in %s: %v", name, cause)
		if c.opts.Logger != nil {
			c.opts.Logger.Error(err.Error(), "stack", string(debug.Stack()))
		}
		if name != onError {
			c.error(err)
			c.wake()
		}
	}()
	run()
}
