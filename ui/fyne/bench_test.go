package evefyne_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	evefyne "github.com/evestore/evestore/ui/fyne"
	"github.com/evestore/evestore/ui/viewer"
)

// frames times the work of Fyne's goroutine for each change: all that it is handed, and
// the walk that measures every object before a paint. The paint itself follows the
// window's size, and is left out.
func (u *user) frames(b *testing.B, change func(), s *store.Store) {
	b.Helper()
	defer u.window.Close()
	u.wait(200 * time.Millisecond)
	var spent time.Duration
	for b.Loop() {
		before := s.Snapshot().Revision()
		change()
		Wait(b, s, func(snap *store.Snapshot) bool { return snap.Revision() > before })
		work := <-u.app.driver.work
		began := time.Now()
		work()
		for _, seen := range u.sights() {
			seen.object.MinSize()
		}
		spent += time.Since(began)
	}
	b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
	u.window.SetContent(new(canvas.Rectangle))
}

func chatOf(s *store.Store) fyne.CanvasObject { return evefyne.NewChat(s, nil) }

func traceOf(s *store.Store) fyne.CanvasObject {
	// Without a clock, each frame is that of a snapshot.
	return evefyne.NewTrace(evefyne.NewFeed(s, nil), &viewer.Options{Recorded: true})
}

func benchmarkReply(b *testing.B, view func(*store.Store) fyne.CanvasObject, turns int, head, unit string, size int) {
	b.Helper()
	u := newUser(b, evetest.Options{})
	r := u.beginReply(turns)
	u.show(view(r.store), 500)
	// Each unit differs, since Fyne keeps the measures of a text that it has seen.
	next := 0
	units := func(size int) string {
		var text strings.Builder
		for ; text.Len() < size; next++ {
			fmt.Fprintf(&text, unit, next+rand.IntN(1e6))
		}
		return text.String()
	}
	r.write(head + units(size))
	u.wait(200 * time.Millisecond)
	r.write(units(1)) // a long block is cut into pieces now
	rest := ""
	u.frames(b, func() {
		const delta = 16
		if len(rest) < delta {
			rest += units(delta)
		}
		r.session.CommitIn(r.scope, deltaOf(rest[:delta]))
		rest = rest[delta:]
	}, r.store)
}

func BenchmarkFrame(b *testing.B) {
	for _, reply := range []struct{ name, head, unit string }{
		{"paragraphs", "", "Paragraph %d has **bold** words, and `code` too.\n\n"},
		{"one paragraph", "", "The quick brown fox jumps over %d lazy dogs. "},
		{"list", "", "- Item %d with *some* words\n"},
		{"code", "```go\n", "\tfmt.Println(\"line\", %d)\n"},
		{"table", "| A | B |\n| - | - |\n", "| A **row** | Cell %d |\n"},
	} {
		for _, kilobytes := range []int{2, 200} {
			b.Run(fmt.Sprintf("%s/%dKB", reply.name, kilobytes), func(b *testing.B) {
				benchmarkReply(b, chatOf, 4, reply.head, reply.unit, kilobytes<<10)
			})
		}
	}
	for _, messages := range []int{10, 10_000} {
		b.Run(fmt.Sprint("messages/", messages), func(b *testing.B) { benchmarkReply(b, chatOf, messages/2-1, "", "word %d ", 1) })
	}
}

func BenchmarkTraceFrame(b *testing.B) {
	spansOf := func(turns int) (count int) {
		for range trace.Of(Fold(Turns(turns).Lines)).Walk() {
			count++
		}
		return count
	}
	perTurn := spansOf(2) - spansOf(1)
	for _, spans := range []int{100, 100_000} {
		b.Run(fmt.Sprint(spans), func(b *testing.B) { benchmarkReply(b, traceOf, spans/perTurn, "", "word %d ", 1) })
	}
}
