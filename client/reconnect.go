package client

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/evestore/evestore/internal/pace"
)

// ReconnectPolicy says how a read gets over failures. The zero value is eve's
// default. Pauses have jitter, and start again from BaseDelay after progress.
type ReconnectPolicy struct {
	// Disabled makes a read use one request and end with it.
	Disabled bool
	// MaxAttempts bounds the tries at opening a connection, and the drops in a
	// row of a bounded read. The default is 12. A live read may drop any number
	// of times.
	MaxAttempts int
	// BaseDelay doubles up to MaxDelay. The defaults are 250 ms and 5 s.
	BaseDelay, MaxDelay time.Duration
	// Statuses replaces the statuses to retry: 404, 409, 425, 500, 502, 503, 504.
	Statuses []int
}

var passingStatuses = []int{404, 409, 425, 500, 502, 503, 504}

func (p *ReconnectPolicy) attempts() int { return cmp.Or(p.MaxAttempts, 12) }

func (p *ReconnectPolicy) delay(failures int) time.Duration {
	return pace.Backoff(failures, cmp.Or(p.BaseDelay, 250*time.Millisecond), cmp.Or(p.MaxDelay, max(p.BaseDelay, 5*time.Second)))
}

func (p *ReconnectPolicy) retries(err error) bool {
	if refused, ok := errors.AsType[*ResponseError](err); ok {
		statuses := p.Statuses
		if statuses == nil {
			statuses = passingStatuses
		}
		return !p.Disabled && slices.Contains(statuses, refused.StatusCode) && !errors.Is(err, ErrStranded)
	}
	_, ok := errors.AsType[*connectionError](err)
	return ok && !p.Disabled
}
