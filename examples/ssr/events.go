package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	frameInterval = 50 * time.Millisecond
	// writeTimeout frees the store of a browser that has stopped reading.
	writeTimeout = 15 * time.Second
)

// streamUpdates brings a page from its bookmark to the present, and keeps it there for one lease.
func (s *server) streamUpdates(w http.ResponseWriter, r *http.Request) error {
	chat, release, err := s.acquire(r)
	if err != nil {
		return err
	}
	defer release()
	screen := newScreen(chatPath(r.PathValue("chat")), withChildren(r.Context(), chat))

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	open := writeEvent(w, "update", screen.resume(r.URL.Query().Get("bookmark")))

	lease, cancel := context.WithTimeout(r.Context(), s.lease)
	defer cancel()
	for snap := range chat.WatchEvery(lease, frameInterval) {
		if u, changed := screen.advance(snap); changed {
			open = writeEvent(w, "update", u)
		}
		if !open || isLost(snap.Connection()) {
			return nil
		}
	}
	if errors.Is(lease.Err(), context.DeadlineExceeded) {
		writeEvent(w, "renew", update{})
	}
	return nil
}

// writeEvent reports whether the browser is still there.
func writeEvent(w http.ResponseWriter, name string, u update) bool {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // not every writer has deadlines
	data := json.NewEncoder(w)
	data.SetEscapeHTML(false)
	fmt.Fprintf(w, "event: %s\ndata: ", name)
	err := data.Encode(u)
	fmt.Fprintln(w)
	return err == nil && control.Flush() == nil
}
