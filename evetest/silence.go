package evetest

import (
	"net"
	"sync/atomic"
)

// Silence makes every connection that is open now lose all that is sent on it, in
// both directions, without closing. New ones work. That is what a laptop finds when
// it wakes on another network.
func (s *Server) Silence() { s.wires.era.Add(1) }

// wires is a listener whose connections work only in the era that they began in.
type wires struct {
	net.Listener
	era atomic.Int64
}

func (l *wires) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &wire{Conn: conn, listener: l, era: l.era.Load()}, nil
}

type wire struct {
	net.Conn
	listener *wires
	era      int64
}

func (w *wire) silent() bool { return w.era != w.listener.era.Load() }

func (w *wire) Read(p []byte) (int, error) {
	for {
		n, err := w.Conn.Read(p)
		if !w.silent() {
			return n, err
		}
		if err != nil {
			return 0, err
		}
	}
}

func (w *wire) Write(p []byte) (int, error) {
	if w.silent() {
		return len(p), nil
	}
	return w.Conn.Write(p)
}
