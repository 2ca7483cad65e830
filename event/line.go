package event

import (
	"errors"

	"github.com/evestore/evestore/internal/enum"
)

// A Line is one decoded line of a stream.
type Line struct {
	Kind LineKind
	// Events holds the events of a commit or a progress line.
	Events []Event
	// Err says what could not be understood. A commit or progress line with an
	// Err still holds everything else.
	Err error
	// Next is where reading continues after this line.
	Next Checkpoint

	text  string
	frame *frame // if set, it surrounds text
}

// Text returns the line as written, without its line ending. It is valid UTF-8.
func (l Line) Text() string {
	if l.frame == nil {
		return l.text
	}
	return l.frame.before + l.text + l.frame.after
}

// LineKind says what a line is.
type LineKind int

// The first three kinds are stored lines, and each takes one position. The
// others come from the transport.
const (
	LineInvalid LineKind = iota
	LineCommit
	LineProgress
	// LineSkipped is a heartbeat, a blank line, an unknown transport record, or
	// a marker that only raises the position.
	LineSkipped
	// LineLeaseEnded asks the reader to reconnect at once.
	LineLeaseEnded
	// LineStreamEnded says that the session has ended and nothing follows.
	LineStreamEnded
)

func (k LineKind) String() string {
	return enum.Name(k, "invalid", "commit", "progress", "skipped", "lease ended", "stream ended")
}

// A Checkpoint is the state of a reader between two lines. To start at line n,
// use Checkpoint{Position: n}. One taken from [Line.Next] also carries the last
// commit's time and any half-read character.
type Checkpoint struct {
	// Position is the number of the next line.
	Position int

	at     Timestamp
	halves *half
}

// What a [Line.Err] may be, for [errors.Is].
var (
	// ErrOldFormat is an event in the format of stream version 26.
	ErrOldFormat = errors.New("event in the format of stream version 26, not 27")
	// ErrSavedEvent is an event as a client saves it, which [ParseSaved] reads.
	ErrSavedEvent = errors.New("a saved event, not a line of a stream")
	// ErrNotUTF8 is a line in which U+FFFD has replaced some bytes.
	ErrNotUTF8 = errors.New("bytes that are not UTF-8 were replaced")
)
