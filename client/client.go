package client

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
)

// Options configures a [Client]. The zero value is ready to use.
type Options struct {
	// Header is sent with every request. Those that would change how a body is
	// transferred, such as Accept-Encoding and Range, are left out.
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
	base      url.URL // with the path that eve's routes go under
	mount     string  // the path that was given
	stubs     []Stub
	header    http.Header
	auth      []Auth
	http      http.Client
	reconnect ReconnectPolicy
	maxLine   int
	logger    *slog.Logger
	peer      *peer
}

// New returns a client for the agent at baseURL. It makes no request.
//
// Routes go under /eve/v1, after the URL's path. The paths /eve/v1, /eve/<name>
// and /eve/<name>/v1 already name the agent. The query is kept.
func New(baseURL string, opts *Options) (*Client, error) {
	opts = cmp.Or(opts, &Options{})
	base, err := parseBase(baseURL)
	if err != nil {
		return nil, err
	}
	if opts.MaxLine < 0 {
		return nil, fmt.Errorf("eve: MaxLine is %d, but cannot be negative", opts.MaxLine)
	}
	mount := strings.TrimSuffix(base.EscapedPath(), "/")
	base.RawPath = routePrefix(mount)
	base.Path, _ = url.PathUnescape(base.RawPath) // it was escaped just now
	c := &Client{
		mount:     mount,
		base:      *base,
		header:    opts.Header.Clone(),
		http:      *cmp.Or(opts.HTTPClient, &http.Client{Transport: transport}),
		reconnect: opts.Reconnect,
		maxLine:   cmp.Or(opts.MaxLine, event.DefaultMaxLine),
		logger:    opts.Logger,
		peer:      new(peer),
	}
	return c.With(opts.Auth), nil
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
