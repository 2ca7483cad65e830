package evetest

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
)

const heldBytes = 4 << 10

// A relay is a proxy between a stream and its response.
type relay struct {
	http.ResponseWriter
	body io.WriteCloser
}

func (r *relay) Write(p []byte) (int, error) { return r.body.Write(p) }
func (r *relay) Unwrap() http.ResponseWriter { return r.ResponseWriter }
func (r *relay) Close() error                { return r.body.Close() }

// relay returns the proxy that a fault stands for, or nil.
func (x *exchange) relay(kind FaultKind) *relay {
	r := &relay{ResponseWriter: x.w}
	switch {
	case kind == HoldBack:
		r.body = &holder{out: x.w, passes: func(held int) int { return max(held-heldBytes, 0) }}
	case kind == Buffer:
		r.body = &holder{out: x.w, passes: func(held int) int { return held - held%heldBytes }}
	case kind == Compress && strings.Contains(x.r.Header.Get("Accept-Encoding"), "gzip"):
		x.w.Header().Set("Content-Encoding", "gzip")
		r.body = gzip.NewWriter(x.w)
	default:
		return nil
	}
	x.server.count(func(n *Stats) { n.Faults++ })
	return r
}

// A holder passes on only some of what it holds, until it is closed.
type holder struct {
	out    io.Writer
	held   bytes.Buffer
	passes func(held int) int
}

func (h *holder) Write(p []byte) (int, error) {
	h.held.Write(p)
	_, err := h.out.Write(h.held.Next(h.passes(h.held.Len())))
	return len(p), err
}

func (h *holder) Close() error {
	_, err := h.held.WriteTo(h.out)
	return err
}
