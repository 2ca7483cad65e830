//go:build eve

package web_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/web"
	"github.com/evestore/evestore/view"
)

// buildReactPage returns the script of the page that ours is set against.
func buildReactPage(tb testing.TB) []byte {
	tb.Helper()
	dir := Must(realeve.Workdir("testdata/react"))
	defer os.RemoveAll(dir)
	for _, line := range []string{
		"npm install --ignore-scripts --no-audit --no-fund --prefer-offline",
		"npx tsc",
		// The alias has eve, which is in a folder above, find React here.
		`npx esbuild page.js --bundle --minify --alias:react=react --format=esm --define:process.env.NODE_ENV="production" --outfile=bundle.js`,
	} {
		words := strings.Fields(line)
		cmd := exec.CommandContext(tb.Context(), "timeout", append([]string{"300"}, words...)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			tb.Fatalf("%s: %v\n%.4000s", line, err, out)
		}
	}
	return Must(os.ReadFile(filepath.Join(dir, "bundle.js")))
}

func TestReactPageBuilds(t *testing.T) {
	Equal(t, "it has Streamdown", strings.Contains(string(buildReactPage(t)), "data-streamdown"), true)
}

func markdownOf(size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, "## Step %d\n\nThe **worker** reads its queue, and `retries` what has failed. %s\n\n", i, strings.Repeat("It then waits for more. ", 8))
		fmt.Fprintf(&text, "- Check the [log](https://example.com/%d)\n- Restart the *service*\n- Tell the team\n\n", i)
		switch i % 3 {
		case 0:
			fmt.Fprintf(&text, "```go\nfor job := range queue {\n\tif err := run(job, %d); err != nil {\n\t\treturn err\n\t}\n}\n```\n\n", i)
		case 1:
			fmt.Fprintf(&text, "| Region | Jobs |\n| --- | ---: |\n| Lima | %d |\n| Oslo | 7 |\n\n", i)
		}
	}
	return text.String()
}

// BenchmarkBrowser measures the CPU of Chromium's main thread while a reply of 50 KB
// streams after 200 turns, 100 deltas a second.
func BenchmarkBrowser(b *testing.B) {
	script := buildReactPage(b)
	var ours, theirs time.Duration
	for b.Loop() {
		ours += streamTo(b, func(c *client.Client, routes *http.ServeMux) string {
			db := Must(sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "chats.db")))
			pool := store.NewPool(c, &store.PoolOptions{Store: store.Options{Storage: db}})
			b.Cleanup(func() { Check(errors.Join(pool.Close(), db.Close())) })
			me := store.Caller{ID: "alice"}
			_, release, err := pool.Acquire(b.Context(), me, "root")
			Must(release, err)()
			routes.Handle("/support/", web.New(pool, func(*http.Request) (store.Caller, bool) { return me, true }, nil))
			return "/support/chat/root"
		})
		theirs += streamTo(b, func(_ *client.Client, routes *http.ServeMux) string {
			routes.HandleFunc("/page.js", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/javascript")
				Must(w.Write(script))
			})
			routes.HandleFunc("/react", func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, `<!doctype html><body style="margin: 0"><script type="module" src="/page.js"></script>`)
			})
			return "/react"
		})
	}
	b.ReportMetric(float64(ours.Milliseconds())/float64(b.N), "web-ms")
	b.ReportMetric(float64(theirs.Milliseconds())/float64(b.N), "react-ms")
}

func streamTo(b *testing.B, mount func(*client.Client, *http.ServeMux) (path string)) time.Duration {
	b.Helper()
	agent, c := Serve(b, evetest.Options{})
	lines := Turns(200).Begin().Lines
	session := agent.Play("root", evetest.Recording{Root: lines}, 0)
	runs := Fold(lines).View().Runs(view.RunFilter{})
	write := func(text string) {
		session.CommitIn(event.Scope{RunID: runs[len(runs)-1].RunID}, event.ContentDelta{PartID: "live", Kind: event.ContentText, Delta: text})
	}
	routes := http.NewServeMux()
	routes.Handle("/eve/", agent)
	path := mount(c, routes)
	site := httptest.NewServer(routes)
	defer site.Close()
	defer site.CloseClientConnections()

	page := openTab(b)
	defer page.do(chromedp.Navigate("about:blank"))
	page.do(chromedp.Navigate(site.URL + path))
	write("BEGIN\n\n")
	page.await(`document.body.textContent.includes("BEGIN")`)
	// Otherwise the page would also work at reporting each change to us.
	for _, disable := range []cdp.Command[cdp.Empty, cdp.Empty]{css.Disable, dom.Disable, network.Disable} {
		Must(chromedp.Call(page.ctx, disable, cdp.Empty{}))
	}
	began := page.mainThreadTime()
	pace := time.NewTicker(10 * time.Millisecond)
	defer pace.Stop()
	for delta := range slices.Chunk([]byte(markdownOf(50<<10)+"THE END"), 20) {
		<-pace.C
		write(string(delta))
	}
	page.await(`document.body.textContent.includes("THE END")`)
	return page.mainThreadTime() - began
}

func (b *tab) mainThreadTime() time.Duration {
	b.t.Helper()
	Must(chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}))
	for _, metric := range Must(chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{})).Metrics {
		if metric.Name == "ThreadTime" {
			return time.Duration(metric.Value * float64(time.Second))
		}
	}
	b.t.Fatal("Chromium gives no ThreadTime")
	return 0
}
