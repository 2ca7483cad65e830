package store_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// heapGrowth returns how many bytes stay reachable from what work makes.
func heapGrowth(work func()) int {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // for the pools
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	work()
	return heap() - before
}

// apply folds one line, which is made only now.
func apply(r *reducer.Reducer, text string) {
	for lines, err := range (event.Reader{From: r.Checkpoint()}).Batches(strings.NewReader(text + "\n")) {
		r.Apply(Must(lines, err)[0])
	}
}

func TestOnlyTheLatestProgressIsKept(t *testing.T) {
	script := new(Script).Begin().Calls(1, 0).Lines
	for _, publish := range []bool{true, false} {
		r := foldInBatches([]byte(Text(script[:len(script)-1])))
		const entry = "one more line of the log;"
		grown := heapGrowth(func() {
			for i := range 1000 {
				apply(r, fmt.Sprintf(`{"progress":{"type":"call.progress","data":{"callId":"call_4","output":%q}}}`, strings.Repeat(entry, i+1)))
				if publish {
					r.Conversation()
				}
			}
		})
		preview, _ := Fold(strings.Split(linesOf(r.Conversation()), "\n")).View().CallPreview("call_4")
		Equal(t, "the output, written and folded again", len(preview.Output), 1000*len(entry)+2)
		if grown > 500<<10 || r.Conversation().Size() > 50<<10 {
			t.Errorf("a log of 25 KB holds %d bytes, and its size is %d", grown, r.Conversation().Size())
		}
	}
}

func TestReducerBoundsItsBacklog(t *testing.T) {
	for size, count := range map[int]int{1: 100_000, 100_000: 300} {
		r := foldInBatches([]byte(Text(new(Script).Begin().Lines)))
		orphan := fmt.Sprintf(`{"progress":{"type":"content.delta","data":{"partId":"unknown","delta":%q}}}`, strings.Repeat("x", size))
		grown := heapGrowth(func() {
			for range count {
				apply(r, orphan)
			}
		})
		if grown > 6<<20 {
			t.Errorf("%d deltas that show nothing hold %d bytes", count, grown)
		}
		runtime.KeepAlive(r)
	}
}

func TestQueuedCallbacksAreSmall(t *testing.T) {
	bubble(t, "plain", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		stuck := make(chan struct{})
		defer close(stuck)
		Observe(t, c, store.Options{SessionID: "root", OnSessionChange: func(client.Cursor) { <-stuck }, OnEvent: func(event.Event) {}})
		const lines = 2000
		grown := heapGrowth(func() {
			for range lines {
				server.Session("root").Append(`{"progress":{"type":"content.delta","data":{"partId":"unknown","delta":"x"}}}`)
				synctest.Wait()
			}
		})
		if grown/lines > 1000 {
			t.Errorf("each line's callbacks hold %d bytes", grown/lines)
		}
	})
}
