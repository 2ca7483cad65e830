package js

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/evestore/evestore/internal/service"
)

const (
	// bridgeEvent names the events that a bridge emits.
	bridgeEvent = "evestore"
	// maxChunk is the most bytes of a body in one event.
	maxChunk = 256 << 10
)

// A Bridge carries HTTP over a way to call Go and a way to emit events. Its other end
// is bridgeFetch in the npm package. Call is its only method, so Wails can bind it as it is.
//
// A response comes in chunks, each only when the page asks for it, so nothing piles up
// in a slow page. A request ends when its page has left a chunk waiting for 15 seconds.
type Bridge struct {
	ctx     context.Context
	handler http.Handler
	emit    func(event, data string)

	mu        sync.Mutex
	exchanges map[string]*exchange
}

// NewBridge returns a bridge to a handler, which lasts until ctx ends. emit sends an
// event to the page, and may be called on any goroutine.
func NewBridge(ctx context.Context, handler http.Handler, emit func(event, data string)) *Bridge {
	return &Bridge{ctx: ctx, handler: handler, emit: emit, exchanges: map[string]*exchange{}}
}

// A call opens, reads or closes the exchange that the page has given an id.
type call struct {
	Do     string            `json:"do"`
	ID     string            `json:"id"`
	Method string            `json:"method"`
	Path   string            `json:"path"`
	Header map[string]string `json:"header"`
	Body   []byte            `json:"body"`
}

// A head answers the call that opens an exchange.
type head struct {
	Status int         `json:"status"`
	Header http.Header `json:"header"`
}

// A chunk is an event. It answers the call that reads.
type chunk struct {
	ID string `json:"id"`
	// Number counts from 1, so that the page can tell a lost or repeated event.
	Number int    `json:"number"`
	Data   []byte `json:"data,omitzero"`
	// End is "done" or "broken" on the last.
	End string `json:"end,omitzero"`
}

// Call takes a message from the page, and returns the answer.
func (b *Bridge) Call(message string) (string, error) {
	var c call
	if err := json.Unmarshal([]byte(message), &c); err != nil {
		return "", fmt.Errorf("js: reading a call: %w", err)
	}
	if c.Do == "open" {
		return b.open(c)
	}
	b.mu.Lock()
	e := b.exchanges[c.ID]
	b.mu.Unlock()
	switch {
	case e == nil:
		return "", errOver
	case c.Do == "read":
		select {
		case e.wanted <- struct{}{}:
		default: // it has asked already
		}
	default:
		e.cancel()
	}
	return "", nil
}

var errOver = errors.New("js: the request is over")

func (b *Bridge) open(c call) (string, error) {
	ctx, cancel := context.WithCancel(b.ctx)
	r, err := http.NewRequestWithContext(ctx, c.Method, c.Path, bytes.NewReader(c.Body))
	if err != nil {
		cancel()
		return "", fmt.Errorf("js: reading a call: %w", err)
	}
	r.RequestURI = c.Path
	for name, value := range c.Header {
		r.Header.Set(name, value)
	}
	body, pipe := io.Pipe()
	e := &exchange{cancel: cancel, wanted: make(chan struct{}, 1), body: body}
	b.mu.Lock()
	b.exchanges[c.ID] = e
	b.mu.Unlock()
	context.AfterFunc(ctx, func() {
		body.CloseWithError(errOver)
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.exchanges, c.ID)
	})

	w := &bridgeWriter{header: http.Header{}, head: make(chan head, 1), body: bufio.NewWriterSize(pipe, 32<<10)}
	go func() { pipe.CloseWithError(w.serve(b.handler, r)) }()
	go b.pump(ctx, c.ID, e)
	select {
	case h := <-w.head:
		answer, err := json.Marshal(h)
		return string(answer), err
	case <-ctx.Done():
		return "", errOver
	}
}

// An exchange is a request whose response the page has not read to its end.
type exchange struct {
	cancel context.CancelFunc
	wanted chan struct{}
	body   *io.PipeReader
}

// pump emits a body as the page asks for it.
func (b *Bridge) pump(ctx context.Context, id string, e *exchange) {
	defer e.cancel()
	buffer := make([]byte, maxChunk)
	for next := (chunk{ID: id}); next.End == ""; {
		n, err := e.body.Read(buffer)
		next.Number++
		next.Data = buffer[:n]
		switch {
		case errors.Is(err, io.EOF):
			next.End = "done"
		case err != nil:
			next.End = "broken"
		}
		select {
		case <-e.wanted:
		case <-time.After(service.WritePatience):
			next.Data = nil
			next.End = "broken"
		case <-ctx.Done():
			return
		}
		data, _ := json.Marshal(next) // it has only strings, bytes and a number
		if ctx.Err() == nil {
			b.emit(bridgeEvent, string(data))
		}
	}
}

type bridgeWriter struct {
	header http.Header
	once   sync.Once
	head   chan head
	body   *bufio.Writer
}

// serve keeps a panic to its request, as net/http does.
func (w *bridgeWriter) serve(handler http.Handler, r *http.Request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("js: a handler panicked", "cause", cause)
			w.WriteHeader(http.StatusInternalServerError)
			err = errOver
		}
	}()
	handler.ServeHTTP(w, r)
	return w.FlushError()
}

func (w *bridgeWriter) Header() http.Header { return w.header }

func (w *bridgeWriter) WriteHeader(status int) {
	w.once.Do(func() { w.head <- head{Status: status, Header: w.header.Clone()} })
}

func (w *bridgeWriter) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.body.Write(data)
}

func (w *bridgeWriter) FlushError() error {
	w.WriteHeader(http.StatusOK)
	return w.body.Flush()
}

// Flush is for handlers that look for an [http.Flusher].
func (w *bridgeWriter) Flush() { _ = w.FlushError() }
