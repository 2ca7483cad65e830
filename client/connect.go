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

// A connection is one response of the stream route.
type connection struct {
	body *watchedBody
	tail int // the last line, if the read is bounded
	key  string
}

func (r *Reader) open(ctx context.Context, start int, bounded bool, header http.Header) (connection, error) {
	if r.root == "" {
		return connection{}, errNoSession
	}
	req := request{method: http.MethodGet, route: []string{"session", r.root, "stream"}, query: url.Values{}, header: header, stream: true}
	if req.descendant = len(r.hops) > 0; req.descendant {
		path, err := json.Marshal(r.hops)
		if err != nil {
			return connection{}, err
		}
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
	res, err := r.client.do(ctx, req)
	if err != nil {
		return connection{}, err
	}
	conn := connection{body: res.body, key: res.header.Get("X-Eve-Observation-Key")}
	tail, noTail := strconv.Atoi(res.header.Get("X-Eve-Stream-Tail-Index"))
	switch version := res.header.Get("X-Eve-Stream-Version"); {
	case version == "":
		err = fmt.Errorf("%w: the server names none, and this client speaks %d; is it an eve agent?", ErrUnsupportedVersion, event.StreamVersion)
	case version != strconv.Itoa(event.StreamVersion):
		err = fmt.Errorf("%w: the server speaks %.20s, and this client %d", ErrUnsupportedVersion, version, event.StreamVersion)
	case bounded && (noTail != nil || tail < -1):
		err = fmt.Errorf("%w: the server did not say where the stream ends", errors.ErrUnsupported)
	case req.descendant && (conn.key == "" || len(conn.key) > maxKey):
		err = fmt.Errorf("%w: the server gave no usable observation key for the child", errors.ErrUnsupported)
	default:
		conn.tail = tail
		return conn, nil
	}
	_ = res.body.Close()
	return connection{}, err
}

var errNoSession = errors.New("eve: the session id is empty")
