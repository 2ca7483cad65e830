//go:build eve

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// A tab is a page in a headless Chromium of its own.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T) *tab {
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
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return &tab{t, ctx}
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
	return must(strconv.Atoi(b.eval("document.querySelectorAll(" + strconv.Quote(selector) + ").length")))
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
	b.click("#send")
}

// startChat returns once the chat's page is live.
func (b *tab) startChat(siteURL, text string) {
	b.t.Helper()
	b.do(chromedp.Navigate(siteURL))
	b.send(text)
	b.awaitText("#connection", "Live")
}

func (b *tab) awaitIdle() {
	b.t.Helper()
	b.await(element("#stop") + ".childElementCount === 0")
}
