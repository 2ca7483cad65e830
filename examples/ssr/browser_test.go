//go:build eve

package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/evestore/evestore/internal/realeve"
)

const lastReply = "#messages > div > .assistant:last-child > div > .prose:last-child"

func TestBrowser(t *testing.T) {
	agent, err := realeve.Start(realeve.Development)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := agent.Close(); err != nil {
			t.Error(err)
		}
	})
	for name, scenario := range map[string]func(b *tab, agentURL string){
		"stream and reload":  streamAndReload,
		"approve":            approve,
		"nested agent":       openNestedAgent,
		"sign-in and budget": signInAndBudget,
		"instance stops":     stopAnInstance,
		"inert content":      inertContent,
		"no JavaScript":      withoutJavaScript,
	} {
		t.Run(name, func(t *testing.T) { scenario(openTab(t), agent.URL) })
	}
}

// endlessReply takes longer than any wait, so that a slow machine is still in mid-reply.
const endlessReply = "slow 3000"

// awaitMoreText waits for a streaming element to grow, and checks that it only grows.
func (b *tab) awaitMoreText(selector, before string) string {
	b.t.Helper()
	b.await(fmt.Sprintf("%s?.innerText.length > %d", element(selector), len(before)+40))
	now := b.text(selector)
	if !strings.HasPrefix(now, before) {
		b.t.Fatalf("the text went from %q to %q", before, now)
	}
	return now
}

// stopAndCompare stops the reply, and compares the updated page with a new one.
func (b *tab) stopAndCompare() {
	b.t.Helper()
	b.click("#stop button")
	b.awaitText("#messages", "Stopped.")
	b.awaitIdle()
	updated := b.eval(element("#messages") + ".innerHTML")
	b.do(chromedp.Reload())
	if fresh := b.eval(element("#messages") + ".innerHTML"); updated != fresh {
		b.t.Errorf("the page was updated to\n%s\nbut loads as\n%s", updated, fresh)
	}
}

// expectUnbrokenReply checks the endless reply, which repeats one sentence, for gaps and repeats.
func (b *tab) expectUnbrokenReply() {
	b.t.Helper()
	got := b.text(lastReply)
	sentence, _, _ := strings.Cut(got, ". ")
	if !strings.HasPrefix(strings.Repeat(sentence+". ", len(got)), got) || b.count("article") != 2 {
		b.t.Errorf("something is lost or doubled:\n%s", b.text("#messages"))
	}
}

func streamAndReload(b *tab, agentURL string) {
	// The lease is short, so that the reply also spans many renewals.
	b.startChat(startInstance(b.t, agentURL, 400*time.Millisecond).web.URL, endlessReply)
	text := b.awaitMoreText(lastReply, "")
	b.do(chromedp.Reload())
	b.awaitMoreText(lastReply, b.awaitMoreText(lastReply, text))
	b.expectUnbrokenReply()
	b.stopAndCompare()

	b.write("textarea", "drip één 🙂 **twee** drie\r")
	b.awaitText(lastReply, "één 🙂 twee drie")
}

func approve(b *tab, agentURL string) {
	b.startChat(startInstance(b.t, agentURL, patience).web.URL, "delegate approval")
	b.click(".agent > summary")
	b.awaitText(".agent", "Needs approval")
	b.await(element(".prompt"))
	if n := b.count("[value=approve]"); n != 1 {
		b.t.Errorf("%d approve buttons, want 1", n)
	}
	b.click("[value=approve]")
	b.awaitText(".agent", "Results:")
	b.await("!" + element(".prompt"))
}

func openNestedAgent(b *tab, agentURL string) {
	const childReply, answerField = ".agent .assistant > div > .prose", ".prompt [name=text]"
	b.startChat(startInstance(b.t, agentURL, 700*time.Millisecond).web.URL, "delegate ("+endlessReply+") + question")
	b.click(".agent > summary")
	text := b.awaitMoreText(childReply, "")
	b.write(answerField, "Gre")
	b.awaitMoreText(childReply, b.awaitMoreText(childReply, text))
	b.do(chromedp.KeyEvent("en\r")) // reaches the field only if it kept the focus
	b.awaitText("#messages", "Which colour do you want? Green")
	b.click("#stop button")
	b.awaitText(".agent > summary", "Idle")
}

func signInAndBudget(b *tab, agentURL string) {
	site := startInstance(b.t, agentURL, patience)
	b.startChat(site.web.URL, "sign-in")
	b.awaitText(".prompt", "DEMO-1234")
	v := newVisitor(b.t, site)
	v.do(must(http.NewRequestWithContext(b.t.Context(), http.MethodGet, b.eval(element(".prompt a")+".href"), nil)))
	b.awaitText("#messages", "connected")
	b.awaitText(lastReply, "Results:")
	b.awaitIdle()

	b.startChat(site.web.URL, "spend then say onward")
	b.awaitText(".prompt", "usage limit")
	b.click("[value=approve]")
	b.awaitText(lastReply, "onward")
}

func stopAnInstance(b *tab, agentURL string) {
	first, second := startInstance(b.t, agentURL, patience), startInstance(b.t, agentURL, patience)
	var target atomic.Pointer[instance]
	target.Store(first)
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(must(url.Parse(target.Load().web.URL)))
			r.Out.Host = r.In.Host
		},
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	})
	defer balancer.Close()
	defer second.stop()
	defer first.stop()

	b.startChat(balancer.URL, endlessReply)
	b.awaitMoreText(lastReply, "")
	b.eval("window.samePage = true")
	first.stop()
	b.await(element("#connection") + ".innerText !== 'Live'")
	text := b.text(lastReply)
	target.Store(second)
	b.awaitMoreText(lastReply, b.awaitMoreText(lastReply, text))
	b.awaitText("#connection", "Live")
	b.expectUnbrokenReply()
	if b.eval("window.samePage") != "true" {
		b.t.Error("the page was loaded again")
	}
	b.stopAndCompare()
}

func inertContent(b *tab, agentURL string) {
	const hostile = "<script>ran=1</script><img src=x onerror=ran=1> [link](javascript:ran=1) ![image](/static/icon.svg)"
	expectInert := func() {
		b.t.Helper()
		if n := b.count("main :is(script, img, [onerror], [href^='javascript' i])"); n > 0 || b.eval("window.ran") != "undefined" {
			b.t.Errorf("content came alive:\n%s", b.eval(element("main")+".innerHTML"))
		}
	}
	// The escaping has to hold by itself.
	must(chromedp.Call(b.ctx, cdppage.SetBypassCSP, cdppage.SetBypassCSPParams{Enabled: true}))
	b.startChat(startInstance(b.t, agentURL, patience).web.URL, "say ready")
	b.awaitText(lastReply, "ready")
	b.awaitIdle()
	b.send("weather " + hostile)
	b.awaitText(lastReply, "<script>")
	b.click(".tool summary")
	b.awaitText(".tool dd:last-child", "<script>")
	b.click(lastReply + " a")
	expectInert()
	b.do(chromedp.Reload())
	expectInert()

	// The scripted agent's sign-in address is fixed, so this one is an altered recording.
	replay := startAgent(b.t, nil)
	replay.Play("sign-in", signInAt("javascript:ran=1"), 0)
	site := startInstance(b.t, replay.URL, patience)
	b.do(chromedp.Navigate(site.web.URL + "/static/icon.svg"))
	cookies := must(chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})).Cookies
	b.do(chromedp.Navigate(site.web.URL + chatPath(site.chatName(cookies[0].Value, "sign-in"))))
	b.awaitText(".prompt", "no link that is safe")
	expectInert()
}

func withoutJavaScript(b *tab, agentURL string) {
	// A plain form waits only so long for the reply, and then a person refreshes.
	refreshUntil := func(text string) {
		b.t.Helper()
		// Once for each page, since another click would start the navigation over.
		refresh := fmt.Sprintf("(window.left ||= %s?.dispatchEvent(new MouseEvent('click')), false)", element(".refresh"))
		b.await(fmt.Sprintf("document.readyState === 'complete' && (%s.textContent.includes(%q) || %s)", element("#messages"), text, refresh))
	}
	must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	b.do(chromedp.Navigate(startInstance(b.t, agentURL, patience).web.URL))
	b.send("approval then sleep 5 then delegate say from below")
	refreshUntil("Needs approval")
	b.click("[value=approve]")
	refreshUntil("Results:")
	b.click(".agent > summary")
	b.awaitText(".agent .assistant", "from below")
	if b.count(".scripted") > 0 {
		b.t.Error("the page's script ran")
	}
}
