package store

import (
	"fmt"
	"iter"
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
	held []func()

	mu      sync.Mutex
	ready   []func()
	running bool
}

// release lets what was held run.
func (c *callbacks) release() {
	if len(c.held) > 0 {
		c.start(c.held...)
		c.held = nil
	}
}

func (c *callbacks) start(calls ...func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ready = append(c.ready, calls...)
	if !c.running {
		c.running = true
		go c.run()
	}
}

func (c *callbacks) run() {
	for calls := c.take(); len(calls) > 0; calls = c.take() {
		for i, call := range calls {
			calls[i] = nil
			call()
		}
	}
}

func (c *callbacks) take() []func() {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls := c.ready
	c.ready = nil
	c.running = len(calls) > 0
	return calls
}

func (c *callbacks) events(events iter.Seq[event.Event]) {
	if events == nil {
		return
	}
	c.held = append(c.held, func() {
		for e := range events {
			c.onEvent(e)
		}
	})
}

func (c *callbacks) onEvent(e event.Event) {
	defer c.rescue("OnEvent")
	c.opts.OnEvent(e)
}

func (c *callbacks) error(err error) { hold(c, onError, c.opts.OnError, err) }

func (c *callbacks) finish(snap *Snapshot) { hold(c, "OnFinish", c.opts.OnFinish, snap) }

func (c *callbacks) sessionChange(cursor client.Cursor) {
	hold(c, "OnSessionChange", c.opts.OnSessionChange, cursor)
}

func hold[T any](c *callbacks, name string, callback func(T), arg T) {
	if callback == nil {
		return
	}
	c.held = append(c.held, func() {
		defer c.rescue(name)
		callback(arg)
	})
}

func (c *callbacks) warn(err error) {
	if c.opts.Logger != nil {
		c.held = append(c.held, func() { c.opts.Logger.Warn(err.Error()) })
	}
}

const onError = "OnError"

// rescue, deferred around code of the user's, reports a panic in it.
func (c *callbacks) rescue(name string) {
	cause := recover()
	if cause == nil {
		return
	}
	err := fmt.Errorf("store: panic in %s: %v", name, cause)
	if c.opts.Logger != nil {
		c.opts.Logger.Error(err.Error(), "stack", string(debug.Stack()))
	}
	if name == onError || c.opts.OnError == nil {
		return
	}
	c.start(func() {
		defer c.rescue(onError)
		c.opts.OnError(err)
	})
}
