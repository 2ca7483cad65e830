package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"
)

// silence is how long a request may go without a byte. eve sends a heartbeat
// every 10 s.
const silence = 30 * time.Second

var errSilent = fmt.Errorf("the server was silent for %v", silence)

// A watchdog ends a request that has gone silent. It runs only while the request
// is being waited on, so a slow consumer does not trip it.
type watchdog struct {
	client *Client
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer

	wire atomic.Pointer[wire]
	// arrivals is the wire's count when the wait began.
	arrivals atomic.Uint64
}

// watch returns a running watchdog, whose context is for the request.
func (c *Client) watch(ctx context.Context) *watchdog {
	w := &watchdog{client: c}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: w.gotConn})
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(silence, w.trip)
	return w
}

func (w *watchdog) gotConn(info httptrace.GotConnInfo) {
	peer := w.client.peer
	earlier := w.wire.Swap(peer.join(info.Conn))
	peer.leave(earlier)
	w.noteArrivals()
}

func (w *watchdog) noteArrivals() {
	if wire := w.wire.Load(); wire != nil {
		w.arrivals.Store(wire.arrivals.Load())
	}
}

// wait starts the clock.
func (w *watchdog) wait() {
	w.noteArrivals()
	w.timer.Reset(silence)
}

// heard stops the clock.
func (w *watchdog) heard() {
	w.timer.Stop()
	if wire := w.wire.Load(); wire != nil {
		wire.arrivals.Add(1)
	}
}

// trip ends the request. If the whole connection was silent, it makes sure that
// the next attempt gets a new one: what killed it has killed the idle ones too.
func (w *watchdog) trip() {
	wire := w.wire.Load()
	dead := wire != nil && wire.arrivals.Load() == w.arrivals.Load()
	w.cancel(errSilent)
	if dead {
		wire.cut()
		w.client.http.CloseIdleConnections()
	}
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
	w.client.peer.leave(w.wire.Swap(nil))
}

// explain turns an error of net/http into one of this package.
func (w *watchdog) explain(err error) error {
	if errors.Is(context.Cause(w.ctx), errSilent) {
		return &connectionError{errSilent}
	}
	if w.ctx.Err() != nil {
		return w.ctx.Err()
	}
	// A url.Error quotes the URL, whose query may hold credentials.
	if quoted, ok := errors.AsType[*url.Error](err); ok {
		err = quoted.Err
	}
	return &connectionError{err}
}

type watchedBody struct {
	body     io.ReadCloser
	watchdog *watchdog
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.watchdog.wait()
	n, err := b.body.Read(p)
	if err == nil || err == io.EOF {
		b.watchdog.heard()
		return n, err
	}
	b.watchdog.timer.Stop()
	return n, b.watchdog.explain(err)
}

func (b *watchedBody) Close() error {
	defer b.watchdog.stop()
	return b.body.Close()
}

// readWithin returns as much of the body, up to limit bytes, as comes in time.
func (b *watchedBody) readWithin(patience time.Duration, limit int64) []byte {
	timer := time.AfterFunc(patience, func() { b.watchdog.cancel(nil) })
	defer timer.Stop()
	data, _ := io.ReadAll(io.LimitReader(b.body, limit)) // what came is enough
	return data
}

// finish reads the end of a body that has no more to say, so that its connection
// can serve the next request.
func (b *watchedBody) finish() { b.readWithin(100*time.Millisecond, 64) }

// An upload counts as a sign of life while it makes progress.
type upload struct {
	body     io.Reader
	watchdog *watchdog
}

func (u upload) Read(p []byte) (int, error) {
	u.watchdog.wait()
	return u.body.Read(p)
}
