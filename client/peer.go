package client

import (
	"crypto/tls"
	"net"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
)

var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	ForceAttemptHTTP2:   true,
	// A connection with a stream on it carries a heartbeat every 10 s.
	HTTP2: &http.HTTP2Config{SendPingTimeout: 12 * time.Second, PingTimeout: 8 * time.Second},
	// eve closes a connection after 5 s, and a POST must not race that.
	IdleConnTimeout: 4 * time.Second,
	// Each child's catch-up leaves a connection for its live stream to take.
	MaxIdleConnsPerHost: 256,
	// Every open stream holds both, and bodies bypass them.
	ReadBufferSize:  1 << 10,
	WriteBufferSize: 1 << 10,
}

// A peer is what a client, and those made from it, have learned of the server.
type peer struct {
	// met is set by the first reply that only eve would give. From then on the
	// URL is known to be right.
	met atomic.Bool
	// anonymous is of the last credentials that were refused an operation id.
	anonymous atomic.Pointer[fingerprint]

	mu    sync.Mutex
	wires map[net.Conn]*wire
}

// A wire is a connection that requests are using. HTTP/2 puts many on one, and
// would put their retries on it too after it has gone dead.
type wire struct {
	conn net.Conn
	// arrivals counts the times that any of its requests got bytes.
	arrivals atomic.Uint64
	requests int // guarded by the peer's lock
}

// join returns the wire of a connection, or nil if it cannot be told from others.
func (p *peer) join(conn net.Conn) *wire {
	if conn == nil || !reflect.ValueOf(conn).Comparable() {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	w := p.wires[conn]
	if w == nil {
		if p.wires == nil {
			p.wires = map[net.Conn]*wire{}
		}
		w = &wire{conn: conn}
		p.wires[conn] = w
	}
	w.requests++
	return w
}

func (p *peer) leave(w *wire) {
	if w == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	w.requests--
	if w.requests == 0 {
		delete(p.wires, w.conn)
	}
}

// cut closes the connection without the farewell of TLS, which would wait on it.
func (w *wire) cut() {
	conn := w.conn
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	_ = conn.Close() // it is of no use either way
}
