//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// Losses compares a store that read through faults with the server's files.
type Losses struct {
	Errors             int      `json:"errors"`
	LostEvents         int      `json:"lostEvents"`
	LostTypes          []string `json:"lostTypes"`
	DuplicateEvents    int      `json:"duplicateEvents"`
	AlteredEvents      int      `json:"alteredEvents"`
	WrongConversations int      `json:"wrongConversations"`
	WrongPositions     int      `json:"wrongPositions"`
}

func (j *job) faults() result {
	var mu sync.Mutex
	losses, elapsed := Losses{LostTypes: []string{}}, stopwatch()
	// A snapshot lets finished deltas go, so the events come from the callback.
	heard := map[event.Position][]event.Event{}
	s := j.openTree(store.Options{
		OnEvent: func(e event.Event) {
			mu.Lock()
			defer mu.Unlock()
			heard[e.Meta.Position] = append(heard[e.Meta.Position], e)
		},
		OnError: func(error) {
			mu.Lock()
			defer mu.Unlock()
			losses.Errors++
		},
	})
	r := elapsed()
	time.Sleep(1500 * time.Millisecond)
	snap := s.Snapshot()
	mu.Lock()
	defer mu.Unlock()
	for _, want := range losses.compare(snap.Conversation(), filepath.Join(j.Dir, "root.ndjson")) {
		copies := heard[want.Meta.Position]
		if losses.DuplicateEvents += max(len(copies)-1, 0); len(copies) == 0 {
			losses.LostEvents, losses.LostTypes = losses.LostEvents+1, append(losses.LostTypes, want.Type())
		} else if !reflect.DeepEqual(copies[0], want) {
			losses.AlteredEvents++
		}
	}
	for _, agent := range snap.Walk() {
		losses.compare(agent.Observation.Conversation, filepath.Join(j.Dir, "children", agent.SessionID+".ndjson"))
	}
	slices.Sort(losses.LostTypes)
	losses.LostTypes = slices.Compact(losses.LostTypes)
	r.Losses, r.Status, r.Messages = new(losses), string(snap.Status()), snap.Messages().Len()
	return r
}

// compare checks a session against its file, and returns the file's events.
func (l *Losses) compare(got *reducer.Conversation, file string) (events []event.Event) {
	for lines, err := range (event.Reader{}).Batches(bytes.NewReader(must(os.ReadFile(file)))) {
		for _, line := range must(lines, err) {
			events = append(events, line.Events...)
		}
	}
	want := must(reducer.Of(events...))
	if !bytes.Equal(must(json.Marshal(got.Messages())), must(json.Marshal(want.Messages()))) {
		l.WrongConversations++
	}
	if got.View().Position() != want.View().Position() {
		l.WrongPositions++
	}
	return events
}

// Throwing is what a panicking subscriber does to the store and to another one.
type Throwing struct {
	// Unhandled is 0 in any result, since an unhandled panic ends the worker.
	Unhandled            int    `json:"unhandled"`
	OnError              int64  `json:"onError"`
	OtherSubscriberCalls int64  `json:"otherSubscriberCalls"`
	Written              int    `json:"written"`
	OpenStreams          int    `json:"openStreams"`
	Error                string `json:"error,omitzero"`
}

func (j *job) throwing() result {
	var reported, others atomic.Int64
	s := j.open(store.Options{OnError: func(error) { reported.Add(1) }})
	j.following(1)
	calls := -1
	s.Subscribe(func(*store.Snapshot) {
		if calls++; calls == 10 || calls > 10 && j.Always {
			panic("subscriber bug")
		}
	})
	s.Subscribe(func(*store.Snapshot) { others.Add(1) })
	j.startLive()
	time.Sleep(4 * time.Second)
	n, snap := j.stats(), s.Snapshot()
	t := &Throwing{OnError: reported.Load(), OtherSubscriberCalls: others.Load() - 1, Written: n.LiveLines, OpenStreams: n.OpenStreams}
	if snap.Err() != nil {
		t.Error = snap.Err().Error()
	}
	return result{Throwing: t, Seen: len(liveText(snap.Conversation())) / stamp, Status: string(snap.Status())}
}
