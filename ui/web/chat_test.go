package web_test

import (
	"bytes"
	"fmt"
	"html/template"
	"mime/multipart"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/web"
)

// counted returns the demo agent, and how many turns it has run.
func counted() (evetest.Agent, *atomic.Int64) {
	turns := new(atomic.Int64)
	return func(turn *evetest.Turn) {
		turns.Add(1)
		evetest.Demo(turn)
	}, turns
}

func TestFormThatIsSentTwiceRunsOnce(t *testing.T) {
	agent, turns := counted()
	bubble(t, evetest.Options{Agent: agent, Latency: 100 * time.Millisecond}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		instances := []visitor{
			{t: t, site: newSite(t, c, nil, web.Options{}), user: "alice"},
			{t: t, site: newSite(t, c, nil, web.Options{}), user: "alice"},
		}
		thrice := func(page response, text string) response {
			pages := make([]response, 3)
			var clicks sync.WaitGroup
			for i := range pages {
				clicks.Go(func() { pages[i] = instances[i%2].send(page, text) })
			}
			clicks.Wait()
			Equal(t, "chats", []string{pages[1].address, pages[2].address}, []string{pages[0].address, pages[0].address})
			return pages[0]
		}
		page := thrice(thrice(instances[0].get("/"), "say one"), "say two")
		Equal(t, "turns", turns.Load(), 2)
		instances[0].send(page, "say two")
		instances[0].send(page, "say three") // as after Back
		Equal(t, "turns for new forms and new texts", turns.Load(), 4)
	})
}

func TestQueuedMessageShowsOnEveryInstance(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		db := openDB(t)
		alice := visitor{t: t, site: newSite(t, c, db, web.Options{}), user: "alice"}
		elsewhere := visitor{t: t, site: newSite(t, c, db, web.Options{}), user: "alice"}
		page := alice.start("stall")
		next := elsewhere.listen(elsewhere.get(page.address))
		go alice.send(page, "the second")
		for f, ok := next(); !strings.Contains(fmt.Sprint(f), "the second"); f, ok = next() {
			if !ok {
				t.Fatal("the other instance's stream never showed it")
			}
		}
		time.Sleep(5 * time.Second)
		for _, v := range []visitor{alice, elsewhere} {
			v.get(page.address).has(http.StatusOK, "the second", ">Queued<")
		}
	})
}

func TestEndedChatTakesNoInput(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		db := openDB(t)
		alice := visitor{t: t, site: newSite(t, c, db, web.Options{}), user: "alice"}
		page := alice.start("approval")
		time.Sleep(time.Minute)
		server.Session(strings.TrimPrefix(page.address, "/chat/")).Expire()
		for _, site := range []http.Handler{alice.site, newSite(t, c, db, web.Options{})} {
			alice.site = site
			alice.get(page.address).has(http.StatusOK, "This chat has ended", "Not run").lacks("<textarea", `name="option"`, `eve-waiting">Reconnecting`)
		}
		alice.send(page, "my draft").has(http.StatusGone, ">my draft</textarea>", `action="/chat/-/send"`)
		alice.get(page.address).lacks("my draft")
		alice.post(page.action("answer"), "request", page.find(`name="request" value="([^"]*)"`), "option", "approve").has(http.StatusConflict)
	})
}

func TestTwoInstancesAnswerAtOnce(t *testing.T) {
	agent, turns := counted()
	bubble(t, evetest.Options{Agent: agent, Latency: 100 * time.Millisecond}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		alice := visitor{t: t, site: newSite(t, c, nil, web.Options{}), user: "alice"}
		elsewhere := visitor{t: t, site: newSite(t, c, nil, web.Options{}), user: "alice"}
		page := alice.start("approval")
		elsewhere.get(page.address)
		answer := func(v visitor, option string) response {
			return v.post(page.action("answer"), "request", page.find(`name="request" value="([^"]*)"`), "option", option)
		}
		answer(alice, "other").has(http.StatusBadRequest)
		go func() { answer(alice, "approve").has(http.StatusOK, "Approved") }()
		time.Sleep(time.Millisecond)
		answer(elsewhere, "deny").has(http.StatusConflict, "Someone else answered that request first.")
		answer(alice, "approve").has(http.StatusOK, "Approved") // a second click
		time.Sleep(time.Minute)
		Equal(t, "turns", turns.Load(), 1)
	})
}

func TestRetryDiscardAndCopy(t *testing.T) {
	var refusing atomic.Bool
	opts := evetest.Options{Fault: func(r *http.Request, _ string) (fault evetest.Fault) {
		if refusing.Load() && r.Method == http.MethodPost {
			fault = evetest.Fault{Kind: evetest.Refuse, Status: http.StatusForbidden}
		}
		return fault
	}}
	bubble(t, opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		alice := visitor{t: t, site: newSite(t, c, nil, web.Options{}), user: "alice"}
		page := alice.start("say **one**")
		Equal(t, "copied", alice.get(page.address+"/text?message="+page.find(`data-copy="[^"]*" value="([^"]*)"`)).body, "**one**")
		refusing.Store(true)
		page = alice.send(alice.send(page, "say two"), "say three").has(http.StatusOK, "Not sent", "refused the credentials")
		refusing.Store(false)
		first := func() string { return page.find(`name="message" value="([^"]*)"`) }
		page = alice.post(page.action("discard"), "message", first()).lacks("say two")
		alice.post(page.action("retry"), "message", first()).has(http.StatusOK, ">three</p>").lacks("Not sent", "refused the credentials")
	})
}

func TestAttachments(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		upload := func(opts web.Options, text string, sizes ...int) response {
			alice := visitor{t: t, site: newSite(t, c, nil, opts), user: "alice"}
			var body bytes.Buffer
			form := multipart.NewWriter(&body)
			Check(form.WriteField("text", text))
			Must(form.CreateFormFile("file", "")) // what an empty picker sends
			for i, size := range sizes {
				Must(Must(form.CreateFormFile("file", fmt.Sprint("<b>", i, ".bin"))).Write(make([]byte, size)))
			}
			Check(form.Close())
			r := alice.request(http.MethodPost, "/chat/-/send", &body)
			r.Header.Set("Content-Type", form.FormDataContentType())
			return alice.do(r)
		}
		upload(web.Options{}, "", 2048).has(http.StatusOK, "&lt;b&gt;0.bin", "2 KB", "up to 10 MB in all")
		upload(web.Options{MaxUpload: 100}, "one\r\ntwo", 60, 40).has(http.StatusOK, "one\ntwo", "1.bin")
		upload(web.Options{MaxUpload: 100}, "my draft", 60, 41).has(http.StatusRequestEntityTooLarge, "may be 100 bytes in all", ">my draft</textarea>")
		upload(web.Options{MaxUpload: -1}, "hello").has(http.StatusOK).lacks(`type="file"`)
		upload(web.Options{MaxUpload: -1}, "hello", 1).has(http.StatusRequestEntityTooLarge)
	})
}

func TestListOfChats(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		alice := visitor{t: t, site: newSite(t, c, openDB(t), web.Options{}), user: "alice"}
		alice.get("/").has(http.StatusOK, "No chats yet")
		oldest := alice.start("say oldest")
		for range 50 {
			time.Sleep(time.Second)
			alice.start("approval")
		}
		time.Sleep(time.Second)
		page := alice.get("/").has(http.StatusOK, "Waiting for you").lacks("oldest")
		alice.get(page.find(`href="([^"#]*)#eve-list">Older`)).has(http.StatusOK, "say oldest")

		alice.post(oldest.action("rename"), "title", " <Plans> ").has(http.StatusOK, "<title>&lt;Plans&gt;</title>")
		alice.post(oldest.action("rename"), "title", " ").has(http.StatusBadRequest)
		Equal(t, "after deleting", alice.post(oldest.action("delete")).has(http.StatusOK).lacks("Older").address, "/")
		alice.get(oldest.address).has(http.StatusNotFound)
	})
}

func TestNewestMessagesComeFirst(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		site := newSite(t, c, openDB(t), web.Options{})
		alice := visitor{t: t, site: site, user: "alice"}
		server.AddSession("root").Append(Turns(45).Lines...)
		page := alice.get(site.own(t, "root"))
		for _, want := range []int{40, 80} {
			Equal(t, "messages", strings.Count(page.thread(), `<article id=`), want)
			page = alice.get(page.find(`href="([^"#]*)#[^"]*" data-earlier`))
		}
		Equal(t, "all messages", strings.Count(page.lacks("data-earlier=").thread(), `<article id=`), 90)
		for _, from := range []string{"-1", "1000", "x"} {
			alice.get("/chat/root?chat-from="+from).has(http.StatusOK, "<article id=")
		}
	})
}

func TestViewersShareFramesAndResume(t *testing.T) {
	bubble(t, evetest.Options{Pace: 100 * time.Millisecond}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		var renders atomic.Int64
		templates := web.Templates().Funcs(template.FuncMap{"count": func() string { return fmt.Sprint(renders.Add(1))[:0] }})
		Must(templates.Parse(`{{define "markdown"}}<div id="{{.ID}}">{{count}}<div data-slot></div></div>{{end}}`))
		alice := visitor{t: t, site: newSite(t, c, nil, web.Options{Templates: templates}), user: "alice"}
		page := alice.start("slow 2000")
		time.Sleep(5 * time.Second)
		var viewers sync.WaitGroup
		cursors := make([][]string, 10)
		for i := range cursors {
			next := alice.listen(page)
			viewers.Go(func() {
				for f, ok := next(); ok; f, ok = next() {
					if f.Cursor != "" && f.Edits[0].Op == "whole" || len(fmt.Sprint(f)) > 1500 {
						t.Errorf("a viewer got a large frame: %.200v", f)
					}
					cursors[i] = append(cursors[i], f.Cursor)
				}
			})
		}
		viewers.Wait()
		Equal(t, "there were frames", len(cursors[0]) > 500, true)
		Equal(t, "renderings of the text's element", renders.Load(), 1)

		elsewhere := visitor{t: t, site: newSite(t, c, nil, web.Options{}), user: "alice"}
		first, _ := elsewhere.listen(page)()
		Equal(t, "another instance begins afresh", first.Edits[0].Op+" "+first.Edits[0].ID, "whole eve-messages")
	})
}

// A handler that has followed every line must render what a new one does.
func TestFollowingEqualsRenderingAnew(t *testing.T) {
	streams := map[string]evetest.Recording{}
	for i, rec := range Recordings() {
		if !testing.Short() || i%10 == 0 {
			streams[rec.Name] = rec.Recording
		}
	}
	for seed := range uint64(3) {
		streams[fmt.Sprint("random ", seed)] = evetest.Recording{Root: Random(seed, 150)}
		streams[fmt.Sprint("broken ", seed)] = evetest.Recording{Root: Broken(seed, 150)}
	}
	for _, seed := range []uint64{29, 68, 73, 263, 278} {
		streams[fmt.Sprint("an agent is tied to its call late, ", seed)] = evetest.Recording{Root: Random(seed, 60)}
	}
	for name, rec := range streams {
		bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			const step = 2 * time.Second // longer than a page waits for agents
			server.Play("root", rec, step)
			site := newSite(t, c, openDB(t), web.Options{})
			time.Sleep(step + step/4)
			chat := site.own(t, "root") + "?chat-from=0"
			lines := len(rec.Root)
			for _, child := range rec.Children {
				lines += len(child)
			}
			following := visitor{t: t, site: site, user: "alice"}
			for i := 0; i < lines && !t.Failed(); i++ {
				began := time.Now()
				anew := visitor{t: t, site: web.New(site.pool, signedIn, nil), user: "alice"}
				s, release, err := site.pool.Acquire(t.Context(), store.Caller{ID: "alice"}, "root")
				Check(err)
				synctest.Wait()
				before := s.Snapshot().Conversation()
				got, want := following.get(chat).has(http.StatusOK).thread(), anew.get(chat).thread()
				// A stream that breaks eve's rules need only not break the handler.
				if s.Snapshot().Conversation() == before && !strings.HasPrefix(name, "broken") {
					Equal(t, fmt.Sprint(name, " at ", i), got, want)
				}
				release()
				time.Sleep(step*time.Duration(1+i%3/2) - time.Since(began)%step)
			}
		})
	}
}
