package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/evestore/evestore/internal/pace"
)

// A command is a POST.
type command struct {
	route  []string
	body   []byte
	header http.Header
	// repeatable means that the server acts once, however often it is sent.
	repeatable bool
}

type reply struct {
	Receipt
	Inbox  string        `json:"inbox"`
	Status PrewarmStatus `json:"status"`
}

const (
	retryWindow = 20 * time.Second
	// minAttempts lets a command be repeated even if one silence used the window.
	minAttempts = 3
)

// post sends a command until it is accepted or cannot safely be sent again. If
// any attempt may have been accepted, the error includes ErrOutcomeUnknown.
func (c *Client) post(ctx context.Context, cmd command) (reply, error) {
	deadline := time.Now().Add(retryWindow)
	inDoubt := false
	for attempt := 1; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return reply{}, doubt(err, inDoubt)
		}
		accepted, err := call[reply](ctx, c, request{method: http.MethodPost, route: cmd.route, header: cmd.header, body: cmd.body})
		if err == nil {
			if accepted.SessionID != "" {
				c.peer.met.Store(true)
			}
			return accepted, nil
		}
		lost, unsent := fate(err)
		inDoubt = inDoubt || lost || ctx.Err() != nil
		// A server that was never reached is not waited for. One that went away
		// with the command in hand may be restarting.
		again := errors.Is(err, ErrNotReady) || cmd.repeatable && (lost || unsent && inDoubt)
		left := time.Until(deadline)
		if !again || left <= 0 && attempt >= minAttempts {
			return reply{}, doubt(err, inDoubt)
		}
		_ = pace.Sleep(ctx, min(pace.Backoff(attempt, 250*time.Millisecond, 2*time.Second), left)) // checked above
	}
}

// fate says whether a failed attempt may have been accepted, or never left.
func fate(err error) (lost, unsent bool) {
	if refused, ok := errors.AsType[*ResponseError](err); ok {
		return refused.StatusCode >= 500 && refused.StatusCode != http.StatusNotImplemented, false
	}
	if _, ok := errors.AsType[*connectionError](err); !ok {
		return false, false
	}
	unsent = judge(err) != passing
	return !unsent, unsent
}

func doubt(err error, inDoubt bool) error {
	if !inDoubt {
		return err
	}
	return fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
}

func hasStatus(err error, status int) bool {
	refused, ok := errors.AsType[*ResponseError](err)
	return ok && refused.StatusCode == status
}
