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
	// held waits, under the store's lock, for the snapshot that shows its cause.
	held []*calls

	mu      sync.Mutex
	ready   []*calls
	running bool
}

// calls is a run of events, and then perhaps one other callback.
type calls struct {
	events []event.Event
	then   func()
}

const eventsPerRun = 64

var spareCalls = sync.Pool{New: func() any { return &calls{events: make([]event.Event, 0, eventsPerRun)} }}

func (c *callbacks) hold(events []event.Event, then func()) {
	if n := len(c.held); n == 0 || c.held[n-1].then != nil || len(c.held[n-1].events)+len(events) > eventsPerRun {
		c.held = append(c.held, spareCalls.Get().(*calls))
	}
	last := c.held[len(c.held)-1]
	last.events, last.then = append(last.events, events...), then
}

// release lets what was held run.
func (c *callbacks) release() {
	if len(c.held) > 0 {
		c.start(c.held...)
		c.held = nil
	}
}

func (c *callbacks) start(more ...*calls) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ready = append(c.ready, more...); !c.running {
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
			for i := 0; i < len(next.events); i++ { // a panic costs only its own event
				c.guard("OnEvent", func() {
					for ; i < len(next.events); i++ {
						c.opts.OnEvent(next.events[i])
					}
				})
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
		c.hold(events, nil)
	}
}

func (c *callbacks) error(err error) { enqueue(c, onError, c.opts.OnError, err) }

func (c *callbacks) finish(snap *Snapshot) { enqueue(c, "OnFinish", c.opts.OnFinish, snap) }

func (c *callbacks) sessionChange(cursor client.Cursor) {
	enqueue(c, "OnSessionChange", c.opts.OnSessionChange, cursor)
}

func enqueue[T any](c *callbacks, name string, callback func(T), arg T) {
	if callback != nil {
		c.hold(nil, func() { c.guard(name, func() { callback(arg) }) })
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
		if name != onError && c.opts.OnError != nil {
			c.start(&calls{then: func() { c.guard(onError, func() { c.opts.OnError(err) }) }})
		}
	}()
	run()
}
