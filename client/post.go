package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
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

// An acceptance is the reply to a command.
type acceptance struct {
	Receipt
	Inbox  string        `json:"inbox"`
	Status PrewarmStatus `json:"status"`

	// repeated means that an earlier attempt may have been accepted too.
	repeated bool
}

const (
	retryWindow = 20 * time.Second
	// minAttempts lets a command be repeated even if one silence used the window.
	minAttempts = 3
)

// A fate is what became of an attempt that failed.
type fate int

const (
	// unsent never left this machine.
	unsent fate = iota
	// refused was seen and not accepted.
	refused
	// deferred was not accepted, but the server asks for it again later.
	deferred
	// lost may have been accepted.
	lost
)

// post sends a command until it is accepted or cannot safely be sent again. If
// any attempt may have been accepted, the error includes ErrOutcomeUnknown.
func (c *Client) post(ctx context.Context, cmd command) (acceptance, error) {
	p := poster{client: c, command: cmd, deadline: time.Now().Add(retryWindow)}
	for {
		accepted, err := p.attempt(ctx)
		if err == nil {
			return accepted, nil
		}
		pause, again := p.pauseAfter(ctx, err)
		if !again {
			return acceptance{}, p.explain(err)
		}
		if stopped := pace.Sleep(ctx, pause); stopped != nil {
			return acceptance{}, p.explain(fmt.Errorf("%w; the last attempt: %w", stopped, err))
		}
	}
}

// A poster follows the attempts at one command.
type poster struct {
	client   *Client
	command  command
	deadline time.Time

	attempts int
	fate     fate // of the last one
	inDoubt  bool // any was lost
}

func (p *poster) attempt(ctx context.Context) (acceptance, error) {
	p.attempts++
	p.fate = unsent
	if err := ctx.Err(); err != nil {
		return acceptance{}, err
	}
	cmd := p.command
	var sent progress
	accepted, err := call[acceptance](ctx, p.client, request{method: http.MethodPost, route: cmd.route, header: cmd.header, body: cmd.body, progress: &sent})
	if err != nil {
		p.fate = fateOf(err, &sent)
		p.inDoubt = p.inDoubt || p.fate == lost
		return acceptance{}, err
	}
	if accepted.SessionID != "" {
		p.client.peer.met.Store(true)
	}
	accepted.repeated = p.inDoubt
	return accepted, nil
}

func (p *poster) pauseAfter(ctx context.Context, err error) (pause time.Duration, again bool) {
	// A server that was never reached is not waited for. One that went away with
	// the command in hand may be restarting.
	again = p.fate == deferred || p.command.repeatable && (p.fate == lost || p.fate == unsent && p.inDoubt)
	if !again || ctx.Err() != nil || p.atWrongURL(err) {
		return 0, false
	}
	left := time.Until(p.deadline)
	pause = pace.Backoff(p.attempts, 250*time.Millisecond, 2*time.Second)
	refusal, ok := errors.AsType[*ResponseError](err)
	if !ok || refusal.RetryAfter == 0 {
		return max(min(pause, left), 100*time.Millisecond), left > 0 || p.attempts < minAttempts
	}
	if deadline, ok := ctx.Deadline(); ok {
		left = min(left, time.Until(deadline))
	}
	return max(pause, refusal.RetryAfter), refusal.RetryAfter < left
}

func (p *poster) atWrongURL(err error) bool {
	return errors.Is(err, errNotJSON) && p.attempts >= firstContactAttempts && !p.client.peer.met.Load()
}

func (p *poster) explain(err error) error {
	if p.atWrongURL(err) {
		err = fmt.Errorf("%w: %w", ErrNotEve, err)
	}
	if !p.inDoubt {
		return err
	}
	return fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
}

func fateOf(err error, sent *progress) fate {
	if !sent.mayHaveLeft(err) {
		return unsent
	}
	e, ok := err.(*ResponseError) //nolint:errorlint // one that is wrapped is of another request
	if !ok {
		return lost
	}
	askedToWait := e.Header.Get("Retry-After") != ""
	switch status := e.StatusCode; {
	case e.Is(ErrNotReady):
		return deferred
	case askedToWait && (status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable):
		return deferred
	case status < 500, status == http.StatusNotImplemented, e.Is(ErrRejected):
		return refused
	}
	return lost
}

// progress is how far a request got on its way out.
type progress struct {
	// handedOver is set when the HTTP client takes it, and traced if that reports
	// its steps, as net/http's transports do.
	handedOver, traced, written atomic.Bool
}

func (p *progress) trace(ctx context.Context) context.Context {
	p.handedOver.Store(true)
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:      func(string) { p.traced.Store(true) },
		WroteHeaders: func() { p.written.Store(true) },
	})
}

func (p *progress) mayHaveLeft(err error) bool {
	if !p.handedOver.Load() {
		return false
	}
	if _, answered := err.(*ResponseError); answered || p.written.Load() { //nolint:errorlint // as above
		return true
	}
	return !p.traced.Load() && judge(err) != unreachable
}

func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*ResponseError](err)
	return ok && refusal.StatusCode == status
}
