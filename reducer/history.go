package reducer

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/marker"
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
	copied   int // see copiedBytes
	lineage  *lineage
}

type storedLine struct {
	position int
	text     string
}

// A KeptLine is one of the lines behind [Conversation.Events], as the server sent it.
type KeptLine struct {
	Position int
	Text     string
	// Preview is 0 for a line that is kept for good. Those that only show an unfinished
	// text or call share a number, which is the same for every reader of the stream.
	Preview int
}

// KeptLines yields the kept lines from a position on, in time that follows their number.
func (c *Conversation) KeptLines(from int) iter.Seq[KeptLine] { return c.history.from(from) }

// Previews returns the numbers that the kept lines of unfinished things have.
func (c *Conversation) Previews() (numbers []int) {
	for first := range c.history.progress.All() {
		numbers = append(numbers, previewNumber(first))
	}
	return numbers
}

func previewNumber(firstPosition int) int { return firstPosition + 1 }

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
		for line := range h.from(next) {
			chunk = marker.Append(chunk, next, line.Position)
			chunk = append(append(chunk, line.Text...), '\n')
			next = line.Position + 1
			if len(chunk) >= chunkSize {
				if !yield(chunk) {
					return
				}
				chunk = chunk[:0]
			}
		}
		if chunk = marker.Append(chunk, next, end); len(chunk) > 0 {
			yield(chunk)
		}
	}
}

// from merges facts and progress.
func (h *history) from(start int) iter.Seq[KeptLine] {
	return func(yield func(KeptLine) bool) {
		progress := h.progressFrom(start)
		progressBefore := func(end int) bool {
			for ; len(progress) > 0 && progress[0].Position < end; progress = progress[1:] {
				if !yield(progress[0]) {
					return false
				}
			}
			return true
		}
		for position, text := range h.facts.From(start) {
			if !progressBefore(position) || !yield(KeptLine{Position: position, Text: text}) {
				return
			}
		}
		progressBefore(math.MaxInt)
	}
}

func (h *history) progressFrom(start int) (progress []KeptLine) {
	for first, lines := range h.progress.All() {
		skipped := sort.Search(len(lines), func(i int) bool { return lines[i].position >= start })
		progress = slices.Grow(progress, len(lines)-skipped)
		for _, line := range lines[skipped:] {
			progress = append(progress, KeptLine{Position: line.position, Text: line.text, Preview: previewNumber(first)})
		}
	}
	slices.SortFunc(progress, func(a, b KeptLine) int { return cmp.Compare(a.Position, b.Position) })
	return progress
}
