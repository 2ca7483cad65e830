//go:build eve

package js_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/evestore/evestore/client"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/js"
)

const patience = 30 * time.Second

// A site serves the manual's page at /main and the Wails README's at /wails.
type site struct {
	*httptest.Server
	chats http.Handler
	// losing makes the next patch of text go missing, and down refuses every request.
	losing, down atomic.Bool
	streams      atomic.Int64
	events       atomic.Pointer[chan string]
}

func newSite(t *testing.T, p project, agentURL string) *site {
	alice := func(*http.Request) (store.Caller, bool) { return store.Caller{ID: "alice"}, true }
	s := &site{chats: js.New(newPool(t, Must(client.New(agentURL, nil)), openDB(t)), alice, nil)}
	bridge := js.NewBridge(t.Context(), http.HandlerFunc(s.serveChats), func(event, data string) {
		select {
		case *s.events.Load() <- fmt.Sprintf("event: %s\ndata: %s\n\n", event, data):
		default: // the page has gone
		}
	})
	mux := http.NewServeMux()
	mux.Handle("/files/", http.StripPrefix("/files", http.FileServer(http.Dir(p))))
	mux.HandleFunc("/api/chats", s.serveChats)
	mux.HandleFunc("/events", s.serveEvents)
	mux.HandleFunc("/call", func(w http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body) // the bridge refuses half of one
		answer, err := bridge.Call(string(message))
		if err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, answer)
	})
	mux.HandleFunc("/{page}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><div id="root"></div><script src="/files/shell.js"></script>
			<script>complaints = []; console.error = onerror = onunhandledrejection = (what) => complaints.push(what)</script>
			<script type="module" src="/files/out/%s.js"></script>`, r.PathValue("page"))
	})
	s.Server = httptest.NewServer(mux)
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func (s *site) serveChats(w http.ResponseWriter, r *http.Request) {
	if s.down.Load() {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	s.streams.Add(1)
	defer s.streams.Add(-1)
	s.chats.ServeHTTP(lossy{ResponseWriter: w, site: s}, r)
}

func (s *site) serveEvents(w http.ResponseWriter, r *http.Request) {
	events := make(chan string, 100)
	s.events.Store(&events)
	w.Header().Set("Content-Type", "text/event-stream")
	for http.NewResponseController(w).Flush() == nil {
		select {
		case event := <-events:
			fmt.Fprint(w, event)
		case <-r.Context().Done():
			return
		}
	}
}

type lossy struct {
	http.ResponseWriter
	site *site
}

func (w lossy) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w lossy) Write(data []byte) (int, error) {
	if w.site.down.Load() {
		return 0, io.ErrClosedPipe
	}
	if bytes.Contains(data, []byte(`"append"`)) && w.site.losing.CompareAndSwap(true, false) {
		return len(data), nil
	}
	return w.ResponseWriter.Write(data)
}

type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(Must(exec.LookPath("chromium"))), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, cancel := chromedp.NewExecAllocator(Context(t), options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	Check(chromedp.Do(ctx))
	return tab{t: t, ctx: ctx}
}

func (b tab) eval(expression string) string {
	return Must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")))
}

func (b tab) poll(what string, holds func() bool) {
	b.t.Helper()
	deadline := time.After(patience)
	for tick := time.Tick(25 * time.Millisecond); !holds(); {
		select {
		case <-tick:
		case <-deadline:
			b.t.Fatalf("never true: %s. The page says:\n%s\n%s", what, b.eval("document.body.innerText"), b.eval("complaints"))
		}
	}
}

func (b tab) await(condition string) {
	b.t.Helper()
	b.poll(condition, func() bool {
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")) // it fails during a reload
		return holds
	})
}

func holding(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => e.innerText.includes(%q))", selector, text)
}

func (b tab) click(selector, text string) {
	b.t.Helper()
	b.await(holding(selector, text))
	b.eval(holding(selector, text) + ".click()")
}

func (b tab) send(text string) {
	b.t.Helper()
	b.await(holding("textarea", ""))
	b.eval(holding("textarea", "") + ".focus()")
	b.eval(fmt.Sprintf(`document.execCommand("insertText", false, %q)`, text))
	b.click("form button", "Send")
}

func (p project) checkReact(t *testing.T) {
	p.run(t, "node_modules/.bin/esbuild", "main.tsx", "wails.tsx", "--bundle", "--format=esm", "--outdir=out") // for development, so StrictMode acts
	agent := Must(realeve.Start(realeve.Development))
	t.Cleanup(func() { Check(agent.Close()) })
	for _, page := range []string{"main", "wails"} {
		t.Run(page, func(t *testing.T) {
			s := newSite(t, p, agent.URL)
			b := openTab(t)
			Check(chromedp.Do(b.ctx, chromedp.Navigate(s.URL+"/"+page)))
			streamThroughTrouble(b, s)
			answerNestedRequest(b)
			if page == "wails" {
				b.send("sign-in")
				b.click("section a", "Sign in")
				b.await(`opened.startsWith("http://") && !opened.includes("~")`)
			}
			Equal(t, "React's complaints", b.eval("complaints"), "")
			b.poll("there is one stream", func() bool { return s.streams.Load() == 1 })
			Check(chromedp.Do(b.ctx, chromedp.Navigate("about:blank")))
			b.poll("the stream has ended", func() bool { return s.streams.Load() == 0 })
		})
	}
}

// streamThroughTrouble counts, so that a word which is lost or comes twice shows.
func streamThroughTrouble(b tab, s *site) {
	const reply = `document.querySelector("article .markdown")?.innerText`
	grows := func() { b.await(reply + ".length > " + b.eval(reply+"?.length ?? 0")) }
	var numbers bytes.Buffer
	for i := range 400 {
		fmt.Fprint(&numbers, i, " ")
	}
	b.send("say hello")
	b.await(reply + ` === "hello"`)
	b.click("nav button", "New chat")
	b.await("!" + reply)
	b.send("drip " + numbers.String())
	b.await("location.hash")
	grows()
	for _, trouble := range []func(){
		func() { Check(chromedp.Do(b.ctx, chromedp.Reload())) },
		func() {
			s.losing.Store(true)
			b.poll("a patch is lost", func() bool { return !s.losing.Load() })
		},
		func() {
			s.down.Store(true)
			b.await(holding("[role=alert]", "The server cannot be reached."))
			s.down.Store(false)
			b.await("!" + holding("[role=alert]", "The server"))
		},
		func() {
			b.click("nav button", "say hello")
			b.await(reply + ` === "hello"`)
			b.click("nav button", "drip")
			b.await(reply + `.startsWith("0")`)
		},
	} {
		trouble()
		grows()
		grows()
		b.await(fmt.Sprintf("%q.startsWith(%s)", numbers.String(), reply))
	}
	b.click("button", "Stop")
	b.await(holding("article", "Stopped"))
}

func answerNestedRequest(b tab) {
	b.send("nest approval")
	b.await(holding("section", "asks"))
	b.await(holding("blockquote blockquote", "Needs approval"))
	Check(chromedp.Do(b.ctx, chromedp.Reload()))
	b.click("section button", "Approve")
	b.await(holding("blockquote blockquote", "deployed") + ` && !document.querySelector("section")`)
	b.await("!" + holding("button", "Stop"))
}
