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

// A Batch is the lines that arrived together, or news of the connection.
type Batch struct {
	// Lines holds what advances the position. The slice and the lines' Events
	// are reused for the next batch. It is empty when a connection opens.
	Lines []event.Line
	// Key identifies a child's stream, however it was reached.
	Key string
	// Ended means that the session has ended and this batch is the last.
	Ended bool
	// Retry, if set, is a failure after which the read will connect again.
	Retry error
}

// Batches is the read that [Reader.Stream] is built on, for stores and relays.
// It starts at from, whatever opts.StartIndex says, and leaves the cursor alone.
func (r *Reader) Batches(ctx context.Context, from event.Checkpoint, opts *StreamOptions) iter.Seq2[Batch, error] {
	o := *cmp.Or(opts, &StreamOptions{})
	o.Reconnect = cmp.Or(o.Reconnect, &r.client.reconnect)
	return func(yield func(Batch, error) bool) {
		rd := read{Reader: r, StreamOptions: o, at: from, yield: yield}
		if err := rd.run(ctx); err != nil && !errors.Is(err, errStopped) {
			yield(Batch{}, err)
		}
	}
}

// A read is one logical read, over as many connections as it takes.
type read struct {
	*Reader
	StreamOptions
	yield func(Batch, error) bool

	at        event.Checkpoint
	end       event.Optional[int] // of a bounded read: the first connection's
	key       string
	refusals  int  // failures to open, in a row
	setbacks  int  // failures of any kind since the last progress
	reconnect bool // the server asked for it
}

var (
	errStopped = errors.New("the consumer stopped")
	errClosed  = errors.New("the server closed the stream")
)

func (rd *read) run(ctx context.Context) error {
	policy := rd.Reconnect
	for {
		rd.reconnect = false
		err := rd.connect(ctx)
		switch {
		case err == nil && (!rd.reconnect || policy.Disabled && !rd.Bounded):
			return nil
		case ctx.Err() != nil && !errors.Is(err, errStopped):
			return ctx.Err()
		case err == nil && !policy.Disabled:
			continue
		case policy.Disabled && !rd.Bounded && errors.Is(err, errClosed):
			return nil
		case !policy.retries(err):
			return cmp.Or[error](err, &connectionError{cause: errClosed})
		}
		rd.setbacks++
		if rd.refusals >= policy.attempts() || rd.Bounded && rd.setbacks >= policy.attempts() {
			return fmt.Errorf("%w after %d attempts: %w", ErrGaveUp, policy.attempts(), err)
		}
		if !rd.yield(Batch{Key: rd.key, Retry: err}, nil) {
			return nil
		}
		if err := pace.Sleep(ctx, policy.delay(rd.setbacks)); err != nil {
			return err
		}
	}
}

// connect reads one response. It returns nil when the read is complete, or when
// it has set reconnect.
func (rd *read) connect(ctx context.Context) error {
	// Only a bounded response says where a tail-relative read begins.
	bounded := rd.Bounded || rd.at.Position < 0
	conn, err := rd.open(ctx, rd.at.Position, bounded, rd.Header)
	if err != nil {
		rd.refusals++
		return err
	}
	defer conn.body.Close()
	if rd.key != "" && rd.key != conn.key && len(rd.hops) > 0 {
		return fmt.Errorf("%w: the child's observation key changed", errors.ErrUnsupported)
	}
	rd.refusals, rd.key = 0, conn.key
	if rd.at.Position < 0 {
		rd.at.Position = max(0, conn.tail+1+rd.at.Position)
	}
	end := math.MaxInt
	if bounded {
		rd.end = cmp.Or(rd.end, event.Some(conn.tail+1))
		end = rd.end.Value
	}
	if !rd.yield(Batch{Key: rd.key}, nil) {
		return errStopped
	}
	if rd.at.Position < end {
		if err := rd.consume(conn.body, end); err != nil {
			return err
		}
	}
	conn.body.finish()
	rd.reconnect = rd.reconnect || rd.at.Position >= end && !rd.Bounded
	return nil
}

// consume yields a response's lines up to the position end.
func (rd *read) consume(body io.Reader, end int) error {
	opened, start := time.Now(), rd.at.Position
	for lines, err := range (event.Reader{From: rd.at, MaxLine: rd.client.maxLine}).Batches(body) {
		if err == io.ErrUnexpectedEOF { //nolint:errorlint // the reader's own, not the body's
			return &connectionError{cause: fmt.Errorf("%w inside a line", errClosed)}
		} else if err != nil {
			return err
		}
		kept, last, err := rd.sift(lines, end)
		ended := last == event.LineStreamEnded
		if (len(kept) > 0 || ended) && !rd.yield(Batch{Lines: kept, Key: rd.key, Ended: ended}, nil) {
			return errStopped
		}
		if err != nil || ended || rd.at.Position >= end {
			return err
		}
		if last == event.LineLeaseEnded {
			// A lease that ends at once and for nothing must not make a hot loop.
			if rd.reconnect = rd.at.Position > start || time.Since(opened) >= time.Second; !rd.reconnect {
				break
			}
			rd.setbacks = 0
			return nil
		}
	}
	return &connectionError{cause: errClosed}
}

// sift keeps the lines that advance the position, up to end or to a record that
// closes the response. It returns the kind of the last line that it looked at.
func (rd *read) sift(lines []event.Line, end int) (kept []event.Line, last event.LineKind, err error) {
	kept = lines[:0]
	for i := 0; i < len(lines) && rd.at.Position < end && last < event.LineLeaseEnded; i++ {
		line := &lines[i]
		if last = line.Kind; line.Err != nil {
			if errors.Is(line.Err, event.ErrOldFormat) {
				return kept, last, fmt.Errorf("%w: line %d is an %w", ErrUnsupportedVersion, rd.at.Position, line.Err)
			}
			if log := rd.client.logger; log != nil {
				log.Warn("eve: a stream line was not understood", "session", rd.Cursor().SessionID, "line", rd.at.Position, "error", line.Err)
			}
		}
		if line.Next.Position > rd.at.Position {
			if rd.at, rd.setbacks, kept = line.Next, 0, lines[:len(kept)+1]; len(kept) <= i {
				kept[len(kept)-1] = *line
			}
		}
	}
	return kept, last, nil
}
