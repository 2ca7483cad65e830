//go:build eve

package web_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/web"
)

const (
	thread    = "#eve-messages"
	lastReply = thread + " > * > .eve-assistant:last-child > * > .eve-prose:last-child"
	request   = ".eve-request"
	// endlessReply takes longer than any wait, so that a slow machine is still in mid-reply.
	endlessReply = "slow 3000"
)

// A stage is a browser, and the servers between it and an agent:
//
//	tab ─▶ front ─▶ an instance ─▶ gate ─▶ agent
type stage struct {
	*tab
	url string
	db  storage.Storage
	// instance is the one that the front passes requests to.
	instance atomic.Pointer[site]
	front    *link
	gate     *link
	revoked  atomic.Bool
	agent    *client.Client
}

// A link is a server whose network can be cut.
type link struct {
	*httptest.Server
	down atomic.Bool
}

func newLink(t *testing.T, next http.Handler) *link {
	l := new(link)
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.down.Load() {
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		l.cut()
		l.Close()
	})
	return l
}

func (l *link) cut() {
	l.down.Store(true)
	l.CloseClientConnections()
}

func newStage(t *testing.T, agentURL string) *stage {
	s := &stage{db: openDB(t), agent: Must(client.New(agentURL, nil))}
	proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(agentURL)))
	proxy.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	s.gate = newLink(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token of alice" || s.revoked.Load() {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"ok":false,"error":"Unauthorized"}`)
			return
		}
		r.Header.Del("Authorization")
		proxy.ServeHTTP(w, r)
	}))
	s.instance.Store(s.newInstance(t))
	s.front = newLink(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		acme(s.instance.Load().chats).ServeHTTP(w, r)
	}))
	s.url = s.front.URL + "/support/"
	s.tab = openTab(t)
	s.do(chromedp.Navigate(s.front.URL + "/sign-in"))
	return s
}

func (s *stage) newInstance(t testing.TB) *site {
	return new(newSite(t, Must(client.New(s.gate.URL, nil)), s.db, web.Options{}))
}

func (s *stage) start(text string) { s.startChat(s.url, text) }

// session returns the agent's own account of the chat that shows.
func (s *stage) session() *store.Snapshot {
	id := s.eval(`location.pathname.split("/chat/")[1]`)
	return Must(store.Load(Context(s.t), s.agent, &store.Options{SessionID: id, FollowAgents: observe.All}))
}

func (s *stage) reload() { s.do(chromedp.Reload()) }

func TestBrowser(t *testing.T) {
	table := map[string]func(*stage){
		"a queued message":                queuedMessage,
		"a failed session":                failedSession,
		"a session that ended meanwhile":  endedMeanwhile,
		"a double click on Approve":       doubleClickOnApprove,
		"a request under a still pointer": requestUnderPointer,
		"sending twice":                   sendingTwice,
		"no JavaScript":                   withoutJavaScript,
		"two instances answer":            twoInstancesAnswer,
		"right to left":                   rightToLeft,
		"deep and narrow":                 deepAndNarrow,
		"the keyboard and Back":           keyboardAndBack,
		"the network is cut":              networkCut,
		"a revoked token":                 revokedToken,
	}
	for mode, more := range map[realeve.Mode]map[string]func(*stage){
		realeve.Production: nil,
		realeve.Development: {
			"another instance takes over": anotherInstance,
			"sign-in and budget":          signInAndBudget,
			"inert content":               inertContent,
			"files, copy and the list":    filesCopyAndList,
			"a host's own page":           hostsOwnPage,
		},
	} {
		t.Run(string(mode), func(t *testing.T) {
			agent := Must(realeve.Start(mode))
			t.Cleanup(func() { Check(agent.Close()) })
			for _, scenarios := range []map[string]func(*stage){table, more} {
				for name, scenario := range scenarios {
					t.Run(name, func(t *testing.T) { scenario(newStage(t, agent.URL)) })
				}
			}
		})
	}
}

func queuedMessage(s *stage) {
	s.start(endlessReply)
	s.awaitText(lastReply, "quick")
	s.send("say the second")
	for range 2 {
		s.awaitText(thread+" .eve-user:last-child", "say the second\n\nQueued")
		s.await(`document.querySelectorAll(".eve-user").length === 2`)
		s.reload()
	}
	s.instance.Store(s.newInstance(s.t))
	s.reload()
	s.awaitText(thread+" .eve-user:last-child", "Queued")
	s.click("#eve-stop button")
}

func failedSession(s *stage) {
	s.start("fail")
	s.awaitText(thread, "The reply failed")
	s.send("say later")
	s.awaitText(lastReply, "later")
	s.awaitIdle()
	s.awaitText(thread, "The reply failed")
	s.send("fatal")
	s.write("textarea", "hello")
	s.awaitText("#eve-dock", "This chat has ended with an error.")
	s.enter()
	Equal(s.t, "the draft", s.eval(element("textarea")+".value"), "hello")
	for range 2 {
		text := s.text(thread)
		Equal(s.t, text, strings.Contains(text, "hello") || strings.Contains(text, "Stopped"), false)
		Equal(s.t, "Send shows", s.eval(element("#eve-send")+"?.checkVisibility() ?? false"), "false")
		s.reload()
	}
}

func endedMeanwhile(s *stage) {
	s.start("approval")
	s.await(element(request))
	cursor := s.session().Cursor()
	address := s.eval("location.href")
	s.do(chromedp.Navigate("about:blank"))
	Must(Must(s.agent.Attach(cursor).End(Context(s.t), "")).Result(Context(s.t)))
	for range 2 {
		s.do(chromedp.Navigate(address))
		s.awaitText("#eve-dock", "This chat has ended")
		s.awaitText("#eve-connection", "Ended")
		s.awaitText(thread, "Deploy")
		Equal(s.t, "buttons", s.count(request+", #eve-stop button, .eve-down"), 0)
		s.instance.Store(s.newInstance(s.t))
	}
}

const threeApprovals = "delegate approval a + delegate approval b + delegate approval c"

func (s *stage) awaitRequests(count int) {
	s.t.Helper()
	s.await(fmt.Sprintf("document.querySelectorAll(%q).length === %d", request+" [value=approve]", count))
}

func (s *stage) answered() (count int) {
	for _, ask := range s.session().View().Interactions() {
		if ask.Answered() {
			count++
		}
	}
	return count
}

func doubleClickOnApprove(s *stage) {
	s.start(threeApprovals)
	s.awaitRequests(3)
	s.await(`new Set([...document.querySelectorAll(".eve-asker b")].map((b) => b.innerText)).size === 3`)
	s.read()
	at := s.pointAt(element(request + " [value=approve]")) // the lowest, whose place the next takes
	s.press(at, 1)
	s.awaitRequests(2)
	s.press(at, 2)
	s.read()
	Equal(s.t, "answered", s.answered(), 1)
}

func requestUnderPointer(s *stage) {
	s.start(threeApprovals)
	s.awaitRequests(3)
	at := s.pointAt(element(request + " [value=approve]"))
	s.click(request + " [value=deny]") // as from another tab
	s.await(fmt.Sprintf("document.querySelectorAll(%q).length === 2", request))
	s.read()
	s.press(at, 1)
	s.awaitText(".eve-alert", "have just changed")
	Equal(s.t, "answered by a click that was meant for another", s.answered(), 1)
	s.read()
	s.press(s.pointAt(element(request+" [value=approve]")), 1)
	s.awaitRequests(1)
}

func sendingTwice(s *stage) {
	s.do(chromedp.Navigate(s.url))
	s.write("textarea", "say once")
	s.enter()
	s.enter()
	s.do(chromedp.KeyEvent("typed meanwhile"))
	s.awaitText(lastReply, "once")
	s.awaitIdle()
	Equal(s.t, "the draft", s.eval(element("textarea")+".value"), "typed meanwhile")
	Equal(s.t, "turns", len(s.session().View().Turns()), 1)
	Equal(s.t, "messages", s.count(".eve-user"), 1)
	s.await(`document.querySelectorAll("#eve-list li").length === 1`)
}

func withoutJavaScript(s *stage) {
	// A plain form waits only so long for the reply, and then a person refreshes.
	refreshUntil := func(text string) {
		s.t.Helper()
		// Once for each page, since another click would start the navigation over.
		refresh := fmt.Sprintf("(window.left ||= %s?.dispatchEvent(new MouseEvent('click')), false)", element(".eve-refresh"))
		s.await(fmt.Sprintf("document.readyState === 'complete' && (%s.textContent.includes(%q) || %s)", element(thread), text, refresh))
	}
	s.disableScripts()
	s.do(chromedp.Navigate(s.url))
	s.write("textarea", "approval then sleep 3 then delegate say from below")
	at := s.pointAt(element("#eve-send"))
	s.press(at, 1)
	s.press(at, 2)
	refreshUntil("Needs approval")
	s.click("[value=approve]")
	refreshUntil("Results:")
	s.click(".eve-agent > summary")
	s.awaitText(".eve-agent .eve-assistant", "from below")
	Equal(s.t, "turns", len(s.session().View().Turns()), 1)
	Equal(s.t, "chats, and scripts that ran", [2]int{s.count("#eve-list li"), s.count(".eve-scripted")}, [2]int{1, 0})
}

func twoInstancesAnswer(s *stage) {
	s.start("approval")
	s.await(element(request))
	path := s.eval("location.pathname")
	id := s.eval(element("[name=request]") + ".value")
	var answering sync.WaitGroup
	together := make(chan struct{})
	replies := make([]response, 2)
	instances := []*site{s.instance.Load(), s.newInstance(s.t)}
	for i, option := range []string{"approve", "deny"} {
		alice := visitor{t: s.t.(*testing.T), site: acme(instances[i].chats), user: "alice"}
		alice.get(path)
		answering.Go(func() {
			<-together
			replies[i] = alice.post(path+"/answer", "request", id, "option", option)
		})
	}
	close(together)
	answering.Wait()
	s.awaitIdle()
	loser := 1
	if strings.Contains(s.text(thread), "Denied") {
		loser = 0
	}
	replies[loser].has(http.StatusConflict, "Someone else answered")
	replies[1-loser].has(http.StatusOK)
	Equal(s.t, "turns", len(s.session().View().Turns()), 1)
}

func rightToLeft(s *stage) {
	const hebrew = "אני רוצה ללמוד Go היום!"
	direction := func(selector string) string { return s.eval("getComputedStyle(" + element(selector) + ").direction") }
	s.do(chromedp.Navigate(s.url))
	s.eval(fmt.Sprintf("%s.value = %q", element("textarea"), hebrew))
	Equal(s.t, "the field", direction("textarea"), "rtl")
	s.click("#eve-send")
	s.awaitText("#eve-list b", hebrew)
	s.awaitText("h1", hebrew)
	s.awaitText(lastReply, "You said")
	s.awaitIdle()
	s.eval(fmt.Sprintf("%s.value = %q", element("textarea"), "say English\n\n"+hebrew+"\n\n- "+hebrew))
	s.click("#eve-send")
	s.await(element(lastReply + " li"))
	for selector, want := range map[string]string{
		"h1": "rtl", "#eve-list b": "rtl", ".eve-plain": "rtl",
		lastReply + " p": "ltr", lastReply + " p + p": "rtl", lastReply + " li": "rtl",
	} {
		Equal(s.t, selector, direction(selector), want)
	}
}

func deepAndNarrow(s *stage) {
	s.setWidth(390)
	s.start("nest (approval x + question)")
	s.awaitText(".eve-asker", "Worker 1 › Specialist 1 › Intern 1")
	s.eval(`document.querySelectorAll(".eve-column details").forEach((details) => details.open = true)`)
	s.await(element(".eve-agent .eve-agent .eve-agent pre"))
	s.await(`Math.min(...[...document.querySelectorAll(".eve-agent :is(.eve-plain, pre)")].map((e) => e.clientWidth)) > 270`)
	Equal(s.t, "it scrolls sideways", s.eval(`[document.documentElement, document.querySelector(".eve-scroll")].some((e) => e.scrollWidth > e.clientWidth)`), "false")
}

func keyboardAndBack(s *stage) {
	const focus = "document.activeElement"
	s.start("approval then stall")
	s.write("[value=approve]", kb.Enter)
	s.await(focus + " === " + element("textarea"))
	s.awaitText(thread, "Approved")
	s.write("#eve-stop button", kb.Enter)
	s.awaitText(thread, "Stopped")
	s.await(focus + " === " + element("textarea"))

	address := s.eval("location.href")
	s.eval("history.back()")
	s.await(fmt.Sprintf("location.href === %q && %s?.checkVisibility()", s.url, element(".eve-welcome")))
	Equal(s.t, "the box after Back", s.eval(element("textarea")+".value"), "")
	s.do(chromedp.Navigate(address + "/"))
	s.awaitText(thread, "Stopped")
	s.awaitText("#eve-connection", "Live")
}

// awaitMoreText waits for the reply to grow, and checks that it only grows.
func (s *stage) awaitMoreText(selector, before string) string {
	s.t.Helper()
	s.await(fmt.Sprintf("%s?.textContent.length > %d", element(selector), len(before)+40))
	now := s.eval(element(selector) + ".textContent")
	if sentence, _, _ := strings.Cut(now, ". "); !strings.HasPrefix(now, before) || !strings.HasPrefix(strings.Repeat(sentence+". ", len(now)), now) {
		s.t.Fatalf("the text went from %q to %q", before, now)
	}
	return now
}

func networkCut(s *stage) {
	s.start(endlessReply)
	text := s.awaitMoreText(lastReply, "")
	s.front.cut()
	s.awaitText(".eve-header", "Reconnecting")
	s.send("my draft")
	s.awaitText(".eve-alert", "cannot be reached")
	Equal(s.t, "the draft", s.eval(element("textarea")+".value"), "my draft")
	s.front.down.Store(false)
	text = s.awaitMoreText(lastReply, s.awaitMoreText(lastReply, text))
	s.await(element(".eve-alert") + ".innerText === ''")

	s.gate.cut()
	s.awaitText("#eve-connection", "Reconnecting")
	s.gate.down.Store(false)
	s.awaitText("#eve-connection", "Live")
	s.awaitMoreText(lastReply, text)
	s.click("#eve-stop button")
	s.awaitIdle()
	Equal(s.t, "notices", s.text("#eve-dock"), "")
}

func revokedToken(s *stage) {
	s.start("say private")
	s.awaitText(lastReply, "private")
	s.revoked.Store(true)
	s.send("say two")
	s.awaitText(".eve-alert", "refused the credentials")
	Equal(s.t, "the draft", s.eval(element("textarea")+".value"), "say two")
	s.revoked.Store(false)
	s.click("#eve-send")
	s.awaitText(lastReply, "two")
	Equal(s.t, "the alert", s.text(".eve-alert"), "")
	s.revoked.Store(true)
	s.reload()
	s.awaitText(".eve-failure", "refused the credentials")
	Equal(s.t, "messages", s.count(thread+" article"), 0)
}

func anotherInstance(s *stage) {
	const childReply, answerField = ".eve-agent .eve-assistant > * > .eve-prose", request + " [name=text]"
	s.start("delegate (" + endlessReply + ") + question")
	s.click(".eve-agent > summary")
	text := s.awaitMoreText(childReply, "")
	s.write(answerField, "Gre")
	first := s.instance.Swap(s.newInstance(s.t))
	Check(first.pool.Close())
	s.awaitMoreText(childReply, s.awaitMoreText(childReply, text))
	s.do(chromedp.KeyEvent("en\r")) // reaches the field only if it kept the focus
	s.awaitText(thread, "Which colour do you want? Green")
	s.click("#eve-stop button")
	s.awaitText(".eve-agent > summary", "Stopped")
}

func signInAndBudget(s *stage) {
	s.start("sign-in")
	s.awaitText(request, "DEMO-1234")
	s.awaitText(thread, "Waiting for sign-in")
	res, err := http.DefaultClient.Do(Must(http.NewRequestWithContext(Context(s.t), http.MethodGet, s.eval(element(request+" a")+".href"), nil)))
	Check(err)
	Check(res.Body.Close())
	s.awaitText(thread, "Signed in")
	s.awaitText(lastReply, "Results:")

	s.start("spend then say onward")
	s.awaitText(request, "usage limit")
	s.click("[value=approve]")
	s.awaitText(lastReply, "onward")

	s.start("guarded 50")
	s.click("[value=approve]")
	s.awaitText(request, "The answer was refused")
	s.await(element("[value=approve]"))
}

func inertContent(s *stage) {
	const hostile = "<script>ran=1</script><img src=x onerror=ran=1> [link](javascript:ran=1) ![image](/icon.svg)"
	// The escaping has to hold by itself.
	Must(chromedp.Call(s.ctx, cdppage.SetBypassCSP, cdppage.SetBypassCSPParams{Enabled: true}))
	s.start("weather " + hostile)
	for range 2 {
		s.awaitText(lastReply, "<script>")
		s.click(".eve-call summary")
		s.awaitText(".eve-call dd:last-child", "<script>")
		s.awaitText("#eve-list", "<script>")
		if s.count("body :is(script, img, [onerror], [href^='javascript' i])") > 0 || s.eval("window.ran") != "undefined" {
			s.t.Errorf("content came alive:\n%s", s.eval("document.body.innerHTML"))
		}
		s.reload()
	}
}

func filesCopyAndList(s *stage) {
	file := filepath.Join(s.t.TempDir(), "notes.txt")
	Check(os.WriteFile(file, []byte("a,b\n"), 0o600))
	s.do(chromedp.Navigate(s.url))
	s.await(element(".eve-scripted"))
	s.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}))
	s.awaitText(".eve-attached", "notes.txt")
	s.send("say **bold**")
	s.awaitText(thread+" .eve-file", "notes.txt 4 bytes")

	Must(chromedp.Call(s.ctx, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: "granted"}))
	s.press(s.pointAt(element("[data-copy]")), 1)
	s.awaitText("[data-copy]", "Copied")
	s.await(`(navigator.clipboard.readText().then((text) => window.copied = text), window.copied?.startsWith("**bold**"))`)

	s.click(".eve-menu > summary")
	s.eval(element("[name=title]") + ".select()")
	s.write("[name=title]", "Renamed\r")
	s.awaitText("#eve-list [aria-current]", "Renamed")
	s.await(`document.title === "Renamed"`)
	s.click(".eve-menu > summary")
	s.click(".eve-menu details > summary")
	s.click("[data-leaves] button")
	s.awaitText("#eve-list", "No chats yet")
}

func hostsOwnPage(s *stage) {
	s.startChat(s.front.URL+"/help?topic=billing", "approval")
	s.click("[value=approve]")
	s.awaitText(lastReply, "Results:")
	s.reload()
	s.awaitText(lastReply, "Results:")
	s.awaitText("body > header", "Acme")
	Equal(s.t, "the address", strings.HasPrefix(s.eval("location.search"), "?topic=billing&chat="), true)
}

// A page that frames have kept up must be the one that loads afresh.
func TestBrowserAppliesFrames(t *testing.T) {
	server := evetest.NewServer(nil)
	t.Cleanup(server.Close)
	s := newStage(t, server.URL)
	var markdown strings.Builder
	for i := range 40 {
		fmt.Fprintf(&markdown, "%d. An item with **bold words** and `code`\n", i+1)
	}
	markdown.WriteString("\n```go\n" + strings.Repeat("fmt.Println(\"a line\")\n", 60) + "```\n\n" + strings.Repeat("A sentence *with* words. ", 80))
	writer := evetest.NewServer(&evetest.Options{Agent: func(turn *evetest.Turn) { turn.Say(markdown.String()) }})
	defer writer.Close()
	written := Send(t, store.New(Must(client.New(writer.URL, nil)), nil), "write").SessionID

	streams := map[string]evetest.Recording{"markdown": {Root: writer.Session(written).Lines()}, "long": {Root: Turns(50).Lines}}
	for _, rec := range Recordings() {
		streams[rec.Name] = rec.Recording
	}
	for seed := range uint64(5) {
		streams[fmt.Sprint("random-", seed)] = evetest.Recording{Root: Random(seed, 300)}
	}
	const shown = `(() => { const copy = document.querySelector(".eve-column").cloneNode(true); copy.append(document.querySelector("#eve-dock").cloneNode(true));
		copy.normalize(); for (const e of copy.querySelectorAll("*")) for (const a of [...e.attributes].sort((a, b) => a.name < b.name ? -1 : 1)) { e.removeAttribute(a.name); e.setAttribute(a.name, a.value) }
		return copy.innerHTML })()`
	for name, rec := range streams {
		root := server.AddSession(name)
		root.Append(rec.Root[0])
		address := s.url + strings.TrimPrefix(s.instance.Load().own(t, name), "/")
		s.do(chromedp.Navigate(address))
		s.await(element(".eve-scripted"))
		play(server, root, rec)
		anew := visitor{t: t, site: acme(web.New(s.instance.Load().pool, signedIn, nil)), user: "alice"}
		s.awaitSame(shown, func() string {
			page := anew.get(strings.TrimPrefix(address, s.front.URL) + "?chat-from=0").body
			return s.eval(fmt.Sprintf("((document) => %s)(new DOMParser().parseFromString(%s, 'text/html'))", shown, quoted(page)))
		})
	}

	s.do(chromedp.Navigate(s.url + "chat/long"))
	for _, count := range []int{40, 80, 100} {
		s.await(fmt.Sprintf("new Set([...document.querySelectorAll(%q)].map((e) => e.id)).size === %d", thread+" > * > *", count))
		Equal(t, "messages", s.count(thread+" > * > *"), count)
		s.eval(element("[data-earlier]") + "?.click()")
	}
}

// play serves a recording's root over about a third of a second, and its children at once.
func play(server *evetest.Server, root *evetest.Session, rec evetest.Recording) {
	for id, lines := range rec.Children {
		server.AddSession(id).Append(lines...)
	}
	const steps = 12
	rest := rec.Root[1:]
	ticks := time.NewTicker(30 * time.Millisecond)
	defer ticks.Stop()
	for step := range steps {
		root.Append(rest[len(rest)*step/steps : len(rest)*(step+1)/steps]...)
		<-ticks.C
	}
}
