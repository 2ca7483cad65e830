package store_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/patch"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/markdown"
	"github.com/evestore/evestore/ui/viewer"
	"github.com/evestore/evestore/ui/web"
	"github.com/evestore/evestore/view"
)

func rootOnly(s *Script) evetest.Recording { return evetest.Recording{Root: s.Lines} }

// shapes makes each input at a tenth of its size and in full.
var shapes = []struct {
	name string
	size int
	make func(n int) evetest.Recording
}{
	{"turns", 1000, func(n int) evetest.Recording { return rootOnly(Turns(n)) }},
	{"calls", 20_000, func(n int) evetest.Recording { return rootOnly(new(Script).Begin().Calls(n, 100).End()) }},
	{"deltas", 200_000, func(n int) evetest.Recording { return rootOnly(new(Script).Begin().Stream(n)) }},
	{"bytes", 8_000_000, func(n int) evetest.Recording { return rootOnly(new(Script).Begin().Calls(1, n).End()) }},
	{"approvals", 5000, func(n int) evetest.Recording { return rootOnly(new(Script).Begin().Approvals(n).End()) }},
	{"steers", 5000, func(n int) evetest.Recording {
		s := new(Script).Begin()
		for range n {
			s.Say(1).Steer()
		}
		return rootOnly(s.End())
	}},
	{"orphans", 5000, func(n int) evetest.Recording {
		s := new(Script)
		for range n {
			s.Begin().Orphan().Say(1).End()
		}
		return rootOnly(s)
	}},
	{"wide", 2000, func(n int) evetest.Recording { return Tree(n, 1) }},
	{"deep", 200, func(n int) evetest.Recording {
		chain, rec, root := Tree(1, 7), evetest.Recording{Children: map[string][]string{}}, new(Script).Begin()
		chain.Children["root"] = chain.Root
		for i := range n {
			rename := strings.NewReplacer("root", fmt.Sprint("chain", i))
			for id, lines := range chain.Children {
				rec.Children[rename.Replace(id)] = strings.Split(rename.Replace(strings.Join(lines, "\n")), "\n")
			}
			root.Open(fmt.Sprint("chain", i))
		}
		rec.Root = root.End().Lines
		return rec
	}},
}

// A workload is one input, served over loopback and loaded once.
type workload struct {
	client  *client.Client
	lines   []event.Line
	snap    *store.Snapshot
	archive string
	pool    *store.Pool
}

var interfaces = []struct {
	name string
	run  func(*testing.B, workload)
}{
	{"catch-up", func(b *testing.B, w workload) { Must(store.Load(b.Context(), w.client, wholeTree)) }},
	{"line-by-line", func(_ *testing.B, w workload) {
		var r reducer.Reducer
		for _, line := range w.lines {
			old := r.Conversation()
			r.Apply(line)
			r.Conversation().ChangesSince(old)
		}
	}},
	{"selectors", func(_ *testing.B, w workload) {
		v := w.snap.View()
		_, _, _, _ = v.Conversation(), v.Runs(view.RunFilter{}), v.Parts(view.PartFilter{}), v.Calls(view.CallFilter{})
		_, _, _ = v.Deliveries(view.DeliveryFilter{}), v.Interactions(), v.Children()
	}},
	{"transcript", func(_ *testing.B, w workload) { w.snap.Conversation().Transcript(0) }},
	{"events", func(_ *testing.B, w workload) { w.snap.Events()(func(event.Event) bool { return true }) }},
	{"projection", func(_ *testing.B, w workload) { countEvents().Of(w.snap.Conversation()) }},
	{"changes", func(_ *testing.B, w workload) { w.snap.ChangesSince(nil) }},
	{"json", func(_ *testing.B, w workload) { Must(w.snap.MarshalJSON()) }},
	{"patch", func(_ *testing.B, w workload) { Must(patch.Between(store.New(nil, nil).Snapshot(), w.snap)) }},
	{"trace", func(_ *testing.B, w workload) { trace.Of(w.snap.Conversation()).Draw(trace.Style{}) }},
	{"ui", func(_ *testing.B, w workload) { readThread(ui.Of(w.snap, nil).Thread()) }},
	{"viewer", func(_ *testing.B, w workload) { viewer.New(nil).Update(w.snap) }},
	{"trace-page", func(_ *testing.B, w workload) { Check(web.WriteTrace(io.Discard, w.snap, nil)) }},
	{"archive", func(_ *testing.B, w workload) { Check(w.snap.WriteArchive(io.Discard)) }},
	{"restore", func(_ *testing.B, w workload) { Must(store.Restore(nil, strings.NewReader(w.archive), nil)) }},
	{"pool-hit", func(b *testing.B, w workload) {
		_, release, err := w.pool.Acquire(b.Context(), store.Caller{ID: "alice"}, "root")
		Must(release, err)()
	}},
}

// readThread asks for all that a toolkit could draw.
func readThread(thread ui.Thread) {
	for i := range thread.Len() {
		m := thread.Message(i)
		for j := range m.Len() {
			switch part := m.Part(j); part.Kind {
			case ui.Markdown:
				markdown.Parse(part.Text)
			case ui.CallPart:
				part.Call.OutputText()
				for _, agent := range part.Call.Agents() {
					readThread(agent.Thread)
				}
			default:
			}
		}
	}
}

func countEvents() *reducer.Projection[int] {
	return reducer.NewProjection(0, func(n int, _ event.Event) int { return n + 1 })
}

func serveWorkload(b *testing.B, rec evetest.Recording) workload {
	b.Helper()
	server := evetest.NewServer(nil)
	b.Cleanup(server.Close)
	server.Play("root", rec, 0)
	w := workload{client: Must(client.New(server.URL, nil)), lines: Decode(rec.Root)}
	w.snap, w.pool = Must(store.Load(b.Context(), w.client, wholeTree)), store.NewPool(w.client, nil)
	w.archive = archiveOf(w.snap)
	b.Cleanup(func() { Check(w.pool.Close()) })
	_, release, err := w.pool.Acquire(b.Context(), store.Caller{ID: "alice"}, "root")
	Must(release, err)()
	return w
}

// BenchmarkScaling times every interface on every shape at two sizes.
func BenchmarkScaling(b *testing.B) {
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			// Both stay in memory, so that the collector runs as often for each.
			workloads := []workload{serveWorkload(b, shape.make(shape.size/10)), serveWorkload(b, shape.make(shape.size))}
			for _, use := range interfaces {
				for i, size := range []int{shape.size / 10, shape.size} {
					b.Run(fmt.Sprint(use.name, "/", size), func(b *testing.B) {
						for b.Loop() {
							use.run(b, workloads[i])
						}
					})
				}
			}
		})
	}
}

// BenchmarkFrame asks what a UI asks on every frame, while an approval is open.
func BenchmarkFrame(b *testing.B) {
	for _, turns := range []int{10, 10_000} {
		script := Turns(turns).Begin().Approvals(1)
		snap := serveWorkload(b, evetest.Recording{Root: script.Lines[:len(script.Lines)-3]}).snap
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			for b.Loop() {
				v := snap.View()
				_, _, _, _ = snap.Status(), v.Activity(""), v.OpenInteractions(view.InteractionFilter{}), v.Usage()
				v.ActiveTurn()
			}
		})
	}
}

// BenchmarkTurn sends a message over loopback and waits for its reply, with evetest's
// own work included.
func BenchmarkTurn(b *testing.B) {
	for _, turns := range []int{10, 10_000} {
		s := Observe(b, serveWorkload(b, rootOnly(Turns(turns))).client, store.Options{SessionID: "root"})
		count := countEvents()
		Send(b, s, "hello")
		count.Of(s.Snapshot().Conversation())
		for name, turn := range map[string]func(){
			"send": func() { Send(b, s, "hello") },
			"run":  func() { Must(s.Run(b.Context(), client.Text("hello"), nil)) },
			"send-and-project": func() {
				Send(b, s, "hello")
				count.Of(s.Snapshot().Conversation())
			},
		} {
			b.Run(fmt.Sprint(name, "/", turns), func(b *testing.B) {
				for b.Loop() {
					turn()
				}
			})
		}
	}
}

// BenchmarkDelta folds and publishes one delta after a short and a long history.
func BenchmarkDelta(b *testing.B) {
	reducers := map[int]*reducer.Reducer{}
	for _, turns := range []int{10, 10_000} {
		reducers[turns] = foldInBatches([]byte(Text(Turns(turns).Begin().Lines)))
	}
	for _, turns := range []int{10, 10_000} {
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			r := reducers[turns]
			run := r.Conversation().View().Runs(view.RunFilter{})[2*turns].RunID
			var data event.Data = event.ContentDelta{PartID: "live", Kind: event.ContentText, Delta: Word}
			line := event.Line{Kind: event.LineProgress, Events: []event.Event{{Data: data, Scope: event.Scope{RunID: run}}}, Next: r.Checkpoint()}
			b.ReportAllocs()
			for b.Loop() {
				line.Events[0].Meta.Position.Line = line.Next.Position
				line.Next.Position++
				r.Apply(line)
				r.Conversation()
			}
		})
	}
}

// BenchmarkFloor sets catching up against the least that any reader must do.
func BenchmarkFloor(b *testing.B) {
	stream := []byte(Text(Turns(1000).Lines))
	for name, work := range map[string]func(){
		"validate": func() {
			for line := range bytes.Lines(stream) {
				jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(true))
			}
		},
		"decode": func() {
			(event.Reader{}).Batches(bytes.NewReader(stream))(func([]event.Line, error) bool { return true })
		},
		"fold": func() { foldInBatches(stream) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(stream)))
			b.ReportAllocs()
			for b.Loop() {
				work()
			}
		})
	}
}

func foldInBatches(stream []byte) *reducer.Reducer {
	r := new(reducer.Reducer)
	for lines, err := range (event.Reader{}).Batches(bytes.NewReader(stream)) {
		for _, line := range Must(lines, err) {
			r.Apply(line)
		}
		r.Conversation()
	}
	return r
}
