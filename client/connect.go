package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/evestore/evestore/event"
)

const maxKey = 8192

var errNoSession = errors.New("eve: the session id is empty")

// A connection is one response of the stream route.
type connection struct {
	body    *watchedBody
	bounded bool
	length  int // of the stream, if bounded
	key     string
}

func (r *Reader) open(ctx context.Context, start int, bounded bool, header http.Header) (connection, error) {
	if r.root == "" {
		return connection{}, errNoSession
	}
	req := r.streamRequest(start, bounded)
	req.header = header
	res, err := r.client.do(ctx, req)
	if err != nil {
		return connection{}, err
	}
	conn, err := accept(req, res)
	if err != nil {
		_ = res.body.Close() // err says more
		return connection{}, err
	}
	r.client.peer.met.Store(true)
	return conn, nil
}

func (r *Reader) streamRequest(start int, bounded bool) request {
	req := request{
		method: http.MethodGet,
		route:  []string{"session", r.root, "stream"},
		query:  url.Values{},
		stream: true,
		live:   !bounded,
	}
	if len(r.hops) > 0 {
		path, _ := json.Marshal(r.hops) // strings and numbers always marshal
		req.descendant = true
		req.route = []string{"session", r.root, "descendants", "stream"}
		req.query.Set("children", string(path))
	}
	if start != 0 {
		req.query.Set("startIndex", strconv.Itoa(start))
	}
	if bounded {
		req.query.Set("follow", "false")
		req.query.Set("includeTailIndex", "1")
	}
	return req
}

// accept checks that a response is the stream that was asked for, as eve sends it.
func accept(req request, res response) (connection, error) {
	conn := connection{body: res.body, bounded: !req.live, key: res.header.Get("X-Eve-Observation-Key")}
	version := res.header.Get("X-Eve-Stream-Version")
	if version == "" {
		return conn, altered(ErrUnsupportedVersion, "the reply is not eve's stream: it names no stream version, and its type is %.40q", res.header.Get("Content-Type"))
	}
	if version != strconv.Itoa(event.StreamVersion) {
		return conn, fmt.Errorf("%w: the server speaks %.20s, and this client %d", ErrUnsupportedVersion, version, event.StreamVersion)
	}
	if res.status == http.StatusPartialContent {
		return conn, altered(errors.ErrUnsupported, "the reply is only a part of the stream")
	}
	encoding := res.header.Get("Content-Encoding")
	if encoding != "" && encoding != "identity" {
		return conn, altered(errors.ErrUnsupported, "the stream is compressed with %.20q, which was not asked for", encoding)
	}
	if req.descendant && (conn.key == "" || len(conn.key) > maxKey) {
		return conn, altered(errors.ErrUnsupported, "the server gave no usable observation key for the child")
	}
	if !conn.bounded {
		return conn, nil
	}
	tail, err := strconv.Atoi(res.header.Get("X-Eve-Stream-Tail-Index"))
	if err != nil || tail < -1 {
		return conn, altered(errors.ErrUnsupported, "the server did not say where the stream ends")
	}
	conn.length = tail + 1
	return conn, nil
}

// altered describes a reply that eve would not have sent as it came.
func altered(kind error, format string, args ...any) error {
	return &setupError{text: fmt.Sprintf(format, args...), kind: kind}
}
