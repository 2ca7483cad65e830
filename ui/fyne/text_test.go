package evefyne_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	evefyne "github.com/evestore/evestore/ui/fyne"
	"github.com/evestore/evestore/view"
)

// A reply is one that a test writes itself.
type reply struct {
	store   *store.Store
	session *evetest.Session
	scope   event.Scope
	text    string
}

// beginReply serves a chat in which a reply has begun after some turns.
func (u *user) beginReply(turns int) *reply {
	r := &reply{session: u.server.Play("root", evetest.Recording{Root: Turns(turns).Begin().Lines}, 0)}
	r.store = u.newStore(store.Options{SessionID: "root"})
	runs := Wait(u.tb, r.store, store.CaughtUp).View().Runs(view.RunFilter{})
	r.scope = event.Scope{RunID: runs[len(runs)-1].RunID}
	return r
}

func (r *reply) write(delta string) {
	r.text += delta
	r.session.CommitIn(r.scope, deltaOf(delta))
}

func deltaOf(text string) event.ContentDelta {
	return event.ContentDelta{PartID: "live", Kind: event.ContentText, Delta: text}
}

func (r *reply) complete() {
	r.session.CommitIn(r.scope, event.ContentCompleted{PartID: "live", RunID: r.scope.RunID, Kind: event.ContentText, Value: event.JSON(Must(json.Marshal(r.text)))})
}

const sample = "# Title\n\nSome **bold** and [a link](https://example.com/a) and [no link](javascript:alert(1)).\n\n" +
	"- one\n- two\n\n```go\nfunc f() {\n\treturn\n}\n```\n\n| A | B |\n| - | -: |\n| left | right |\n"

func TestMarkdownIsDrawnSelectedAndCopied(t *testing.T) {
	withUser(t, evetest.Options{Agent: func(turn *evetest.Turn) { turn.Say(sample) }}, func(u *user) {
		u.opensChat(800, nil)
		u.says("hello")
		u.sees("Title\nSome bold and a link and no link.", "• one", "func f() {", "left\nright")

		u.taps("no link")
		u.taps("a link")
		Equal(u.tb, "links opened", u.app.opened, []string{"https://example.com/a"})

		from := u.finds("bold")
		to := u.finds("two").AddXY(200, 0)
		test.Drag(u.window.Canvas(), to, to.X-from.X, to.Y-from.Y)
		Equal(u.tb, "the selection", u.copies(), "bold and a link and no link.\n\n• one\n• two")
		u.tapsAt(from)
		u.tapsAt(from)
		Equal(u.tb, "a word", u.copies(), "bold")
		Equal(u.tb, "all", u.copiesAll(), "hello\nTitle\n\nSome bold and a link and no link.\n\n• one\n• two\n\nfunc f() {\n\treturn\n}\n\nA\tB\nleft\tright")

		buttons := u.buttonsWith(theme.ContentCopyIcon())
		buttons[0].Tapped(nil)
		Equal(u.tb, "the code", u.app.Clipboard().Content(), "func f() {\n\treturn\n}")
		buttons[1].Tapped(nil)
		Equal(u.tb, "the reply", u.app.Clipboard().Content(), sample)
		u.sees("Copied")
	})
}

func numbered(from, to int, format string) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestViewStaysWhereTheReaderScrolled(t *testing.T) {
	for _, kind := range []struct{ head, unit string }{
		{"", "word%d "}, {"", "line%d\n"}, {"", "Paragraph %d\n\n"}, {"", "- item%d\n"}, {"```\n", "code%d\n"}, {"| A |\n| - |\n", "| row%d |\n"},
	} {
		withUser(t, evetest.Options{}, func(u *user) {
			r := u.beginReply(50)
			u.show(evefyne.NewChat(r.store, nil), 500)
			stream := func(from, to int) {
				for ; from < to; from += 10 {
					r.write(numbered(from, from+10, kind.unit))
					u.wait(40 * time.Millisecond)
				}
			}
			r.write(kind.head)
			stream(0, 600)
			u.sees("599")
			u.scrolls(-700)
			before := u.screen()
			stream(600, 700)
			Equal(u.tb, "while "+kind.unit+" streams", u.screen(), before)
			r.complete()
			u.wait(time.Second)
			Equal(u.tb, "when "+kind.unit+" is whole", u.screen(), before)
			u.taps("Go to the latest")
			u.sees("699")
			u.doesNotSee("Go to the latest")
		})
	}
}

func TestScrollBarReachesEveryPlace(t *testing.T) {
	withUser(t, evetest.Options{}, func(u *user) {
		r := u.beginReply(0)
		r.write(numbered(1000, 3000, "Line %d\n\n"))
		messages := evefyne.NewMessages(evefyne.NewFeed(r.store, nil))
		u.show(messages, 500)
		u.sees("Line 2999")
		size := messages.Size()
		for share, want := range map[float32]string{0.01: "Line 1000", 0.5: "Line 2000", 0.99: "Line 2999"} {
			u.tapsAt(fyne.NewPos(size.Width+1, 4+size.Height*share))
			u.sees(want)
		}
	})
}

var scraps = []string{
	"word ", "a longer run of words ", "\n", "\n\n", "**", "*", "`", "~~", "```go\n", "```\n", "- ", "1. ", "- [x] ", "> ", "  ", "\t",
	"| a | b |\n", "| - | :-: |\n", "|", "# ", "---\n", "[link](https://example.com)", "![alt](https://example.com/i)", "<b>",
	"日本語", "e\u0301", "🙂", "\r\n", strings.Repeat("unbroken", 20), strings.Repeat("many words ", 60), strings.Repeat("> ", 14),
}

func TestStreamedTextEndsAsTheWholeIsDrawn(t *testing.T) {
	for seed := range uint64(40) {
		withUser(t, evetest.Options{}, func(u *user) {
			random := rand.New(rand.NewPCG(seed, 0))
			r := u.beginReply(1)
			u.show(evefyne.NewChat(r.store, nil), 360)
			for range 80 {
				r.write(scraps[random.IntN(len(scraps))])
				u.wait(40 * time.Millisecond)
				u.scrolls(float32(random.IntN(400) - 200))
				if random.IntN(10) == 0 {
					u.checkFits()
					u.copiesAll()
					u.window.Resize(fyne.NewSize(float32(360+random.IntN(3)*100), 600))
				}
			}
			r.complete()
			u.wait(time.Second)
			u.scrolls(1e6)
			streamed, copied := u.screen(), u.copiesAll()
			u.show(evefyne.NewChat(r.store, nil), u.window.Canvas().Size().Width)
			Equal(u.tb, fmt.Sprint("the screen of seed ", seed), streamed, u.screen())
			Equal(u.tb, fmt.Sprint("the text of seed ", seed), copied, u.copiesAll())
		})
	}
}
