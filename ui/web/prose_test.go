//go:build eve

package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/view"
)

// A longReply is a page on which a test writes a reply, after 30 turns.
type longReply struct {
	*stage
	session *evetest.Session
	scope   event.Scope
}

func newLongReply(t *testing.T) longReply {
	server := evetest.NewServer(nil)
	t.Cleanup(server.Close)
	lines := Turns(30).Begin().Lines
	runs := Fold(lines).View().Runs(view.RunFilter{})
	r := longReply{
		stage:   newStage(t, server.URL),
		session: server.Play("root", evetest.Recording{Root: lines}, 0),
		scope:   event.Scope{RunID: runs[len(runs)-1].RunID},
	}
	r.do(chromedp.Navigate(r.url + strings.TrimPrefix(r.instance.Load().own(t, "root"), "/")))
	r.awaitText("#eve-connection", "Live")
	return r
}

// add streams a text, and then a last word, for which it waits.
func (r longReply) add(text, last string) {
	r.t.Helper()
	r.session.CommitIn(r.scope, event.ContentDelta{PartID: "live", Kind: event.ContentText, Delta: text + "\n\n" + last + "\n\n"})
	r.await(fmt.Sprintf("%s?.textContent.includes(%q)", element(lastReply), last))
	r.settle()
}

// settle lets the browser draw, and then lay out what that has brought into sight.
func (r longReply) settle() {
	r.eval("window.framesLeft = 4, requestAnimationFrame(function next() { if (--window.framesLeft) requestAnimationFrame(next) })")
	r.await("!window.framesLeft")
}

// markReading remembers the text in the middle of the window, and how high it stands.
func (r longReply) markReading() {
	r.eval("window.reading = document.caretPositionFromPoint(600, 400).offsetNode.parentElement")
	r.eval("window.readAt = reading.getBoundingClientRect().top")
}

func (r longReply) moved() string {
	r.settle()
	return r.eval("Math.round((reading.getBoundingClientRect().top - readAt) / 4) * 4")
}

func TestLongReplyStaysWhereItIsRead(t *testing.T) {
	r := newLongReply(t)
	scroller := element(".eve-scroll")
	r.add(markdownOf(12<<10), "FIRST")
	Equal(t, "the middle is skipped", r.eval(element(lastReply+" .eve-blocks:nth-child(2) p")+".checkVisibility({contentVisibilityAuto: true})"), "false")
	Equal(t, "the distance from the end", r.eval(scroller+".scrollTop"), "0")

	r.eval(scroller + ".scrollTop = -500")
	r.settle()
	r.markReading()
	r.add(markdownOf(12<<10), "SECOND")
	Equal(t, "pixels moved by new text", r.moved(), "0")

	// After a reload the browser has only a guess at the height of what it skips.
	r.reload()
	r.awaitText("#eve-connection", "Live")
	for step := range 32 {
		r.markReading()
		r.eval(scroller + ".scrollTop -= 600")
		Equal(t, fmt.Sprint("pixels moved by step ", step), r.moved(), "600")
	}
}

func TestEarlierMessagesMoveNothing(t *testing.T) {
	r := newLongReply(t)
	earlier := element("[data-earlier]")
	r.eval(earlier + ".scrollIntoView()")
	r.settle()
	r.markReading()
	shown := r.count(".eve-message")
	r.click("[data-earlier]")
	r.await(fmt.Sprint(`document.querySelectorAll(".eve-message").length > `, shown))
	Equal(t, "pixels moved", r.moved(), "0")
}

func TestLongCodeIsCopiedWhole(t *testing.T) {
	r := newLongReply(t)
	r.add("```go", "begin()")
	code := "begin()\n\n"
	for i := range 6 {
		lines := strings.Repeat("fmt.Println(\"a line\")\n", 50)
		r.add(lines, fmt.Sprint("step", i))
		code += fmt.Sprint(lines, "\n\nstep", i, "\n\n")
	}
	Equal(t, "it is in several groups", r.count(lastReply+" .eve-blocks") > 2, true)

	permission := browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: "granted"}
	Must(chromedp.Call(r.ctx, browser.SetPermission, permission))
	button := element(lastReply + " [data-copy-code]")
	r.eval(button + ".scrollIntoView({block: 'center'})")
	r.settle()
	r.press(r.pointAt(button), 1)
	r.await(`(navigator.clipboard.readText().then((text) => window.copied = text), window.copied)`)
	Equal(t, "the clipboard", strings.TrimSpace(r.eval("window.copied")), strings.TrimSpace(code))
}

func TestLongReplyCanEndShorter(t *testing.T) {
	r := newLongReply(t)
	r.add(markdownOf(12<<10), "DONE")
	r.session.CommitIn(r.scope, event.ContentCompleted{
		PartID: "live", RunID: r.scope.RunID, Kind: event.ContentText, Phase: event.PhaseReply, Value: `"Never mind."`,
	})
	r.awaitSame(element(lastReply)+".textContent", func() string { return "Never mind." })
}
