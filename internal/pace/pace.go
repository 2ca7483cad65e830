// Package pace spaces retries out.
package pace

import (
	"context"
	"math/rand/v2"
	"time"
)

// Backoff returns the pause after a number of failures in a row: base, doubled
// for each further failure up to limit, less up to a quarter so that readers
// which failed together do not return together.
func Backoff(failures int, base, limit time.Duration) time.Duration {
	delay := min(base, limit)
	for ; failures > 1 && delay < limit; failures-- {
		delay = min(2*delay, limit)
	}
	return Jitter(delay)
}

// Jitter returns between three quarters of d and d.
func Jitter(d time.Duration) time.Duration { return d - rand.N(max(d/4, 0)+1) }

// Sleep waits for d, or returns the context's error as soon as it has one.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
