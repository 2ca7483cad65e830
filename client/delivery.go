package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"sync/atomic"

	"github.com/evestore/evestore/event"
)

// A Receipt names a command that the server accepted.
type Receipt struct {
	SessionID  string `json:"sessionId"`
	DeliveryID string `json:"deliveryId"`
}

// A Delivery is an accepted command. It can be streamed and asked for its result
// any number of times, also at once. The zero value stands for a command that
// had nothing to act on: it has no events, and its outcome is "ignored".
type Delivery struct {
	Receipt

	reader *Reader
	start  int
	header http.Header
	ends   bool
	known  func(context.Context) (iter.Seq[event.Event], bool)
	result atomic.Pointer[summary]
}

// Stream yields the session's events from the line that admits the delivery to
// the line that settles it, over a connection of its own. If it stops sooner,
// the last item is an error.
func (d *Delivery) Stream(ctx context.Context) iter.Seq2[event.Event, error] {
	if d.reader == nil {
		return func(func(event.Event, error) bool) {}
	}
	return d.within(d.reader.Stream(ctx, &StreamOptions{StartIndex: new(d.start), Header: d.header}))
}

// Via returns the delivery with another source for its result, such as a store
// that is reading the stream anyway. The source waits until the delivery has
// settled or the session has ended, and returns the events since before it was
// sent. If it returns false, the result is read over a connection as usual.
func (d *Delivery) Via(source func(context.Context) (iter.Seq[event.Event], bool)) *Delivery {
	return &Delivery{Receipt: d.Receipt, reader: d.reader, start: d.start, header: d.header, ends: d.ends, known: source}
}

// Result waits until the delivery has settled. A turn that failed is a result,
// with [Result.Err] set; the error here means that the result is not known.
func (d *Delivery) Result(ctx context.Context) (Result, error) {
	if s := d.result.Load(); s != nil {
		return s.get(), nil
	}
	s, err := summarize(d.Receipt, d.events(ctx))
	switch {
	case d.ends && (d.reader == nil || errors.Is(err, ErrExpired) || errors.Is(err, ErrStranded)):
		// An accepted end needs no witness. In production the history is gone within
		// a second, and a stranded session cannot be followed.
		s = &summary{Result: Result{Receipt: d.Receipt, Status: Completed, Outcome: event.Applied, SessionEnded: true}}
	case d.reader == nil:
		s = &summary{Result: Result{Status: Completed, Outcome: event.Ignored}}
	case err != nil:
		return Result{}, err
	}
	d.result.CompareAndSwap(nil, s)
	return d.result.Load().get(), nil
}

func (d *Delivery) events(ctx context.Context) iter.Seq2[event.Event, error] {
	if d.known != nil {
		if events, ok := d.known(ctx); ok {
			return d.within(func(yield func(event.Event, error) bool) {
				events(func(e event.Event) bool { return yield(e, nil) })
			})
		}
	}
	return d.Stream(ctx)
}

// within cuts a stream down to the lines from the delivery's admission to its
// settlement.
func (d *Delivery) within(events iter.Seq2[event.Event, error]) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		var line []event.Event
		admitted, settled, stopped := false, false, ErrIncomplete
		for e, err := range events {
			if err != nil {
				yield(event.Event{}, err)
				return
			}
			ended := false
			switch data := e.Data.(type) {
			case event.DeliveryAdmitted:
				admitted = admitted || data.DeliveryID == d.DeliveryID
			case event.DeliverySettled:
				settled = settled || admitted && data.DeliveryID == d.DeliveryID
			case event.SessionEnded:
				ended, stopped = true, fmt.Errorf("%w: %w", ErrIncomplete, cmp.Or(FailureOf(e), ErrNotActive))
			}
			if line = append(line, e); !e.Meta.EndOfLine && !ended {
				continue
			}
			for _, e := range line {
				if admitted && !yield(e, nil) {
					return
				}
			}
			if line = line[:0]; settled {
				return
			} else if ended {
				break
			}
		}
		yield(event.Event{}, stopped)
	}
}
