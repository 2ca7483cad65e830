//go:build eve

package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	. "github.com/evestore/evestore/internal/fixture"
)

const patience = 30 * time.Second

// A tab is a page in a headless Chromium of its own.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func openTab(t testing.TB) *tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("these tests need Chromium: %v", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1000, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 8*patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return &tab{t: t, ctx: ctx}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// eval returns an expression's value as a string.
func (b *tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// await polls from outside the page, so that it lasts through a navigation.
func (b *tab) await(condition string) {
	b.t.Helper()
	deadline, poll := time.After(patience), time.Tick(25*time.Millisecond)
	for {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		}
		select {
		case <-poll:
		case <-deadline:
			b.t.Fatalf("never true: %s (%v). The page says:\n%s", condition, err, b.eval("document.body.innerText"))
		}
	}
}

func element(selector string) string {
	return "document.querySelector(" + strconv.Quote(selector) + ")"
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return Must(strconv.Atoi(b.eval("document.querySelectorAll(" + strconv.Quote(selector) + ").length")))
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return b.eval(element(selector) + ".innerText")
}

// awaitText waits for text that a person can see.
func (b *tab) awaitText(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("%s?.innerText.includes(%q)", element(selector), text))
}

// click aims at the element and not at a point, which streaming text may move.
func (b *tab) click(selector string) {
	b.t.Helper()
	b.await(element(selector) + "?.checkVisibility()")
	b.eval(element(selector) + ".click()")
}

// write types into a field. Asking for the focus first keeps it independent of navigations.
func (b *tab) write(selector, text string) {
	b.t.Helper()
	b.await(element(selector) + " && document.readyState === 'complete'")
	b.eval(element(selector) + ".focus()")
	b.do(chromedp.KeyEvent(text))
}

func (b *tab) send(text string) {
	b.t.Helper()
	b.write("textarea", text)
	b.click("#eve-send")
}

// startChat returns once the chat's page is live.
func (b *tab) startChat(siteURL, text string) {
	b.t.Helper()
	b.do(chromedp.Navigate(siteURL))
	b.send(text)
	b.awaitText("#eve-connection", "Live")
}

func (b *tab) awaitIdle() {
	b.t.Helper()
	b.await(element("#eve-stop") + ".childElementCount === 0")
}

func (b *tab) setWidth(width int64) {
	Must(chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: 900, DeviceScaleFactor: 1}))
}

func (b *tab) disableScripts() {
	Must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
}

// A point is where the mouse is.
type point struct{ x, y float64 }

// pointAt moves the mouse to the middle of an element.
func (b *tab) pointAt(expression string) (at point) {
	b.t.Helper()
	b.await(expression)
	b.eval(expression + ".scrollIntoView({block: 'nearest'})")
	middle := b.eval("(r => `${r.x + r.width/2} ${r.y + r.height/2}`)(" + expression + ".getBoundingClientRect())")
	Must(fmt.Sscan(middle, &at.x, &at.y))
	b.mouse("mouseMoved", at, 0)
	return at
}

func (b *tab) mouse(kind input.DispatchMouseEventType, at point, count int64) {
	params := input.DispatchMouseEventParams{Type: kind, X: at.x, Y: at.y, ClickCount: count}
	if count > 0 {
		params.Button = "left"
	}
	Must(chromedp.Call(b.ctx, input.DispatchMouseEvent, params))
}

// press is a real click, the first or the second of a double click.
func (b *tab) press(at point, count int64) {
	b.mouse("mousePressed", at, count)
	b.mouse("mouseReleased", at, count)
}

// read lets as much time pass in the page as a person needs for a request.
func (b *tab) read() {
	b.t.Helper()
	b.await("performance.now() > " + b.eval("performance.now() + 700"))
}

// awaitSame waits until an expression has the value that want gives.
func (b *tab) awaitSame(expression string, want func() string) {
	b.t.Helper()
	deadline, poll := time.After(patience/3), time.Tick(50*time.Millisecond)
	for b.eval(expression) != want() {
		select {
		case <-poll:
		case <-deadline:
			Equal(b.t, b.eval("location.pathname"), b.eval(expression), want())
			return
		}
	}
}

func quoted(text string) string { return string(Must(json.Marshal(text))) }

// enter is one event, so that a page can prevent its character, as with a real key.
func (b *tab) enter() {
	for _, kind := range []input.DispatchKeyEventType{"keyDown", "keyUp"} {
		Must(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13}))
	}
}
