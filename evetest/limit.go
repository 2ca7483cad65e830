package evetest

import (
	"net/http"
	"sync"
	"time"
)

// RateLimit returns an [Options.Fault] that admits so many requests in each window
// of time. The others get status 429, with the rest of the window as Retry-After.
func RateLimit(requests int, window time.Duration) func(*http.Request, string) Fault {
	var mu sync.Mutex
	var ends time.Time
	var count int
	return func(*http.Request, string) Fault {
		mu.Lock()
		defer mu.Unlock()
		now := time.Now()
		if !now.Before(ends) {
			ends = now.Add(window)
			count = 0
		}
		count++
		if count <= requests {
			return Fault{}
		}
		return Fault{Kind: Refuse, Status: http.StatusTooManyRequests, RetryAfter: ends.Sub(now)}
	}
}
