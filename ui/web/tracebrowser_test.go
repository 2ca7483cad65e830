//go:build eve

package web_test

import (
	"encoding/json"
	"fmt"
	"html/template"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/web"
)

const (
	selectedRow = `.eve-t-row[aria-selected="true"]`
	traceDetail = ".eve-t-detail"
	// selectionInSight holds if the selected row is wholly inside the tree's box.
	selectionInSight = `((row, box) => row && row.top >= box.top - 1 && row.bottom <= box.bottom + 1)(
		document.querySelector('` + selectedRow + `')?.getBoundingClientRect(), document.querySelector(".eve-t-tree").getBoundingClientRect())`
)

// openTrace waits for the first frame. From then on, window.pending says whether an action awaits one.
func (b *tab) openTrace(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
	b.await(selectionInSight)
	b.eval(`(root => {
		root.addEventListener("eve-act", () => { window.pending = true });
		root.addEventListener("eve-frame", event => { window.pending = event.detail.behind });
	})(document.querySelector(".eve-trace"))`)
}

// key is one event, so that a page can prevent its character, as with a real key.
func (b *tab) key(name string) {
	params := input.DispatchKeyEventParams{Type: "keyDown", Key: name}
	if len(name) == 1 {
		params.Text = name
	}
	Must(chromedp.Call(b.ctx, input.DispatchKeyEvent, params))
}

// keys presses those with the names, of which a space is "Space", and waits for the effect of each.
func (b *tab) keys(names string) {
	b.t.Helper()
	for name := range strings.FieldsSeq(names) {
		b.key(strings.Replace(name, "Space", " ", 1))
		b.await("!window.pending")
	}
}

func (b *tab) clickOn(expression string) {
	b.t.Helper()
	b.press(b.pointAt(expression), 1)
	b.await("!window.pending")
}

func rowNamed(name string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(".eve-t-row")].find(row => row.querySelector(".eve-t-name").textContent === %q)`, name)
}

func fileOf(t *testing.T, snap *store.Snapshot) string {
	path := filepath.Join(t.TempDir(), "trace.html")
	Check(os.WriteFile(path, []byte(savedTrace(snap)), 0o600))
	return "file://" + path
}

// bothPages returns the addresses of a snapshot's live page and of its file.
func bothPages(t *testing.T, snap *store.Snapshot) map[string]string {
	var archive strings.Builder
	Check(snap.WriteArchive(&archive))
	s := Must(store.Restore(nil, strings.NewReader(archive.String()), nil))
	return map[string]string{"live": newLink(t, web.NewTraceHandler(s, nil)).URL, "saved": fileOf(t, s.Snapshot())}
}

func loadRecording(t *testing.T, rec evetest.Recording) *store.Snapshot {
	server, c := Serve(t, evetest.Options{})
	server.Play("root", rec, 0)
	return Must(store.Load(Context(t), c, &store.Options{SessionID: "root", FollowAgents: observe.All}))
}

func TestTraceInBrowser(t *testing.T) {
	agent := Must(realeve.Start(realeve.Development))
	t.Cleanup(func() { Check(agent.Close()) })
	c := Must(client.New(agent.URL, nil))
	chats := web.New(store.NewPool(c, &store.PoolOptions{Store: store.Options{FollowAgents: observe.All}}),
		func(*http.Request) (store.Caller, bool) { return store.Caller{ID: "alice"}, true }, &web.Options{Trace: true})
	mux := http.NewServeMux()
	mux.Handle("/support/", chats)
	mux.HandleFunc("GET /admin", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'")
		layout := template.Must(template.New("").Parse(`<!doctype html>{{.Head}}<h1>Acme</h1>{{.Trace}}`))
		Check(layout.Execute(w, chats.TraceFragment(r, "/support/")))
	})
	front := newLink(t, mux)
	b := openTab(t)
	start := func(t *testing.T, message string) (name string) {
		b.t = t
		b.startChat(front.URL+"/support/", message)
		b.await(element(".eve-open-trace"))
		name = b.eval(`location.pathname.split("/chat/")[1]`)
		b.openTrace(b.eval(element(".eve-open-trace") + ".href"))
		return name
	}
	load := func(t *testing.T, name string) *store.Snapshot {
		_, id, _ := strings.Cut(name, ".")
		return Must(store.Load(Context(t), c, &store.Options{SessionID: id, FollowAgents: observe.All}))
	}

	t.Run("a failure among many", func(t *testing.T) {
		name := start(t, "fanout 5 weather + delegate explode + fanout 5 weather")
		b.awaitText(".eve-t-facts", "idle")
		b.awaitText(traceDetail, "The tool broke on purpose.")
		b.await(selectionInSight)

		b.keys("Home")
		front.cut()
		b.awaitText(".eve-t-connection", "reconnecting")
		b.key("f")
		front.down.Store(false)
		b.awaitText(".eve-t-connection", "live")
		b.awaitText(selectedRow, "Explode")

		for _, address := range []string{front.URL + "/admin?chat=" + name, fileOf(t, load(t, name))} {
			b.openTrace(address)
			b.awaitText(traceDetail, "The tool broke on purpose.")
			b.clickOn(element(`[data-action="FoldAll"]`))
			b.awaitText(selectedRow, "1 failure")
			b.clickOn(element(`[data-action="NextFailure"]`))
			b.awaitText(selectedRow, "Explode")
			b.clickOn(rowNamed("worker"))
			rows := b.eval(element(".eve-t-tree") + ".ariaRowCount")
			b.clickOn(element(selectedRow + " .eve-t-fold"))
			Equal(t, "unfolded", b.eval(element(selectedRow)+".ariaExpanded"), "false")
			Equal(t, "as many rows", b.eval(element(".eve-t-tree")+".ariaRowCount") == rows, false)
			Equal(t, "the active row", b.eval(element(".eve-t-tree")+`.getAttribute("aria-activedescendant")`), b.eval(element(selectedRow)+".id"))
		}
	})
	t.Run("a sign-in", func(t *testing.T) {
		name := start(t, "sign-in")
		b.awaitText(traceDetail, "Authorization required")
		snap := load(t, name)
		link := snap.View().Interactions()[0].Request.SignIn.URL
		b.awaitText(traceDetail, link)
		Equal(t, "the file has the link", strings.Contains(unpacked(savedTrace(snap)), link), false)
		b.openTrace(fileOf(t, snap))
		b.awaitText(traceDetail, "Authorization required")
	})
	t.Run("deep and narrow", func(t *testing.T) {
		start(t, "nest approval")
		b.setWidth(360)
		b.awaitText(traceDetail, "staging")
		b.await(selectionInSight)
		Equal(t, "the page's width", b.eval("document.documentElement.scrollWidth"), "360")
		Equal(t, "the name is whole", b.eval("(e => e.scrollWidth <= e.clientWidth)("+element(selectedRow+" .eve-t-name")+")"), "true")
	})
}

// hostile tries to leave an attribute, an element, a script and a comment.
const hostile = `"'></bdi></script></title></noscript></pre>--><img src=x onerror=window.hit=1><script>window.hit=1</script>` + "\u202e\x1b[2J\u2028{count}$&"

// hostileSession has a text in each field that a trace shows, marked with the field's name.
func hostileSession() (rec evetest.Recording, shown []string) {
	text := func(field string) string { return "«" + field + "»" + hostile }
	field := func(name string) string {
		shown = append(shown, "«"+name+"»\"'></bdi>")
		return string(Must(json.Marshal(text(name))))
	}
	failure := func(of string) string {
		return fmt.Sprintf(`{"code":%s,"message":%s,"hint":%s,"name":%s,"id":%s}`,
			field(of+" code"), field(of+" message"), field(of+" hint"), field(of+" class"), field(of+" id"))
	}
	commit := func(kind, data string, args ...any) {
		rec.Root = append(rec.Root, fmt.Sprintf(`{"at":"2026-01-01T00:00:00.000Z","facts":[{"type":%q,"data":{%s}}]}`, kind, fmt.Sprintf(data, args...)))
	}
	turn, run, call := field("turn"), field("run"), field("call")
	commit("session.started", `"runtime":{"agentId":%s,"agentName":%[1]s}`, field("agent"))
	commit("delivery.admitted", `"deliveryId":"d"`)
	commit("turn.started", `"turnId":%s,"trace":{"traceId":%s,"spanId":%s}`, turn, field("trace"), field("span"))
	commit("delivery.consumed", `"deliveryId":"d","turnId":%s,"parts":[{"kind":"text","text":%s}]`, turn, field("message"))
	commit("model.requested", `"runId":%s,"owner":{"turnId":%s}`, run, turn)
	commit("model.started", `"runId":%s,"modelId":%s`, run, field("model"))
	commit("model.retried", `"runId":%s,"attempt":0,"error":%s`, run, failure("retry"))
	commit("content.completed", `"partId":"r","runId":%s,"kind":"reasoning","value":%s`, run, field("reasoning"))
	commit("content.completed", `"partId":"t","runId":%s,"kind":"text","value":%s`, run, field("text"))
	commit("call.requested", `"callId":%s,"owner":{"runId":%s},"capability":{"kind":"tool","name":%s,"label":%s},"input":%s`,
		call, run, field("tool"), field("label"), field("input"))
	commit("interaction.opened", `"interactionId":"q","subject":{"callId":%s},"request":{"kind":"question","prompt":%s}`, call, field("question"))
	commit("interaction.settled", `"interactionId":"q","outcome":"accepted","response":{"text":%s}`, field("answer"))
	commit("child.opened", `"sessionId":"missing","owner":{"callId":%s},"name":%s`, call, field("child"))
	commit("call.settled", `"callId":%s,"outcome":"failed","output":%s,"reason":%s,"error":%s`, call, field("output"), field("reason"), failure("call"))
	commit("model.settled", `"runId":%s,"outcome":"completed","finishReason":%s`, run, field("finish"))
	commit("interaction.opened", `"interactionId":"o","subject":{"turnId":%s},"request":{"kind":"question","prompt":%s,"link":{"url":%s}}`,
		turn, field("prompt"), field("link"))
	return rec, shown
}

func TestTraceKeepsHostileTextInert(t *testing.T) {
	rec, shown := hostileSession()
	b := openTab(t)
	for kind, address := range bothPages(t, offlineStore(rec.Root).Snapshot()) {
		b.openTrace(address)
		b.keys("+ g")
		var seen string
		for range b.count(".eve-t-row") {
			seen += b.text("body")
			b.keys("j")
		}
		for _, text := range shown {
			Equal(t, kind+" shows "+text, strings.Contains(seen, text), true)
		}
		b.keys("/ < i m g")
		b.awaitText(".eve-t-matches", "1 of")
		Equal(t, kind+": characters that steer", strings.ContainsAny(seen+b.eval("document.title"), "\u202e\x1b\u2028"), false)
		Equal(t, kind+": elements", b.count("img, a, main script"), 0)

		b.eval(`document.body.append(Object.assign(document.createElement("script"), {text: "window.hit = 1"}))`)
		Equal(t, kind+": a script ran", b.eval("window.hit"), "undefined")
		if kind == "saved" {
			Equal(t, "what the file loaded", b.eval(`performance.getEntriesByType("resource").length`), "0")
		}
	}
	b.disableScripts()
	b.do(chromedp.Navigate(fileOf(t, offlineStore(rec.Root).Snapshot())))
	Equal(t, "without scripts", strings.Contains(b.text("main"), "«label»\"'></bdi>") && b.count("img") == 0, true)
}

// The script of a saved page has its own rules for rows, which must be the model's.
// They differ under a search in two ways: the bars keep their scale, and a request whose
// asker is left out has no stop at the call that relays it.
func TestSavedTraceActsAsTheLiveOne(t *testing.T) {
	const screen = `JSON.stringify([
		[...document.querySelectorAll(".eve-t-row")].map(row => [row.ariaRowIndex, row.ariaLevel, row.ariaExpanded, row.ariaSelected,
			row.hasAttribute("data-context"), row.textContent, document.querySelector(".eve-t-matches").textContent ? "" : row.style.cssText].join(" ")),
		[...document.querySelectorAll(".eve-t-facts, .eve-t-matches, .eve-t-detail")].map(e => e.textContent),
		[...document.querySelectorAll("button:not([hidden], [data-action=Zoom])")].length,
		document.querySelector(".eve-t-tree").scrollTop,
	], null, 1)`
	keys := []string{
		"j", "j j j", "k", "h", "h", "l", "l", "Space", "g", "G", "PageDown", "PageUp", "f", "F", "r", "n", "N", "s", "S", "-", "+", "Escape", "Escape",
		"/ T _ ArrowDown", "/ 1 ArrowDown", `/ " ArrowDown`, "/ ~ ArrowDown",
	}
	live, saved := openTab(t), openTab(t)
	for seed, rec := range []evetest.Recording{{Root: Random(1, 1500)}, Tree(9, 2)} {
		pages := bothPages(t, loadRecording(t, rec))
		live.openTrace(pages["live"])
		saved.openTrace(pages["saved"])
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		var pressed []string
		for range 40 {
			if got, want := saved.eval(screen), live.eval(screen); got != want {
				Equal(t, fmt.Sprintf("trace %d after %q", seed, pressed[max(len(pressed)-8, 0):]), strings.Split(got, "\n"), strings.Split(want, "\n"))
				return
			}
			key := keys[random.IntN(len(keys))]
			pressed = append(pressed, key)
			live.keys(key)
			saved.keys(key)
		}
	}
}

func TestTraceScrollsAndFollows(t *testing.T) {
	server, c := Serve(t, evetest.Options{})
	root := server.Play("root", evetest.Recording{Root: Turns(600).Lines}, 0)
	s := Observe(t, c, store.Options{SessionID: "root"})
	snap := Must(s.Wait(Context(t), store.CaughtUp))
	b := openTab(t)
	for _, address := range []string{fileOf(t, snap), newLink(t, web.NewTraceHandler(s, nil)).URL} {
		b.openTrace(address)
		b.keys("+")
		b.eval(element(".eve-t-tree") + ".scrollTop = 2000 * 28")
		b.await(element(`[aria-rowindex="2001"]`))
		Equal(t, "it stays there", b.eval(element(".eve-t-tree")+".scrollTop"), "56000")
		Equal(t, "few rows exist", b.count(".eve-t-row") < 70, true)
		b.keys("End")
		b.await(selectionInSight)
	}
	for _, id := range []string{"one more", "and another"} {
		root.Commit(event.TurnStarted{TurnID: id})
		b.awaitText(selectedRow, id)
		b.await(selectionInSight)
	}
	b.keys("z")
	Equal(t, "zoomed", b.eval(element(`[data-action="Zoom"]`)+".ariaPressed"), "true")
}

// TestSavedTraceOf100000Spans also logs how long each step takes until it is painted.
func TestSavedTraceOf100000Spans(t *testing.T) {
	script := new(Script)
	for range 2_000 {
		script.Begin().Say(1).Calls(47, 100).EndRun().Run().Say(1).End()
	}
	address := fileOf(t, offlineStore(script.Lines).Snapshot())
	b := openTab(t)
	start := time.Now()
	b.openTrace(address)
	t.Logf("opening: %v", time.Since(start).Round(time.Millisecond))
	b.awaitText(".eve-t-facts", "100001 spans")

	key := func(name string) string {
		return fmt.Sprintf(`%s.dispatchEvent(new KeyboardEvent("keydown", {key: %q, bubbles: true}))`, element(".eve-t-tree"), name)
	}
	search := func(text string) string {
		return fmt.Sprintf(`Object.assign(%s, {value: %q}).dispatchEvent(new Event("input"))`, element(".eve-t-search"), text)
	}
	for _, step := range []struct{ name, script, result string }{
		{"unfolding all", key("+"), element(".eve-t-tree") + `.ariaRowCount === "100001"`},
		{"scrolling far", element(".eve-t-tree") + ".scrollTop = 60000 * 28", element(`[aria-rowindex="60001"]`)},
		{"scrolling on", element(".eve-t-tree") + ".scrollTop += 20 * 28", element(`[aria-rowindex="60050"]`)},
		{"selecting", element(`[aria-rowindex="60030"]`) + ".click()", element(selectedRow) + `.ariaRowIndex === "60030"`},
		{"the next row", key("j"), element(selectedRow) + `.ariaRowIndex === "60031"`},
		{"the first search", search("a row"), element(".eve-t-matches") + `.textContent === "1 of 94000"`},
		{"another search", search("turn"), element(".eve-t-matches") + `.textContent === "1 of 2000"`},
		{"the last match", key("N"), element(".eve-t-matches") + `.textContent === "2000 of 2000"`},
	} {
		b.eval(`(start => {
			window.took = 0;
			const painted = () => setTimeout(() => { window.took = Math.ceil(performance.now() - start) });
			document.querySelector(".eve-trace").addEventListener("eve-frame", () => requestAnimationFrame(painted), {once: true});
			` + step.script + `
		})(performance.now())`)
		b.await("window.took && " + step.result)
		t.Logf("%s: %s ms", step.name, b.eval("window.took"))
	}
}
