package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
)

// A sieve picks, from the lines of one response, those that advance the position.
//
// A stored line that cannot be understood takes a position like any other. But a
// proxy that loses its upstream may end the body with an error page, and counting
// that would skip as many real lines. So such lines are held in doubt until eve is
// heard again behind them.
type sieve struct {
	reader *Reader
	at     event.Checkpoint
	end    int
	// closing is the record that closed the response, if one has.
	closing event.LineKind

	doubted      []event.Line
	doubtedBytes int
}

func (s *sieve) complete() bool { return s.at.Position >= s.end }

// sift returns the lines that count, in the place of those that it is given.
func (s *sieve) sift(lines []event.Line) ([]event.Line, error) {
	kept := lines[:0]
	for i := range lines {
		line := &lines[i]
		if line.Kind == event.LineInvalid {
			if err := s.doubt(line); err != nil {
				return kept, err
			}
			continue
		}
		if len(s.doubted) > 0 && strings.TrimSpace(line.Text()) == "" {
			continue
		}
		kept = s.release(kept)
		if s.complete() {
			break
		}
		if line.Kind == event.LineLeaseEnded || line.Kind == event.LineStreamEnded {
			s.closing = line.Kind
			break
		}
		if s.count(line) {
			kept = append(kept, *line)
		}
	}
	return kept, nil
}

func (s *sieve) count(line *event.Line) bool {
	if s.complete() || line.Next.Position <= s.at.Position {
		return false
	}
	if log := s.reader.client.logger; log != nil && line.Err != nil {
		log.Warn("eve: a stream line was not understood", "session", s.reader.Cursor().SessionID, "line", s.at.Position, "error", line.Err)
	}
	s.at = line.Next
	return true
}

func (s *sieve) doubt(line *event.Line) error {
	if errors.Is(line.Err, event.ErrOldFormat) {
		return fmt.Errorf("%w: line %d is an %w", ErrUnsupportedVersion, line.Next.Position-1, line.Err)
	}
	const perLine = 256
	if s.doubtedBytes > s.reader.client.maxLine+64*perLine {
		return altered(nil, "from line %d on, the reply is not eve's stream", s.at.Position)
	}
	s.doubted = append(s.doubted, *line)
	s.doubtedBytes += perLine + len(line.Text())
	return nil
}

// confirm reports whether the lines in doubt really end a stream of that length. No
// line can come behind them, so it asks for the last one again, by itself.
func (s *sieve) confirm(ctx context.Context, length int, header http.Header) bool {
	if len(s.doubted) == 0 {
		return false
	}
	last := s.doubted[len(s.doubted)-1]
	if last.Next.Position != length {
		return false
	}
	conn, err := s.reader.open(ctx, length-1, true, header)
	if err != nil {
		return false
	}
	defer conn.body.Close()
	count := 0
	for lines, err := range (event.Reader{MaxLine: s.reader.client.maxLine}).Batches(conn.body) {
		if err != nil {
			return false
		}
		for _, line := range lines {
			if line.Kind == event.LineSkipped {
				continue
			}
			if count > 0 || line.Text() != last.Text() {
				return false
			}
			count++
		}
	}
	return count == 1
}

// release adds the lines in doubt to kept.
func (s *sieve) release(kept []event.Line) []event.Line {
	if len(s.doubted) == 0 {
		return kept
	}
	kept = slices.Clip(kept) // or it would overwrite lines that have yet to be sifted
	for i := range s.doubted {
		if s.count(&s.doubted[i]) {
			kept = append(kept, s.doubted[i])
		}
	}
	s.doubted = nil
	s.doubtedBytes = 0
	return kept
}
