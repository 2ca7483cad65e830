package store_test

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
)

// A chatShape is one kind of chat to fill a pool with.
type chatShape struct {
	name   string
	record func() evetest.Recording
	// use, if set, is what each caller does with the chat.
	use func(testing.TB, *store.Store)
	// working means that a pool with storage would go on reading it.
	working bool
}

func shapeOf(name string, record func() evetest.Recording) chatShape {
	return chatShape{name: name, record: record}
}

func recorded(name string) chatShape {
	return shapeOf("recording "+name, func() evetest.Recording { return Load(name).Recording })
}

// turnsOf is a chat of n turns. Its lines go through the replacements, in pairs.
func turnsOf(name string, n int, turn func(*Script), replacements ...string) chatShape {
	return shapeOf(name, func() evetest.Recording {
		s := new(Script)
		for range n {
			turn(s.Begin())
			s.End()
		}
		replacer := strings.NewReplacer(replacements...)
		for i, line := range s.Lines {
			s.Lines[i] = replacer.Replace(line)
		}
		return rootOnly(s)
	})
}

var chatShapes = []chatShape{
	turnsOf("tiny", 1, func(s *Script) { s.Say(1) }),
	turnsOf("short turns", 40, func(s *Script) { s.Say(1) }),
	shapeOf("ordinary turns", func() evetest.Recording { return rootOnly(Turns(15)) }),
	turnsOf("many calls", 2, func(s *Script) { s.Calls(50, 0) }),
	turnsOf("failed calls", 2, func(s *Script) { s.Calls(50, 0) }, `"completed","output":[null]`, `"failed","error":{"code":"E","message":"It said \"no\"."}`),
	turnsOf("large outputs", 2, func(s *Script) { s.Calls(2, 34_000) }),
	turnsOf("outputs with escapes", 2, func(s *Script) { s.Calls(8, 9000) }, "a row", `a\nrow`),
	turnsOf("long replies", 10, func(s *Script) { s.Say(1) }, Word, strings.Repeat(Word, 700)),
	turnsOf("replies with escapes", 10, func(s *Script) { s.Say(1) }, Word, strings.Repeat(`A \"line\" of some more words.\n`, 250)),
	turnsOf("long questions", 10, func(s *Script) { s.Say(1) }, "What is next?", strings.Repeat(`Was heißt das alles?\n`, 300)),
	turnsOf("many parts", 2, func(s *Script) {
		for range 100 {
			s.Say(2)
		}
	}),
	turnsOf("many runs", 2, func(s *Script) {
		for range 50 {
			s.EndRun().Run()
		}
	}),
	turnsOf("steering", 2, func(s *Script) {
		for range 30 {
			s.Say(1).Steer()
		}
	}),
	turnsOf("approvals", 4, func(s *Script) { s.Approvals(12) }),
	{name: "open deltas", record: func() evetest.Recording { return rootOnly(new(Script).Begin().Stream(800)) }, working: true},
	shapeOf("many children", func() evetest.Recording { return Tree(25, 1) }),
	shapeOf("deep chain", func() evetest.Recording { return Tree(1, 8) }),
	recorded("tool-call"),
	recorded("approval-open"),
	recorded("imported-history"),
	recorded("clear"),
	recorded("subagent-fanout"),
	recorded("subagent-nested"),
	{name: "failed upload", record: func() evetest.Recording { return rootOnly(Turns(1)) }, use: sendRefusedFile},
}

func sendRefusedFile(tb testing.TB, s *store.Store) {
	file := client.FilePart{Filename: "scan.png", MediaType: "image/png", Data: make([]byte, 150_000)}
	if _, err := s.Send(tb.Context(), client.Text("Look.", file)); err == nil {
		tb.Error("the upload was accepted")
	}
}

func refusePosts(r *http.Request, _ string) (fault evetest.Fault) {
	if r.Method == http.MethodPost {
		fault = evetest.Fault{Kind: evetest.Refuse, Status: http.StatusBadRequest}
	}
	return fault
}

// fill has one caller after another visit the chat, until the pool evicts.
func fill(tb testing.TB, pool *store.Pool, shape chatShape) {
	var first *store.Store
	// Follow tells whether a store is closed, without using it.
	for i := 0; first == nil || first.Follow(client.Receipt{}) == nil; i++ {
		if i == 1000 {
			tb.Fatalf("%s: the pool does not evict", shape.name)
		}
		s, release, err := pool.Acquire(tb.Context(), store.Caller{ID: fmt.Sprint("user", i)}, "root")
		Must(Must(s, err).Wait(tb.Context(), store.TreeCaughtUp))
		if shape.use != nil {
			shape.use(tb, s)
		}
		release()
		if pool.HasStorage() {
			// It is idle once it has seen that the chat is quiet, and that reading has stopped.
			_ = s.Flush(tb.Context()) // it may have been evicted
			_ = s.Flush(tb.Context())
		}
		first = cmp.Or(first, s)
	}
}

// heapOfFullPool returns the heap that a full pool lets go of when it is closed, as a
// share of its limit.
func heapOfFullPool(tb testing.TB, c *client.Client, shape chatShape, db storage.Storage, limit int) float64 {
	opts := store.Options{FollowAgents: observe.All, Storage: db}
	pool := store.NewPool(c, &store.PoolOptions{Store: opts, MaxIdle: math.MaxInt, MaxIdleBytes: limit})
	fill(tb, pool, shape)
	const settle = 150 * time.Millisecond
	time.Sleep(settle)
	freed := -heapGrowth(func() {
		Check(pool.Close())
		time.Sleep(settle)
	})
	return float64(freed) / float64(limit)
}

// heapsOf measures a pool without storage, one that writes to it, and one that loads from it.
func heapsOf(tb testing.TB, shape chatShape, limit int, withStorage bool) map[string]float64 {
	server, c := Serve(tb, evetest.Options{Fault: refusePosts})
	server.Play("root", shape.record(), 0)
	heaps := map[string]float64{"memory": heapOfFullPool(tb, c, shape, nil, limit)}
	if withStorage && !shape.working {
		db := memoryStorage(tb)
		heaps["stored"] = heapOfFullPool(tb, c, shape, db, limit)
		heaps["restored"] = heapOfFullPool(tb, c, shape, db, limit)
	}
	return heaps
}

// If this fails, a structure has changed and the estimate has not: see Conversation.Size.
func TestPoolsHeapIsNearItsLimit(t *testing.T) {
	for _, shape := range chatShapes {
		synctest.Test(t, func(t *testing.T) {
			// Storage adds to each store and to each child, whatever they hold.
			withStorage := shape.name == "tiny" || shape.name == "many children"
			for source, share := range heapsOf(t, shape, 2<<20, withStorage) {
				if share < 0.7 || share > 1.2 {
					t.Errorf("%s, %s: the heap is %.2f times MaxIdleBytes", shape.name, source, share)
				}
			}
		})
	}
}

// BenchmarkPoolHeap measures the heap of a full pool against MaxIdleBytes.
func BenchmarkPoolHeap(b *testing.B) {
	for _, shape := range chatShapes {
		b.Run(shape.name, func(b *testing.B) {
			for b.Loop() {
				for source, share := range heapsOf(b, shape, 2<<20, true) {
					b.ReportMetric(share, "x-"+source)
				}
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
