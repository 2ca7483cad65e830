package service

import (
	"net/http"
	"time"
)

const (
	// Lease is how long a stream lasts before the caller and their credentials are checked again.
	Lease = time.Minute
	// Heartbeat is the longest that a stream stays silent.
	Heartbeat = 10 * time.Second
	// WritePatience frees the store of a page that has stopped reading.
	WritePatience = 15 * time.Second
)

// BeginEvents sets the headers of a stream of events.
func BeginEvents(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
}

// WriteEvents sends events on their way at once.
func WriteEvents(w http.ResponseWriter, events ...[]byte) error {
	if len(events) == 0 {
		return nil
	}
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(WritePatience)) // not every writer has deadlines
	for _, event := range events {
		if _, err := w.Write(event); err != nil {
			return err
		}
	}
	return control.Flush()
}
