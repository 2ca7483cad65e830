//go:build unix

package main

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

func (j *job) resume() result {
	s, r := weigh(func() *store.Store {
		// The callbacks trail the snapshots, and their time counts too.
		heard := make(chan struct{})
		s := j.open(store.Options{OnEvent: func(e event.Event) {
			if e.Meta.Position.Line == j.Lines-1 && e.Meta.EndOfLine {
				close(heard)
			}
		}})
		j.await(heard)
		return s
	})
	r.Messages, r.Complete = s.Snapshot().Messages().Len(), new(s.Snapshot().Cursor().StreamIndex == j.Lines)
	return r
}

func (j *job) snapshot() result {
	var events []event.Event
	c, r := weigh(func() *reducer.Conversation {
		var err error
		events, _, err = j.attach().Snapshot(j.ctx)
		return must(reducer.Of(must(events, err)...))
	})
	runtime.KeepAlive(events)
	r.Messages, r.Complete = c.Messages().Len(), new(c.View().Position() == j.Lines)
	return r
}

func (j *job) tree() result {
	s, r := weigh(func() *store.Store { return j.openTree(store.Options{}) })
	r.Children = map[string]int{}
	for _, agent := range s.Snapshot().Walk() {
		state := string(agent.Observation.Status)
		if agent.Observation.Reason != "" {
			state += ":" + string(agent.Observation.Reason)
		}
		r.Children[state]++
	}
	return r
}

func (j *job) stores() result {
	base, elapsed := heapMB(), stopwatch()
	stores := make([]*store.Store, j.Stores)
	var next atomic.Int64
	var openers sync.WaitGroup
	for range 50 {
		openers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(stores)); i = next.Add(1) - 1 {
				stores[i] = j.open(store.Options{})
			}
		})
	}
	openers.Wait()
	r := elapsed()
	j.following(j.Stores)
	r.PeakRssMB, r.HeapMB, r.Complete = peakRssMB(), heapMB()-base, new(true)
	for _, s := range stores {
		*r.Complete = *r.Complete && s.Snapshot().Cursor().StreamIndex == j.Lines
	}
	return r
}
