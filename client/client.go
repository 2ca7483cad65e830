package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Options configures a [Client]. The zero value is ready to use.
type Options struct {
	// Header is sent with every request.
	Header http.Header
	// Auth runs before every request, after Header is applied.
	Auth Auth
	// HTTPClient makes the requests. Its Timeout is not applied to streams.
	// Redirects are refused unless it has a CheckRedirect, and always for a
	// child's stream.
	HTTPClient *http.Client
	// Reconnect is the default policy for reads.
	Reconnect ReconnectPolicy
	// MaxLine is the longest stream line in bytes. The default is 16 MiB.
	MaxLine int
	// Logger, if set, is told of each line that could not be understood.
	Logger *slog.Logger
}

// A Client reaches one agent.
type Client struct {
	base      url.URL
	header    http.Header
	auth      []Auth
	http      http.Client
	reconnect ReconnectPolicy
	maxLine   int
	logger    *slog.Logger
}

var transport = &http.Transport{
	Proxy:             http.ProxyFromEnvironment,
	ForceAttemptHTTP2: true,
	// eve closes a connection after 5 s, and a POST must not race that.
	IdleConnTimeout: 4 * time.Second,
	// Each child's catch-up leaves a connection for its live stream to take.
	MaxIdleConnsPerHost: 256,
	// Every open stream holds both, and bodies bypass them.
	ReadBufferSize: 1 << 10, WriteBufferSize: 1 << 10,
}

// New returns a client for the agent at baseURL. It makes no request.
//
// Routes go under /eve/v1, after the URL's path. The paths /eve/v1, /eve/<name>
// and /eve/<name>/v1 already name the agent. The query is kept.
func New(baseURL string, opts *Options) (*Client, error) {
	o := cmp.Or(opts, &Options{})
	base, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil {
		// The URL stays out of the error, since it may hold credentials.
		return nil, errors.New("eve: the base URL is not a valid URL")
	}
	if base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("eve: the base URL must begin with http:// or https:// and name a host")
	}
	if o.MaxLine < 0 {
		return nil, fmt.Errorf("eve: MaxLine is %d, but cannot be negative", o.MaxLine)
	}
	c := &Client{
		base: *base, header: o.Header.Clone(), http: *cmp.Or(o.HTTPClient, &http.Client{Transport: transport}),
		reconnect: o.Reconnect, maxLine: o.MaxLine, logger: o.Logger,
	}
	c.base.Fragment = ""
	c.base.RawPath = routePrefix(base.EscapedPath())
	c.base.Path, _ = url.PathUnescape(c.base.RawPath) // it was escaped just now
	return c.With(o.Auth), nil
}

var (
	versioned = regexp.MustCompile(`^/eve(/[a-z0-9][a-z0-9_-]*)?/v1$`)
	named     = regexp.MustCompile(`^/eve/[a-z0-9][a-z0-9_-]*$`)
)

func routePrefix(path string) string {
	switch path = strings.TrimSuffix(path, "/"); {
	case versioned.MatchString(path):
		return path
	case named.MatchString(path):
		return path + "/v1"
	}
	return path + "/eve/v1"
}

// With returns a client that also applies auth to every request, after the
// credentials that c has. Both share their connections.
func (c *Client) With(auth Auth) *Client {
	with := *c
	if auth != nil {
		with.auth = append(slices.Clip(c.auth), auth)
	}
	return &with
}

// Attach returns a handle on an existing session. It makes no request.
func (c *Client) Attach(at Cursor) *Session {
	return &Session{Reader: Reader{client: c, root: at.SessionID, cursor: at}}
}

func (c *Client) url(route []string, query url.Values) string {
	u := c.base
	for _, segment := range route {
		u.Path += "/" + segment
		u.RawPath += "/" + escapeSegment(segment)
	}
	if len(query) > 0 {
		merged := c.base.Query()
		maps.Copy(merged, query)
		u.RawQuery = merged.Encode()
	}
	return u.String()
}

// escapeSegment keeps an id to one path segment.
func escapeSegment(id string) string {
	if strings.Trim(id, ".") == "" {
		return strings.Repeat("%2E", len(id))
	}
	return strings.ReplaceAll(url.QueryEscape(id), "+", "%20")
}

// headers resolves a request's headers. Later sources win.
func (c *Client) headers(ctx context.Context, extra http.Header) (http.Header, error) {
	h := http.Header{}
	override(h, c.header)
	for _, auth := range c.auth {
		if err := auth(ctx, h); err != nil {
			return nil, fmt.Errorf("eve: getting credentials: %w", err)
		}
	}
	override(h, extra)
	return h, nil
}

func override(h, with http.Header) {
	for name, values := range with {
		h[http.CanonicalHeaderKey(name)] = slices.Clone(values)
	}
}
