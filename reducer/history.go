package reducer

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
)

// A history is the stream's own text, by position. The strings in the tables
// are slices of it, so keeping it costs little more than keeping them.
type history struct {
	facts persist.Map[int, string]
	// progress has a list for each thing that is not complete yet, under its first
	// position. Later versions append to the same array.
	progress persist.Map[int, []storedLine]
	bytes    int
	lineage  *lineage
}

type storedLine struct {
	position int
	text     string
}

// Events yields the session's events from a line on: every fact, the deltas of
// what is not complete, and each open call's latest progress. It decodes them anew,
// so they are the caller's own.
func (c *Conversation) Events(from int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for line := range c.history.lines(event.Checkpoint{Position: max(from, 0)}, c.view.Position()) {
			for _, e := range line.Events {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// lines decodes the stream from a checkpoint to its end.
func (h *history) lines(from event.Checkpoint, end int) iter.Seq[*event.Line] {
	return func(yield func(*event.Line) bool) {
		reader := event.Reader{From: from}
		for chunk := range h.chunks(from.Position, end) {
			reader.MaxLine = len(chunk)
			for lines := range reader.Batches(bytes.NewReader(chunk)) { //nolint:errcheck // whole lines from memory cannot fail
				for i := range lines {
					if !yield(&lines[i]) {
						return
					}
					reader.From = lines[i].Next
				}
			}
		}
	}
}

// WriteTo writes the lines behind [Conversation.Events] as the server sent them.
// Position markers stand for the lines left out, so the result is a stream that
// folds to the same state. Children are not included.
func (c *Conversation) WriteTo(w io.Writer) (written int64, err error) {
	for chunk := range c.history.chunks(0, c.view.Position()) {
		n, err := w.Write(chunk)
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

// chunks yields the stream in pieces of whole lines, reusing one buffer.
func (h *history) chunks(next, end int) iter.Seq[[]byte] {
	const chunkSize = 32 << 10
	return func(yield func([]byte) bool) {
		var chunk []byte
		for position, text := range h.from(next) {
			chunk = appendGap(chunk, next, position)
			chunk, next = append(append(chunk, text...), '\n'), position+1
			if len(chunk) >= chunkSize {
				if !yield(chunk) {
					return
				}
				chunk = chunk[:0]
			}
		}
		if chunk = appendGap(chunk, next, end); len(chunk) > 0 {
			yield(chunk)
		}
	}
}

// from merges facts and progress.
func (h *history) from(start int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var progress []storedLine
		for _, lines := range h.progress.All() {
			progress = append(progress, lines...)
		}
		slices.SortFunc(progress, func(a, b storedLine) int { return cmp.Compare(a.position, b.position) })
		progressBefore := func(end int) bool {
			for ; len(progress) > 0 && progress[0].position < end; progress = progress[1:] {
				if line := progress[0]; line.position >= start && !yield(line.position, line.text) {
					return false
				}
			}
			return true
		}
		for position, text := range h.facts.From(start) {
			if !progressBefore(position) || !yield(position, text) {
				return
			}
		}
		progressBefore(math.MaxInt)
	}
}

// Size estimates the bytes of memory that the session holds, without its children.
func (c *Conversation) Size() int {
	const perLine = 256 // rows, messages and unescaped text, as measured
	return c.history.bytes + perLine*c.history.facts.Len()
}

// appendGap appends the marker that skips from line next to position, if they differ.
func appendGap(stream []byte, next, position int) []byte {
	if position <= next {
		return stream
	}
	stream = append(stream, `{"$eve":"position","next":`...)
	return append(strconv.AppendInt(stream, int64(position), 10), "}\n"...)
}
