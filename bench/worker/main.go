//go:build unix

// Worker is this module's side of the benchmark. It does the job that peer.mjs
// passes as its one argument, with default options, and prints one line of JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

// A job has the fields that the header of peer.mjs describes.
type job struct {
	Kind, URL, Dir                      string
	Lines, Deltas, LiveTurns, Stores    int
	Deadline                            int64
	QuietMs, BusyMs, SettleMs, WindowMs int64
	Always, HandOver                    bool

	ctx context.Context
}

var jobs = map[string]func(*job) result{
	"resume": (*job).resume, "snapshot": (*job).snapshot, "live": (*job).live, "bare": (*job).bare, "tree": (*job).tree, "lag": (*job).lag,
	"idle": (*job).idle, "stores": (*job).stores, "faults": (*job).faults, "throwing": (*job).throwing,
}

func main() {
	log.SetFlags(0)
	var j job
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &j) != nil || jobs[j.Kind] == nil {
		log.Fatal("worker: the one argument must be a job from peer.mjs")
	}
	var cancel context.CancelFunc
	j.ctx, cancel = context.WithDeadline(context.Background(), time.UnixMilli(j.Deadline))
	defer cancel()
	j.stats() // as on the other side, the HTTP client is loaded before any timing
	finish(jobs[j.Kind](&j))
}

func finish(r result) {
	if r.PeakRssMB == 0 {
		r.PeakRssMB = peakRssMB()
	}
	fmt.Printf("%s\n", must(json.Marshal(r)))
	os.Exit(0)
}

func check(err error) {
	if errors.Is(err, context.DeadlineExceeded) {
		finish(result{Over: true})
	} else if err != nil {
		log.Fatal("worker: ", err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type stats struct {
	Requests, OpenStreams, LiveLines int
}

func (j *job) request(method, path string) *http.Response {
	return must(http.DefaultClient.Do(must(http.NewRequestWithContext(j.ctx, method, j.URL+path, nil))))
}

func (j *job) stats() (s stats) {
	res := j.request(http.MethodGet, "/stats")
	defer res.Body.Close()
	check(json.NewDecoder(res.Body).Decode(&s))
	return s
}

func (j *job) startLive() { check(j.request(http.MethodPost, "/live/start").Body.Close()) }

// following waits for the live reads that come after catching up.
func (j *job) following(streams int) {
	for j.stats().OpenStreams < streams {
		time.Sleep(100 * time.Millisecond)
	}
}

func (j *job) attach() *client.Session {
	return must(client.New(j.URL, nil)).Attach(client.Cursor{SessionID: "root"})
}

// open returns an observed store that has caught up with the root.
func (j *job) open(opts store.Options) *store.Store {
	opts.SessionID = "root"
	s := store.New(must(client.New(j.URL, nil)), &opts)
	s.Observe()
	must(s.Wait(j.ctx, store.CaughtUp))
	return s
}

func (j *job) openTree(opts store.Options) *store.Store {
	opts.FollowAgents = observe.All
	s := j.open(opts)
	must(s.Wait(j.ctx, store.TreeCaughtUp))
	return s
}

// until subscribes, and returns a function that waits until a snapshot has passed.
func (j *job) until(s *store.Store, test func(*store.Snapshot) bool) (wait func()) {
	passed, done := make(chan struct{}), false
	s.Subscribe(func(snap *store.Snapshot) {
		if !done && test(snap) {
			done = true
			close(passed)
		}
	})
	return func() { j.await(passed) }
}

func (j *job) await(done <-chan struct{}) {
	select {
	case <-done:
	case <-j.ctx.Done():
		check(j.ctx.Err())
	}
}
