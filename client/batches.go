package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/pace"
)

// A Batch is the lines that arrived together, or news of the connection. One that
// says nothing else is a heartbeat.
type Batch struct {
	// Lines holds what advances the position. The slice and the lines' Events
	// are reused for the next batch.
	Lines []event.Line
	// Key identifies a child's stream, however it was reached.
	Key string
	// Opened marks the first batch of a connection, which has no lines. In a
	// bounded read, its Len is how many lines the server has.
	Opened bool
	Len    int
	// Ended means that the session has ended and this batch is the last.
	Ended bool
	// Retry, if set, is a failure after which the read will connect again, at
	// RetryAt. A read that ends with [ErrGaveUp] has a RetryAt too.
	Retry   error
	RetryAt time.Time
}

// Batches is the read that [Reader.Stream] is built on, for stores and relays.
// It starts at from, whatever opts.StartIndex says, and leaves the cursor alone.
func (r *Reader) Batches(ctx context.Context, from event.Checkpoint, opts *StreamOptions) iter.Seq2[Batch, error] {
	o := *cmp.Or(opts, &StreamOptions{})
	o.Reconnect = cmp.Or(o.Reconnect, &r.client.reconnect)
	return func(yield func(Batch, error) bool) {
		rd := read{
			reader:  r,
			opts:    o,
			yield:   yield,
			retrier: retrier{policy: o.Reconnect, peer: r.client.peer},
			at:      from,
			// Only a bounded response says where a tail-relative read begins.
			detour: from.Position < 0,
		}
		rd.run(ctx)
	}
}

// A read is one logical read, over as many connections as it takes.
type read struct {
	reader  *Reader
	opts    StreamOptions
	yield   func(Batch, error) bool
	retrier retrier

	at  event.Checkpoint
	end event.Optional[int] // of a bounded read: the first connection's
	key string
	// detour makes the next connection of a live read a bounded one.
	detour bool
}

// An outcome is how a connection ended, if not by a failure.
type outcome int

const (
	// over is a read that is complete, or whose consumer has stopped.
	over outcome = iota
	// renewed is a connection that has done its part.
	renewed
)

// shortestLease keeps a server that ends every lease at once from causing a hot loop.
const shortestLease = time.Second

var errClosed = errors.New("the server closed the stream")

func (rd *read) run(ctx context.Context) {
	singleShot := rd.opts.Reconnect.Disabled
	for {
		ended, err := rd.connect(ctx)
		switch {
		case err == nil && ended == over:
			return
		case ctx.Err() != nil:
			rd.yield(Batch{}, ctx.Err())
			return
		case singleShot && !rd.opts.Bounded && (err == nil || errors.Is(err, errClosed)):
			return
		case singleShot && err == nil:
			err = &connectionError{errClosed}
		}
		if err != nil && !rd.pauseAfter(ctx, err) {
			return
		}
	}
}

// pauseAfter tells the consumer of a failure, and reports whether the read goes on.
func (rd *read) pauseAfter(ctx context.Context, err error) bool {
	pause, final := rd.retrier.failed(err)
	retryAt := time.Now().Add(pause)
	if final != nil {
		rd.yield(Batch{RetryAt: retryAt}, final)
		return false
	}
	if !rd.yield(Batch{Key: rd.key, Retry: err, RetryAt: retryAt}, nil) {
		return false
	}
	if stopped := pace.Sleep(ctx, time.Until(retryAt)); stopped != nil {
		rd.yield(Batch{}, fmt.Errorf("%w; the last attempt: %w", stopped, err))
		return false
	}
	if errors.Is(err, errSilent) {
		// A proxy that holds a live stream back lets go of one that ends.
		rd.detour = true
	}
	return true
}

// connect reads one response.
func (rd *read) connect(ctx context.Context) (outcome, error) {
	conn, err := rd.reader.open(ctx, rd.at.Position, rd.opts.Bounded || rd.detour, rd.opts.Header)
	if err != nil {
		return over, err
	}
	defer conn.body.Close()
	if rd.key != "" && rd.key != conn.key && len(rd.reader.hops) > 0 {
		return over, altered(errors.ErrUnsupported, "the child's observation key changed")
	}
	rd.key = conn.key
	if !rd.opts.Bounded {
		rd.retrier.connected()
	}
	if rd.at.Position < 0 {
		rd.at.Position = max(0, conn.length+rd.at.Position)
	}
	if !rd.yield(Batch{Key: rd.key, Opened: true, Len: conn.length}, nil) {
		return over, nil
	}
	return rd.consume(ctx, conn)
}

// endOf returns the position at which a connection has done its part.
func (rd *read) endOf(conn connection) int {
	if rd.opts.Bounded {
		rd.end = cmp.Or(rd.end, event.Some(conn.length))
		return rd.end.Value
	}
	if conn.bounded {
		return conn.length
	}
	return math.MaxInt
}

// consume yields a response's lines.
func (rd *read) consume(ctx context.Context, conn connection) (outcome, error) {
	s := sieve{reader: rd.reader, at: rd.at, end: rd.endOf(conn)}
	if s.complete() {
		return rd.reachedEnd(conn), nil
	}
	start := rd.at.Position
	opened := time.Now()
	advanced := opened
	for lines, err := range (event.Reader{From: rd.at, MaxLine: rd.reader.client.maxLine}).Batches(conn.body) {
		if err == io.ErrUnexpectedEOF { //nolint:errorlint // the reader's own, not the body's
			return over, &connectionError{fmt.Errorf("%w inside a line", errClosed)}
		}
		if err != nil {
			return over, err
		}
		kept, err := s.sift(lines)
		if !rd.pass(&s, kept) {
			return over, nil
		}
		switch {
		case err != nil:
			return over, err
		case s.closing == event.LineStreamEnded:
			conn.body.finish()
			return over, nil
		case s.complete():
			return rd.reachedEnd(conn), nil
		case s.closing == event.LineLeaseEnded:
			return rd.renew(conn, time.Since(opened), rd.at.Position > start)
		case !conn.bounded:
		case len(kept) > 0:
			advanced = time.Now()
		case time.Since(advanced) >= silence: // heartbeats, but not the lines that it promised
			return over, &connectionError{errSilent}
		}
	}
	if !conn.bounded || !s.confirm(ctx, conn.length, rd.opts.Header) {
		return over, &connectionError{errClosed}
	}
	if !rd.pass(&s, s.release(nil)) {
		return over, nil
	}
	return rd.reachedEnd(conn), nil
}

// pass hands lines to the consumer, and reports whether it wants more.
func (rd *read) pass(s *sieve, lines []event.Line) bool {
	if len(lines) > 0 {
		rd.at = s.at
		rd.retrier.progressed()
	}
	return rd.yield(Batch{Lines: lines, Key: rd.key, Ended: s.closing == event.LineStreamEnded}, nil)
}

func (rd *read) reachedEnd(conn connection) outcome {
	conn.body.finish()
	if rd.opts.Bounded {
		return over
	}
	rd.detour = false
	return renewed
}

func (rd *read) renew(conn connection, lease time.Duration, advanced bool) (outcome, error) {
	conn.body.finish()
	if lease < shortestLease || conn.bounded && !advanced {
		return over, &connectionError{errClosed}
	}
	rd.retrier.progressed()
	return renewed, nil
}
