package evetest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/evestore/evestore/event"
)

const (
	heartbeat   = `{"$eve":"heartbeat"}` + "\n"
	leaseEnded  = `{"$eve":"stream.lease-ended"}` + "\n"
	streamEnded = `{"$eve":"stream.ended"}` + "\n"
)

func (x *exchange) streamSession() {
	switch session := x.server.Session(x.r.PathValue("id")); {
	case session != nil:
		x.stream(session, session)
	case x.server.opts.Development:
		x.refuse(http.StatusServiceUnavailable, "", "The stream is unavailable.")
	default:
		x.refuse(http.StatusNotFound, "", "There is no such session.")
	}
}

func (x *exchange) streamDescendant() {
	var hops []hop
	text := x.r.URL.Query().Get("children")
	if len(text) > 4096 || json.Unmarshal([]byte(text), &hops) != nil || len(hops) == 0 || len(hops) > 8 {
		x.refuse(http.StatusBadRequest, "", "The children parameter must list 1 to 8 hops.")
		return
	}
	path := []*Session{x.server.Session(x.r.PathValue("id"))}
	for _, step := range hops {
		var next *Session
		if last := path[len(path)-1]; last != nil {
			next = last.child(x.server, step)
		}
		if next == nil {
			x.refuse(http.StatusNotFound, "descendant_unavailable", "There is no such descendant.")
			return
		}
		if slices.Contains(path, next) {
			x.refuse(http.StatusUnprocessableEntity, "cycle", "The path repeats a session.")
			return
		}
		path = append(path, next)
	}
	x.w.Header().Set("X-Eve-Observation-Key", path[len(hops)].key)
	x.stream(path[0], path[len(hops)])
}

func (x *exchange) stream(root, session *Session) {
	query := x.r.URL.Query()
	next, err := strconv.Atoi(cmp.Or(query.Get("startIndex"), "0"))
	if err != nil {
		x.refuse(http.StatusBadRequest, "", "startIndex must be an integer.")
		return
	}
	follow, tail := query.Get("follow"), query.Get("includeTailIndex")
	bounded, live := follow == "false" || follow == "0" || tail == "1" || tail == "true", 1
	if bounded {
		live = 0
	}
	x.server.count(func(n *Stats) { n.OpenStreams, n.LiveStreams = n.OpenStreams+1, n.LiveStreams+live })
	defer x.server.count(func(n *Stats) { n.OpenStreams, n.LiveStreams = n.OpenStreams-1, n.LiveStreams-live })

	fault, refused := x.drawFault(session.id)
	if refused {
		return
	}
	now := session.state()
	if x.server.Session(root.id) != root {
		panic(http.ErrAbortHandler) // it was forgotten after this request had found it
	}
	if now.expired || root.state().expired {
		x.refuse(http.StatusGone, "session_expired", "The session's history has been deleted.")
		return
	}
	if next < 0 {
		next = max(0, len(now.lines)+next)
	}
	h := x.w.Header()
	h.Set("Content-Type", "application/x-ndjson; charset=utf-8")
	h.Set("Cache-Control", "no-store, no-transform")
	h.Set("X-Eve-Session-Id", session.id)
	h.Set("X-Eve-Stream-Format", "ndjson")
	h.Set("X-Eve-Stream-Version", strconv.Itoa(event.StreamVersion))
	if bounded {
		h.Set("X-Eve-Stream-Tail-Index", strconv.Itoa(len(now.lines)-1))
	}
	if fault.Unchunked {
		h.Set("Transfer-Encoding", "identity")
	}
	if relay := x.relay(fault.Kind); relay != nil {
		defer relay.Close()
		x.w = relay
	}
	body := streamBody{exchange: x, fault: fault, next: next}
	body.serve(session, now, bounded)
}

// A streamBody writes one response of a stream route.
type streamBody struct {
	*exchange
	out   *bufio.Writer
	fault Fault
	next  int
}

// write leaves errors to flush, which bufio reports them to.
func (b *streamBody) write(text string) { _, _ = b.out.WriteString(text) }

func (b *streamBody) flush() bool {
	return b.out.Flush() == nil && http.NewResponseController(b.w).Flush() == nil
}

func (b *streamBody) serve(session *Session, now sessionState, bounded bool) {
	b.out = bufio.NewWriterSize(b.w, 32<<10)
	defer b.out.Flush()
	lease, beat := time.NewTimer(b.server.opts.Lease), time.NewTimer(b.server.opts.Heartbeat)
	defer lease.Stop()
	defer beat.Stop()
	restarts := now.restarts
	for b.write(heartbeat); ; now = session.state() {
		if now.restarts != restarts {
			panic(http.ErrAbortHandler)
		}
		for ; b.next < len(now.lines); b.next++ {
			if !b.writeLine(now.lines[b.next]) {
				return
			}
		}
		if now.ended && !bounded {
			b.write(streamEnded)
		}
		if bounded || now.ended || !b.flush() {
			return
		}
		beat.Reset(b.server.opts.Heartbeat)
		select {
		case <-now.grown:
		case <-beat.C:
			b.write(heartbeat)
		case <-lease.C:
			b.write(leaseEnded)
			return
		case <-b.r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}
}
