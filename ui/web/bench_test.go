package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func anyone(*http.Request) (store.Caller, bool) { return store.Caller{ID: "alice"}, true }

// A replay is the snapshots of a reply that grows by a delta each.
type replay struct {
	handler   *Handler
	snapshots []*store.Snapshot
}

// record streams text in one of a recording's sessions: first bytes of it before the
// first snapshot, and the rest 16 at a time.
func record(b *testing.B, rec evetest.Recording, sessionID, text string, first int) replay {
	b.Helper()
	server, c := Serve(b, evetest.Options{})
	server.Play("root", rec, 0)
	session := server.Session(sessionID)
	s := store.New(c, &store.Options{SessionID: "root", FollowAgents: observe.All})
	defer server.Close()
	defer s.Close()
	s.Observe()
	viewOf := func(snap *store.Snapshot) *view.View {
		if agent, isChild := snap.Conversation().Agent(sessionID); isChild {
			return agent.Observation.Conversation.View()
		}
		return snap.View()
	}
	runs := viewOf(Wait(b, s, store.TreeCaughtUp)).Runs(view.RunFilter{})
	r := replay{handler: New(store.NewPool(c, nil), anyone, nil)}
	position := len(session.Lines())
	for from, to := 0, first; to <= len(text); from, to = to, to+16 {
		session.CommitIn(event.Scope{RunID: runs[len(runs)-1].RunID}, event.ContentDelta{PartID: "live", Kind: event.ContentText, Delta: text[from:to]})
		position++
		r.snapshots = append(r.snapshots, Wait(b, s, func(snap *store.Snapshot) bool {
			return viewOf(snap).Position() == position && store.TreeCaughtUp(snap)
		}))
	}
	return r
}

// play times what follows a snapshot: one frame, and each viewer's share of it.
func (r replay) play(b *testing.B, viewers int) {
	b.Helper()
	var shown *room
	pages := make([]tab, viewers)
	next, bytes := len(r.snapshots), 0
	for b.Loop() {
		if next == len(r.snapshots) {
			b.StopTimer()
			shown = &room{painter: painter{scope: r.handler.scopeAt(place{})}, changed: make(chan struct{})}
			shown.advance(r.snapshots[0])
			shown.catchUp(&pages[0])
			shown.advance(r.snapshots[1]) // a page that opens in mid-reply cuts it into pieces now
			shown.catchUp(&pages[0])
			for i := range pages {
				pages[i] = pages[0]
			}
			next = 2
			b.StartTimer()
		}
		shown.advance(r.snapshots[next])
		next++
		for i := range pages {
			events, _ := shown.catchUp(&pages[i])
			for _, event := range events {
				bytes += len(event)
			}
		}
	}
	b.ReportMetric(float64(bytes)/float64(b.N*viewers), "bytes/frame")
}

const stretch = 8000

var replies = []struct{ name, head, unit string }{
	{"paragraphs", "", "A paragraph has **bold** words, and `code` too.\n\n"},
	{"one paragraph", "", "The quick brown fox jumps over the lazy dog. "},
	{"list", "", "- An item with *some* words\n"},
	{"code", "```go\n", "\tfmt.Println(\"line\", 42)\n"},
	{"table", "| A | B |\n| - | - |\n", "| A **row** | A cell |\n"},
}

func BenchmarkFrame(b *testing.B) {
	begun := evetest.Recording{Root: new(Script).Begin().Lines}
	textOf := func(head, unit string, size int) string { return head + strings.Repeat(unit, (size+stretch)/len(unit)) }
	for _, reply := range replies {
		for _, size := range []int{2000, 200_000} {
			b.Run(fmt.Sprint(reply.name, "/", size), func(b *testing.B) {
				record(b, begun, "root", textOf(reply.head, reply.unit, size), size).play(b, 1)
			})
		}
	}
	text := textOf("", replies[0].unit, 2000)
	b.Run("turns/10000", func(b *testing.B) {
		record(b, evetest.Recording{Root: Turns(10_000).Begin().Lines}, "root", text, 2000).play(b, 1)
	})
	b.Run("viewers/100", func(b *testing.B) { record(b, begun, "root", text, 2000).play(b, 100) })

	script := new(Script).Begin()
	tree := evetest.Recording{Children: map[string][]string{}}
	for i := range 2000 {
		script.Open(fmt.Sprint("child", i))
		tree.Children[fmt.Sprint("child", i)] = Turns(1).Lines
	}
	tree.Root = script.Run().Lines
	tree.Children["child1000"] = begun.Root
	for _, streaming := range []string{"root", "child1000"} {
		b.Run("children/2000/"+streaming, func(b *testing.B) { record(b, tree, streaming, text, 2000).play(b, 1) })
	}
}

// BenchmarkFirstPage serves a chat from a warm store, which nobody has been looking at.
func BenchmarkFirstPage(b *testing.B) {
	for _, turns := range []int{50, 10_000} {
		server := evetest.NewServer(nil)
		b.Cleanup(server.Close)
		server.AddSession("root").Append(Turns(turns).Lines...)
		pool := store.NewPool(Must(client.New(server.URL, nil)), &store.PoolOptions{MaxIdleBytes: 1 << 30})
		b.Cleanup(func() { Check(pool.Close()) })
		h := New(pool, anyone, nil)
		owner := visit{Handler: h, who: store.Caller{ID: "alice"}}
		get := func() int {
			w := httptest.NewRecorder()
			h.ServeHTTP(w, httptest.NewRequestWithContext(b.Context(), http.MethodGet, "/chat/"+owner.asCaller().NameOf("root"), nil))
			Equal(b, "status", w.Code, http.StatusOK)
			h.mu.Lock()
			defer h.mu.Unlock()
			clear(h.rooms)
			return w.Body.Len()
		}
		bytes := get()
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			for b.Loop() {
				get()
			}
			b.ReportMetric(float64(bytes), "bytes/page")
		})
	}
}
