//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

func (j *job) live() result {
	events, cursor, err := j.attach().Snapshot(j.ctx)
	s := j.open(store.Options{Events: must(events, err), Cursor: cursor})
	j.following(1)
	from, to := cursor.StreamIndex, j.Lines
	if j.Deltas > 0 {
		to = from + j.Deltas
	}
	notifications := -1 // the first is the current snapshot
	wait := j.until(s, func(snap *store.Snapshot) bool {
		notifications++
		runtime.KeepAlive(snap.Messages().Last().Parts().Last())
		return snap.Cursor().StreamIndex >= to
	})
	runtime.GC()
	elapsed := stopwatch()
	j.startLive()
	wait()
	r := elapsed()
	if r.LiveLines, r.Notifications = to-from, notifications; j.Deltas > 0 {
		r.CPUMsPerDelta = r.CPUMs / float64(j.Deltas)
	} else {
		r.CPUMsPerTurn = r.CPUMs / float64(j.LiveTurns)
	}
	return r
}

// bare is the floor for live: net/http reads the same lines, and nothing looks at them.
// With HandOver each wakes another goroutine, as a subscriber needs.
func (j *job) bare() result {
	res := j.request(http.MethodGet, fmt.Sprint("/eve/v1/session/root/stream?startIndex=", j.Lines))
	defer res.Body.Close()
	handed := make(chan struct{}, 1)
	go func() {
		for range handed {
			continue
		}
	}()
	j.following(1)
	runtime.GC()
	elapsed := stopwatch()
	j.startLive()
	lines := bufio.NewScanner(res.Body)
	for seen := 0; seen < j.Deltas && lines.Scan(); {
		if !bytes.Contains(lines.Bytes(), []byte("part_live")) {
			continue
		}
		seen++
		if j.HandOver {
			handed <- struct{}{}
		}
	}
	check(lines.Err())
	r := elapsed()
	r.CPUMsPerDelta = r.CPUMs / float64(j.Deltas)
	return r
}

// stamp is the length of a live delta: 16 digits of Unix microseconds and a space.
const stamp = 17

func liveText(c *reducer.Conversation) string {
	if last := c.Messages().Last(); last != nil {
		if text, ok := last.Parts().Last().(reducer.TextPart); ok && text.ID == "part_live" {
			return text.Text
		}
	}
	return ""
}

// Lag is the time from the server writing a delta to a subscriber seeing it. First
// is each session's first delta; the others leave out what was written before
// that was seen.
type Lag struct {
	Expected   int     `json:"expected"`
	Samples    int     `json:"samples"`
	P50Ms      float64 `json:"p50Ms"`
	P99Ms      float64 `json:"p99Ms"`
	FirstP50Ms float64 `json:"firstP50Ms"`
	FirstMaxMs float64 `json:"firstMaxMs"`
}

type lagMeter struct {
	read        map[string]int
	awake       map[string]time.Time
	first, lags []float64
	seen        int
}

func (m *lagMeter) look(id string, c *reducer.Conversation, now time.Time) {
	text := liveText(c)
	for at := m.read[id]; at < len(text); at += stamp {
		written := time.UnixMicro(must(strconv.ParseInt(text[at:at+stamp-1], 10, 64)))
		if at == 0 {
			m.awake[id], m.first = now, append(m.first, milliseconds(now.Sub(written)))
		} else if !written.Before(m.awake[id]) {
			m.lags = append(m.lags, milliseconds(now.Sub(written)))
		}
		m.read[id], m.seen = at+stamp, m.seen+1
	}
	for agent := range c.Agents() {
		m.look(agent.SessionID, agent.Observation.Conversation, now)
	}
}

func (j *job) lag() result {
	s := j.openTree(store.Options{})
	j.following(1)
	time.Sleep(time.Duration(j.QuietMs) * time.Millisecond)
	meter, notifications, elapsed := lagMeter{read: map[string]int{}, awake: map[string]time.Time{}}, -1, stopwatch()
	wait := j.until(s, func(snap *store.Snapshot) bool {
		notifications++
		meter.look("root", snap.Conversation(), time.Now())
		for end := time.Now().Add(time.Duration(j.BusyMs) * time.Millisecond); time.Now().Before(end); {
			continue // the subscriber is busy, not asleep
		}
		return meter.seen >= j.Deltas
	})
	j.startLive()
	wait()
	r := elapsed()
	r.Seen, r.Notifications = meter.seen, notifications
	r.Lag = &Lag{j.Deltas, len(meter.lags), quantile(meter.lags, 0.5), quantile(meter.lags, 0.99), quantile(meter.first, 0.5), quantile(meter.first, 1)}
	return r
}

// Idle is what quiet children cost.
type Idle struct {
	RequestsPerMinute      float64 `json:"requestsPerMinute"`
	CPUMsPerMinute         float64 `json:"cpuMsPerMinute"`
	NotificationsPerMinute float64 `json:"notificationsPerMinute"`
}

func (j *job) idle() result {
	s := j.openTree(store.Options{})
	time.Sleep(time.Duration(j.SettleMs) * time.Millisecond)
	var notifications atomic.Int64
	s.Subscribe(func(*store.Snapshot) { notifications.Add(1) })
	before, elapsed := j.stats().Requests, stopwatch()
	time.Sleep(time.Duration(j.WindowMs) * time.Millisecond)
	r := elapsed()
	scale := 60e3 / r.WallMs
	return result{Idle: &Idle{float64(j.stats().Requests-before) * scale, r.CPUMs * scale, float64(notifications.Load()-1) * scale}}
}
