package reducer

import (
	"errors"
	"fmt"

	"github.com/evestore/evestore/event"
)

// Why saved events or a saved stream are not one session from its start, for [errors.Is].
var (
	ErrNoBeginning = errors.New("the stream was saved without its beginning")
	ErrRepeated    = errors.New("the stream was saved twice, or with another session's")
)

// An order follows events to see that they are one session's, from its start.
type order struct{ begun bool }

// check takes the events of the next line.
func (o *order) check(line []event.Event) error {
	for _, e := range line {
		_, starts := e.Data.(event.SessionStarted)
		switch {
		case starts && o.begun:
			return fmt.Errorf("%w: the session starts again", ErrRepeated)
		case !starts && !o.begun && !opensScript(e):
			return fmt.Errorf("%w: its first event is %.40q, not session.started", ErrNoBeginning, e.Type())
		}
		o.begun = true
	}
	return nil
}

// opensScript reports whether a stream that a test wrote may begin with the event.
// Nothing after it refers to what came before.
func opensScript(e event.Event) bool {
	switch e.Data.(type) {
	case event.DeliveryAdmitted, event.TurnStarted:
		return e.Meta.Position.Line == 0
	}
	return false
}

// checkRepeats allows an event to be saved twice, but not two to share a position.
func checkRepeats(events []event.Event, lines [][]event.Event) error {
	kept := 0
	for _, line := range lines {
		kept += len(line)
	}
	if kept == len(events) {
		return nil
	}
	seen := make(map[event.Position]*event.Event, len(events))
	for i := range events {
		e := &events[i]
		first := seen[e.Meta.Position]
		if first == nil {
			seen[e.Meta.Position] = e
		} else if !isSame(first, e) {
			return fmt.Errorf("%w: two events differ at line %d, index %d", ErrRepeated, e.Meta.Position.Line, e.Meta.Position.Index)
		}
	}
	return nil
}

// isSame leaves out what depends on the reader: the time of progress, and how a delta's
// characters were joined.
func isSame(a, b *event.Event) bool {
	return a.Type() == b.Type() && (a.IsProgress() || a.Meta.At == b.Meta.At)
}
