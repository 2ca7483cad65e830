package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// silence is how long a request may go without a byte. eve sends a heartbeat
// every 10 s.
const silence = 30 * time.Second

var errSilent = fmt.Errorf("the server was silent for %v", silence)

type request struct {
	method string
	route  []string
	query  url.Values
	header http.Header
	body   []byte
	// stream and descendant take the caller's overall timeout and redirects away.
	stream, descendant bool
}

// A watchdog ends a request that has gone silent. It runs only while the request
// is being waited on, so a slow consumer does not trip it.
type watchdog struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	patience time.Duration
}

func (w *watchdog) explain(err error) error {
	if errors.Is(context.Cause(w.ctx), errSilent) {
		return &connectionError{cause: errSilent}
	}
	if w.ctx.Err() != nil {
		return w.ctx.Err()
	}
	// A url.Error quotes the URL, whose query may hold credentials.
	if quoted, ok := errors.AsType[*url.Error](err); ok {
		err = quoted.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("eve: %w", err)
	}
	op, ok := errors.AsType[*net.OpError](err)
	return &connectionError{cause: err, unsent: ok && op.Op == "dial"}
}

type watchedBody struct {
	io.ReadCloser
	*watchdog
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.patience)
	n, err := b.ReadCloser.Read(p)
	b.timer.Stop()
	if err != nil && err != io.EOF { //nolint:errorlint // as io.Reader specifies
		err = b.explain(err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

// finish reads the end of a body that has no more to say, so that its connection
// can serve the next request.
func (b *watchedBody) finish() {
	b.patience = 100 * time.Millisecond
	var rest [64]byte
	_, _ = io.ReadFull(b, rest[:]) // at worst the connection is not reused
}

// An upload counts as a sign of life while it makes progress.
type upload struct {
	io.Reader
	*watchdog
}

func (u upload) Read(p []byte) (int, error) {
	u.timer.Reset(silence)
	return u.Reader.Read(p)
}

type response struct {
	header http.Header
	body   *watchedBody
}

// do makes one attempt. Unless it fails, the caller closes the body.
func (c *Client) do(ctx context.Context, r request) (response, error) {
	header, err := c.headers(ctx, r.header)
	if err != nil {
		return response{}, err
	}
	w := &watchdog{patience: silence}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	req, err := http.NewRequestWithContext(w.ctx, r.method, c.url(r.route, r.query), bytes.NewReader(r.body))
	if err == nil {
		err = checkHeader(header)
	}
	if err != nil {
		w.cancel(nil)
		return response{}, err
	}
	if req.Header = header; len(r.body) > 0 {
		req.Body = io.NopCloser(upload{req.Body, w})
		header.Set("Content-Type", "application/json")
	}
	hc := c.http
	if hc.CheckRedirect == nil || r.descendant {
		hc.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	if r.stream {
		hc.Timeout = 0
	}

	w.timer = time.AfterFunc(silence, func() { w.cancel(errSilent) })
	res, err := hc.Do(req) //nolint:bodyclose // closed through watchedBody
	w.timer.Stop()
	if err != nil {
		defer w.cancel(nil)
		return response{}, w.explain(err)
	}
	body := &watchedBody{res.Body, w}
	if res.Body = body; res.StatusCode/100 != 2 {
		defer body.Close()
		return response{}, responseError(res, header)
	}
	return response{res.Header, body}, nil
}

// checkHeader refuses what net/http would, but as an error that is not retried.
func checkHeader(header http.Header) error {
	for name, values := range header {
		for _, value := range values {
			if strings.ContainsAny(value, "\r\n\x00") {
				return fmt.Errorf("eve: the %s header holds a line break", name)
			}
		}
	}
	return nil
}

// maxReply bounds a JSON reply. The largest is an agent's info.
const maxReply = 16 << 20

// call makes one attempt and decodes its JSON reply.
func call[T any](ctx context.Context, c *Client, r request) (reply T, err error) {
	res, err := c.do(ctx, r)
	if err != nil {
		return reply, err
	}
	defer res.body.Close()
	data, err := io.ReadAll(io.LimitReader(res.body, maxReply+1))
	if err != nil {
		return reply, err
	}
	if len(data) > maxReply {
		return reply, fmt.Errorf("eve: the reply is over the limit of %d bytes", maxReply)
	}
	if err := json.Unmarshal(data, &reply); err != nil {
		// A body that a closing connection cut short looks like this too.
		return reply, &connectionError{cause: fmt.Errorf("the reply is not eve's JSON: %w", err)}
	}
	return reply, nil
}
