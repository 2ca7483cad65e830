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
	"github.com/evestore/evestore/internal/witness"
	"github.com/evestore/evestore/view"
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

	session   *Session
	reconnect *ReconnectPolicy
	start     int
	header    http.Header
	ends      bool
	witness   witness.Witness
	result    atomic.Pointer[summary]
}

// Stream yields the session's events from the line that admits the delivery to
// the line that settles it, over a connection of its own. If it stops sooner,
// the last item is an error.
func (d *Delivery) Stream(ctx context.Context) iter.Seq2[event.Event, error] {
	if d.session == nil {
		return func(func(event.Event, error) bool) {}
	}
	return d.within(d.session.Stream(ctx, &StreamOptions{StartIndex: new(d.start), Header: d.header, Reconnect: d.reconnect}))
}

// Result waits until the delivery has settled. A turn that failed is a result,
// with [Result.Err] set; the error here means that the result is not known.
func (d *Delivery) Result(ctx context.Context) (Result, error) {
	if s := d.result.Load(); s != nil {
		return s.get(), nil
	}
	s, err := d.summarize(ctx)
	switch {
	case d.ends && (d.session == nil || isOver(err)):
		// An accepted end needs no proof. In production the history is gone within
		// a second, and a stranded session cannot be followed.
		s = &summary{Result: Result{Receipt: d.Receipt, Status: Completed, Outcome: event.Applied, SessionEnded: true}}
	case d.session == nil:
		s = &summary{Result: Result{Status: Completed, Outcome: event.Ignored}}
	case err != nil:
		return Result{}, err
	}
	d.result.CompareAndSwap(nil, s)
	return d.result.Load().get(), nil
}

func isOver(err error) bool {
	return errors.Is(err, ErrExpired) || errors.Is(err, ErrStranded) || errors.Is(err, ErrNotActive)
}

func (d *Delivery) summarize(ctx context.Context) (*summary, error) {
	var account *witness.Account
	if d.witness.Await != nil {
		account = d.witness.Await(ctx, d.DeliveryID)
	}
	events := d.Stream(ctx)
	if account != nil {
		events = d.within(account.Events)
	}
	s, err := summarize(d.Receipt, events)
	if err != nil {
		return nil, err
	}
	switch {
	case !s.blocked():
	case account != nil:
		s.view = account.View
	case s.partial:
		// Some of what it waits for was asked before it was sent.
		all, _, err := d.session.snapshot(ctx, StreamOptions{Header: d.header, Reconnect: d.reconnect})
		if err != nil {
			return nil, err
		}
		s.view = view.Of(all...)
	}
	for _, ask := range s.view.OpenInteractions(view.InteractionFilter{Kind: event.RequestSignIn}) {
		d.session.signIns.Store(ask.InteractionID, true)
	}
	return s, nil
}

// A stage is how far a stream has shown a delivery.
type stage int

const (
	unseen stage = iota
	admitted
	settled
)

func (d *Delivery) stageAfter(e event.Event, before stage) stage {
	switch data := e.Data.(type) {
	case event.DeliveryAdmitted:
		if before == unseen && data.DeliveryID == d.DeliveryID {
			return admitted
		}
	case event.DeliverySettled:
		if before == admitted && data.DeliveryID == d.DeliveryID {
			return settled
		}
	}
	return before
}

// within cuts a stream down to the lines from the delivery's admission to its
// settlement.
func (d *Delivery) within(events iter.Seq2[event.Event, error]) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		var line []event.Event
		reached := unseen
		for e, err := range events {
			if err != nil {
				yield(event.Event{}, err)
				return
			}
			reached = d.stageAfter(e, reached)
			line = append(line, e)
			_, ended := e.Data.(event.SessionEnded)
			if !e.Meta.EndOfLine && !ended {
				continue
			}
			for _, e := range line {
				if reached != unseen && !yield(e, nil) {
					return
				}
			}
			line = line[:0]
			if reached == settled {
				return
			}
			if ended {
				yield(event.Event{}, fmt.Errorf("%w: %w", ErrIncomplete, cmp.Or(failureOf(e), ErrNotActive)))
				return
			}
		}
		yield(event.Event{}, ErrIncomplete)
	}
}
