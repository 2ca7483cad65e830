package event

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"
)

// DefaultMaxLine is the longest line that a [Reader] accepts by default. It is
// twice what eve writes.
const DefaultMaxLine = 16 << 20

// ErrLineTooLong reports a line over the limit. The error names the limit.
var ErrLineTooLong = errors.New("stream line too long")

// A Reader decodes the lines of a stream.
type Reader struct {
	// From is where the input starts. The default is line 0.
	From Checkpoint
	// MaxLine is the longest line in bytes. The default is [DefaultMaxLine].
	MaxLine int
}

const (
	quietBuffer = 512      // held while waiting for a live stream
	busyBuffer  = 32 << 10 // borrowed while data keeps coming
)

type batch struct {
	decoder
	lines []Line
}

var (
	batches = sync.Pool{New: func() any { return new(batch) }}
	buffers = sync.Pool{New: func() any { return new([busyBuffer]byte) }}
)

// Batches reads input to its end and yields its lines, as many at a time as
// have arrived. The slices of lines and of events are reused afterwards; the
// values in them may be kept.
//
// If the input ends inside a line, the fragment is dropped and the error is
// [io.ErrUnexpectedEOF]. For a file as people save it, see reducer.Read.
func (r Reader) Batches(input io.Reader) iter.Seq2[[]Line, error] {
	return func(yield func([]Line, error) bool) {
		at, limit := r.From, cmp.Or(r.MaxLine, DefaultMaxLine)
		buf := lineBuffer{quiet: make([]byte, 0, quietBuffer)}
		defer buf.release()
		for {
			whole, err := buf.read(input, limit)
			if len(whole) > 0 {
				b := batches.Get().(*batch)
				at, err = b.decodeAll(whole, at, limit, err)
				more := len(b.lines) == 0 || yield(b.lines, nil)
				b.recycle()
				if !more {
					return
				}
			}
			if errors.Is(err, ErrLineTooLong) {
				err = fmt.Errorf("%w: line %d is over the limit of %d bytes", err, at.Position, limit)
			}
			if err != nil {
				if err != io.EOF { //nolint:errorlint // only a plain EOF is a clean end
					yield(nil, err)
				}
				return
			}
		}
	}
}

func (b *batch) decodeAll(whole []byte, at Checkpoint, limit int, readErr error) (Checkpoint, error) {
	for data := range bytes.Lines(whole) {
		if data = data[:len(data)-1]; len(data) > 0 && data[len(data)-1] == '\r' {
			data = data[:len(data)-1]
		}
		if len(data) > limit {
			return at, ErrLineTooLong
		}
		b.lines = append(b.lines, Line{})
		line := &b.lines[len(b.lines)-1]
		b.decode(line, data, &at)
		at = line.Next
	}
	return at, readErr
}

// recycle keeps the delta pattern, which serves any stream that it fits. The pool
// lets go of what a batch points at within two collections.
func (b *batch) recycle() {
	b.lines, b.events = b.lines[:0], b.events[:0]
	batches.Put(b)
}

// A lineBuffer collects whole lines. It grows with the traffic and shrinks when
// that stops, so that thousands of quiet streams hold little memory.
type lineBuffer struct {
	quiet []byte
	busy  *[busyBuffer]byte
	data  []byte
	taken int  // bytes of data that the last read returned
	full  bool // the last read filled data
}

// read returns whole lines, newlines included, until the next call.
func (b *lineBuffer) read(input io.Reader, limit int) ([]byte, error) {
	b.makeRoom(limit)
	kept := len(b.data)
	n, err := input.Read(b.data[kept:cap(b.data)])
	b.data, b.full, b.taken = b.data[:kept+n], n >= cap(b.quiet) || kept+n == cap(b.data), 0
	if i := bytes.LastIndexByte(b.data[kept:], '\n'); i >= 0 {
		b.taken = kept + i + 1
	}
	switch rest := len(b.data) - b.taken; {
	case rest > limit+len("\r"):
		err = ErrLineTooLong
	case rest > 0 && err == io.EOF:
		err = io.ErrUnexpectedEOF
	}
	return b.data[:b.taken], err
}

func (b *lineBuffer) makeRoom(limit int) {
	rest := b.data[b.taken:]
	switch {
	case len(rest) < quietBuffer && !b.full:
		b.data = b.quiet[:copy(b.quiet[:quietBuffer], rest)]
		b.release()
	case len(rest) < busyBuffer:
		if b.busy == nil {
			b.busy = buffers.Get().(*[busyBuffer]byte)
		}
		b.data = b.busy[:copy(b.busy[:], rest)]
	case b.taken > 0 || len(rest) == cap(b.data):
		b.data = append(make([]byte, 0, min(4*len(rest), limit+len("\r\n"))), rest...)
	}
}

func (b *lineBuffer) release() {
	if b.busy != nil {
		buffers.Put(b.busy)
		b.busy = nil
	}
}
