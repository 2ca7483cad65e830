package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

type request struct {
	method string
	route  []string
	query  url.Values
	header http.Header
	body   []byte
	// stream and descendant take the caller's overall timeout and redirects away.
	stream, descendant bool
	// live asks for no compression, since a compressor holds lines back.
	live bool
	// progress, if set, is told how far the request gets.
	progress *progress
}

type response struct {
	status int
	header http.Header
	body   *watchedBody
}

// do makes one attempt. Unless it fails, the caller closes the body.
func (c *Client) do(ctx context.Context, r request) (response, error) {
	header, err := c.headers(ctx, r.header)
	if err != nil {
		return response{}, err
	}
	if r.progress != nil {
		ctx = r.progress.trace(ctx)
	}
	w := c.watch(ctx)
	req, err := http.NewRequestWithContext(w.ctx, r.method, c.url(r.route, r.query), bytes.NewReader(r.body))
	if err != nil {
		w.stop()
		return response{}, w.explain(err)
	}
	req.Header = header
	if len(r.body) > 0 {
		req.Body = io.NopCloser(upload{body: req.Body, watchdog: w})
		header.Set("Content-Type", "application/json")
	}
	if r.live {
		header.Set("Accept-Encoding", "identity")
	}

	res, err := c.httpFor(r).Do(req) //nolint:bodyclose // closed through watchedBody
	if err != nil {
		defer w.stop()
		return response{}, w.explain(err)
	}
	w.heard()
	got := response{status: res.StatusCode, header: res.Header, body: &watchedBody{body: res.Body, watchdog: w}}
	if res.StatusCode/100 != 2 {
		defer got.body.Close()
		return response{}, c.refusal(got, header)
	}
	return got, nil
}

func (c *Client) httpFor(r request) *http.Client {
	hc := c.http
	if hc.CheckRedirect == nil || r.descendant {
		hc.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	if r.stream {
		hc.Timeout = 0
	}
	return &hc
}

// maxReply bounds a JSON reply. The largest is an agent's info.
const maxReply = 16 << 20

var errNotJSON = errors.New("the reply is not eve's JSON")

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
		return reply, &connectionError{fmt.Errorf("%w: %w", errNotJSON, err)}
	}
	return reply, nil
}
