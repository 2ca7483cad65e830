package client

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/evestore/evestore/internal/pace"
)

// ReconnectPolicy says how a read gets over failures. The zero value is the
// default. Pauses have jitter, start again from BaseDelay after progress, and are
// no shorter than a Retry-After header asks, up to 5 minutes.
type ReconnectPolicy struct {
	// Disabled makes a read use one request and end with it.
	Disabled bool
	// MaxAttempts bounds the tries at opening a connection, and the drops in a
	// row of a bounded read. A live read may drop any number of times. The default
	// is 12, or 4 at an address that has never been reached.
	MaxAttempts int
	// BaseDelay doubles up to MaxDelay. The defaults are 250 ms and 5 s.
	BaseDelay, MaxDelay time.Duration
	// Statuses, if set, lists the only statuses to retry. The default is all but
	// eve's definite answers.
	Statuses []int
}

const (
	defaultAttempts = 12
	maxRetryAfter   = 5 * time.Minute

	// A wrong URL has this many attempts, within this time.
	firstContactAttempts = 4
	firstContactWindow   = 2 * time.Second
	// unknownWindow is how long a session must be unknown to count as gone.
	unknownWindow = 4 * time.Second
)

func (p *ReconnectPolicy) delay(failures int) time.Duration {
	base := cmp.Or(max(p.BaseDelay, 0), 250*time.Millisecond)
	limit := cmp.Or(max(p.MaxDelay, 0), max(base, 5*time.Second))
	return pace.Backoff(failures, base, limit)
}

// retries reports whether the policy allows another attempt at all.
func (p *ReconnectPolicy) retries(err error, v verdict) bool {
	if p.Disabled {
		return false
	}
	refused, ok := err.(*ResponseError) //nolint:errorlint // one inside an Auth's error is of another request
	if ok && p.Statuses != nil {
		return slices.Contains(p.Statuses, refused.StatusCode) && !refused.Is(ErrStranded)
	}
	return v != definite
}

// A retrier follows the failures of one read.
type retrier struct {
	policy *ReconnectPolicy
	peer   *peer

	setbacks int // failures since the last progress, which lengthen the pause
	attempts int // those of them that count towards MaxAttempts

	// The last verdict, how often it has come in a row, and since when.
	verdict verdict
	repeats int
	since   time.Time
}

func (r *retrier) progressed() {
	r.setbacks = 0
	r.connected()
}

func (r *retrier) connected() {
	r.attempts = 0
	r.repeats = 0
}

// failed returns the pause before the next attempt, and the error that ends the
// read if there is to be none.
func (r *retrier) failed(err error) (pause time.Duration, final error) {
	r.count(judge(err))
	pause = r.policy.delay(r.setbacks)
	if r.verdict == unknownSession {
		pause = min(pause, max(unknownWindow-time.Since(r.since), r.policy.delay(1)))
	}
	if refused, ok := errors.AsType[*ResponseError](err); ok {
		pause = max(pause, min(refused.RetryAfter, maxRetryAfter))
	}
	return pause, r.conclude(err)
}

func (r *retrier) count(v verdict) {
	if v >= unreachable && r.peer.met.Load() {
		v = passing
	}
	if v != r.verdict || r.repeats == 0 {
		r.verdict = v
		r.repeats = 0
		r.since = time.Now()
	}
	r.repeats++
	r.setbacks++
	r.attempts++
}

func (r *retrier) conclude(err error) error {
	retries := r.policy.retries(err, r.verdict)
	usedUp := r.attempts >= cmp.Or(r.policy.MaxAttempts, defaultAttempts)
	lasted := time.Since(r.since)
	wrongURL := r.repeats >= firstContactAttempts || lasted >= firstContactWindow

	switch r.verdict {
	case unknownSession:
		if !retries || lasted >= unknownWindow {
			return fmt.Errorf("%w: %w", ErrNotActive, err)
		}
	case notEve:
		if !retries || wrongURL {
			return fmt.Errorf("%w: %w", ErrNotEve, err)
		}
	case misdirected:
		return fmt.Errorf("%w: %w", ErrNotEve, err)
	case unreachable:
		usedUp = usedUp || wrongURL && r.policy.MaxAttempts == 0
	case passing, definite:
	}
	switch {
	case !retries:
		return err
	case usedUp:
		return fmt.Errorf("%w after %d attempts: %w", ErrGaveUp, r.attempts, err)
	}
	return nil
}
