package client

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Do sends a request to one of the agent's own routes, with the client's headers and
// credentials. The request's URL is only a path and perhaps a query, such as
// "/eve/v1/support/threads", so that credentials cannot reach another host.
//
// As with [http.Client.Do], any status is a response, whose body the caller closes.
// The request is made once, and fails if the server is silent for 30 s.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	target, err := c.ownRoute(req.URL)
	var header http.Header
	if err == nil {
		header, err = c.headers(req.Context(), nil)
	}
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close() // err says more
		}
		return nil, err
	}
	override(header, req.Header)

	w := c.watch(req.Context())
	out := req.Clone(w.ctx)
	out.URL = target
	out.Host = ""
	out.Header = header
	if req.Body != nil && req.Body != http.NoBody {
		out.Body = struct {
			io.Reader
			io.Closer
		}{upload{body: req.Body, watchdog: w}, req.Body}
	}
	res, err := c.httpFor(request{}).Do(out)
	if err != nil {
		defer w.stop()
		return nil, w.explain(err)
	}
	w.heard()
	res.Body = &watchedBody{body: res.Body, watchdog: w}
	return res, nil
}

// ownRoute puts a path under /eve/v1 below the agent's own prefix, and any other
// below the base URL.
func (c *Client) ownRoute(given *url.URL) (*url.URL, error) {
	if given.Scheme != "" || given.Host != "" || slices.Contains(strings.Split(given.Path, "/"), "..") {
		return nil, errors.New("eve: the request's URL must be only a path, without any \"..\"")
	}
	path := "/" + strings.TrimPrefix(given.EscapedPath(), "/")
	u := c.base
	if rest, ok := strings.CutPrefix(path, "/eve/v1/"); ok {
		u.RawPath += "/" + rest
	} else {
		u.RawPath = c.mount + path
	}
	u.Path, _ = url.PathUnescape(u.RawPath) // it was escaped just now
	query := c.base.Query()
	maps.Copy(query, given.Query())
	u.RawQuery = query.Encode()
	return &u, nil
}
