package store

import (
	"context"
	"net/http"
	"sync"

	"github.com/evestore/evestore/client"
)

// messageHeaders are those of a chat's last message, which also serve its reads and
// controls. They override the client's until those may be the newer.
type messageHeaders struct {
	mu       sync.Mutex
	header   http.Header
	outdated bool
}

func (m *messageHeaders) set(header http.Header) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.header = http.Header{}
	for name, values := range header.Clone() {
		m.header[http.CanonicalHeaderKey(name)] = values
	}
	m.outdated = false
}

// yield lets the client's headers win, and reports whether that is a change.
func (m *messageHeaders) yield() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	changed := len(m.header) > 0 && !m.outdated
	m.outdated = true
	return changed
}

func (m *messageHeaders) apply(_ context.Context, header http.Header) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, values := range m.header {
		if !m.outdated || header.Get(name) == "" {
			header[name] = values
		}
	}
	return nil
}

// callerAuth is the newest of a caller's credentials that the server has accepted.
type callerAuth struct {
	mu   sync.Mutex
	auth client.Auth
	// number is that of the Acquire which brought them.
	number uint64
}

// offer reports whether it took the credentials.
func (c *callerAuth) offer(auth client.Auth, number uint64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if number < c.number {
		return false
	}
	c.auth = auth
	c.number = number
	return true
}

func (c *callerAuth) isSet() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.auth != nil
}

func (c *callerAuth) apply(ctx context.Context, header http.Header) error {
	c.mu.Lock()
	auth := c.auth
	c.mu.Unlock()
	if auth == nil {
		return nil
	}
	return auth(ctx, header)
}
