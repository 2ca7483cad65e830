package client

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"sync"

	"github.com/evestore/evestore/event"
)

// MaxDepth is how many levels below the root a child can be read.
const MaxDepth = 8

// A Cursor is all that is needed to continue with a session. Save it whole.
type Cursor struct {
	SessionID string `json:"sessionId"`
	// StreamIndex is the number of the next line to read.
	StreamIndex int `json:"streamIndex"`
	// Inbox is an opaque hint from the server that makes sends faster.
	Inbox string `json:"inbox,omitzero"`
}

// A Reader reads the stream of one session or descendant, and keeps a cursor.
type Reader struct {
	client *Client
	root   string
	hops   []hop

	mu     sync.Mutex
	cursor Cursor
}

// A hop is a child, with the line of its parent's stream that opened it.
type hop struct {
	SessionID string `json:"sessionId"`
	Position  int    `json:"position"`
}

// Cursor returns the place after the last whole line that was yielded.
func (r *Reader) Cursor() Cursor {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cursor
}

func (r *Reader) advance(position int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cursor.StreamIndex = max(r.cursor.StreamIndex, position)
}

// Child returns a reader for the child that a child.opened event of this stream
// announced. It reads through the root's server, also if the child is remote.
func (r *Reader) Child(opened event.Event) (*Reader, error) {
	data, ok := opened.Data.(event.ChildOpened)
	if !ok || data.SessionID == "" {
		return nil, fmt.Errorf("eve: a %q event names no child", opened.Type())
	}
	if len(r.hops) >= MaxDepth {
		return nil, fmt.Errorf("eve: a child can be at most %d levels below the root", MaxDepth)
	}
	hops := append(slices.Clip(r.hops), hop{SessionID: data.SessionID, Position: opened.Meta.Position.Line})
	return &Reader{client: r.client, root: r.root, hops: hops, cursor: Cursor{SessionID: data.SessionID}}, nil
}

// StreamOptions configures one read. The zero value follows from the cursor.
type StreamOptions struct {
	// StartIndex replaces the cursor as the first line. With -n the read begins
	// n lines before the end, and leaves the cursor alone.
	StartIndex *int
	// Bounded ends the read at the line that was last when it began.
	Bounded bool
	// Reconnect replaces the client's policy.
	Reconnect *ReconnectPolicy
	// Header overrides the client's headers.
	Header http.Header
}

// Stream yields events and advances the cursor. It ends without an error when
// the session has ended or a bounded read is complete; an error is the last item.
func (r *Reader) Stream(ctx context.Context, opts *StreamOptions) iter.Seq2[event.Event, error] {
	o := *cmp.Or(opts, &StreamOptions{})
	return func(yield func(event.Event, error) bool) {
		start := r.Cursor().StreamIndex
		if o.StartIndex != nil {
			start = *o.StartIndex
		}
		advance := r.advance
		if start < 0 {
			advance = func(int) {}
		}
		for batch, err := range r.Batches(ctx, event.Checkpoint{Position: start}, &o) {
			if err != nil {
				yield(event.Event{}, err)
				return
			}
			for _, line := range batch.Lines {
				for _, e := range line.Events {
					if e.Meta.EndOfLine {
						advance(line.Next.Position)
					}
					if !yield(e, nil) {
						return
					}
				}
				advance(line.Next.Position)
			}
		}
	}
}

// Snapshot returns every event so far, and the cursor just past them. It leaves
// the reader's own cursor alone.
func (r *Reader) Snapshot(ctx context.Context) ([]event.Event, Cursor, error) {
	return r.snapshot(ctx, StreamOptions{})
}

func (r *Reader) snapshot(ctx context.Context, opts StreamOptions) ([]event.Event, Cursor, error) {
	opts.Bounded = true
	var chunks [][]event.Event
	cursor := r.Cursor()
	cursor.StreamIndex = 0
	for batch, err := range r.Batches(ctx, event.Checkpoint{}, &opts) {
		if err != nil {
			return nil, Cursor{}, err
		}
		count := 0
		for _, line := range batch.Lines {
			count += len(line.Events)
		}
		chunk := make([]event.Event, 0, count)
		for _, line := range batch.Lines {
			chunk = append(chunk, line.Events...)
			cursor.StreamIndex = line.Next.Position
		}
		chunks = append(chunks, chunk)
	}
	return slices.Concat(chunks...), cursor, nil
}

// pastAnyEnd starts a bounded read that transfers no lines.
const pastAnyEnd = 1<<31 - 1

// Len returns the number of lines that the stream has now, with a read that
// transfers none of them. It shows too that the server admits the caller.
func (r *Reader) Len(ctx context.Context) (int, error) {
	length := 0
	for batch, err := range r.Batches(ctx, event.Checkpoint{Position: pastAnyEnd}, &StreamOptions{Bounded: true}) {
		if err != nil {
			return 0, err
		}
		if batch.Opened {
			length = batch.Len
		}
	}
	return length, nil
}
