package reducer

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/marker"
)

// Replay applies saved events, which must be a prefix of the session's stream.
// It drops an incomplete last line, to be read again. If the events lack their
// beginning or are not of one session, it applies none, and the error is
// [ErrNoBeginning] or [ErrRepeated].
func (r *Reducer) Replay(events []event.Event) error {
	lines, _ := fold.Group(events)
	if err := cmp.Or(checkRepeats(events, lines), r.checkOrder(lines)); err != nil {
		return err
	}
	completed := completions(lines)
	var stream bytes.Buffer
	next := 0
	for _, line := range lines {
		meta := line[len(line)-1].Meta
		if id, ok := progressOf(line[0].Data); ok && meta.Position.Line < completed[id] {
			continue
		}
		text, err := event.MarshalLine(line...)
		if err != nil {
			return fmt.Errorf("saved line %d: %w", meta.Position.Line, err)
		}
		stream.Write(marker.Append(stream.AvailableBuffer(), next, meta.Position.Line))
		stream.Write(append(text, '\n'))
		next = max(meta.Position.Line+1, meta.Next)
		stream.Write(marker.Append(stream.AvailableBuffer(), meta.Position.Line+1, next))
	}
	return r.applyAll(&stream)
}

func (r *Reducer) checkOrder(lines [][]event.Event) error {
	o := order{begun: r.checkpoint.Position > 0}
	for _, line := range lines {
		position := line[0].Meta.Position.Line
		if position < r.checkpoint.Position {
			continue
		}
		if err := o.check(line); err != nil {
			return fmt.Errorf("saved line %d: %w", position, err)
		}
	}
	return nil
}

func (r *Reducer) applyAll(stream *bytes.Buffer) error {
	for batch, err := range (event.Reader{MaxLine: stream.Len()}).Batches(stream) {
		if err != nil {
			return err
		}
		for _, line := range batch {
			r.Apply(line)
		}
	}
	return nil
}

// completions returns the line on which each preview gave way to its value.
// Earlier deltas leave no trace, and they are most of a stream.
func completions(lines [][]event.Event) map[progressID]int {
	completed := map[progressID]int{}
	for _, line := range lines {
		for _, e := range line {
			switch data := e.Data.(type) {
			case event.ContentCompleted:
				completed[previewed(data.PartID, false)] = e.Meta.Position.Line
			case event.CallRequested:
				completed[previewed(data.CallID, true)] = e.Meta.Position.Line
			}
		}
	}
	return completed
}
