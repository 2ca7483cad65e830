package web_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/viewer"
	"github.com/evestore/evestore/ui/web"
)

type action struct {
	Name   string
	Number int
	Text   string
}

// A tracer asks for frames as the script of a trace does.
type tracer struct {
	visitor
	address string
	request struct {
		Page, Frame  string
		Height, Done int
		State        json.RawMessage `json:",omitempty"`
		Actions      []action
		Wait         bool
	}
}

type traceFrame struct {
	Summary  viewer.Summary
	Len, Top int
	Rows     []viewer.Row
	Detail   viewer.Detail
}

func newTracer(v visitor, address string) *tracer {
	t := &tracer{visitor: v, address: address}
	t.request.Page = "page"
	t.request.Height = 30
	return t
}

func (t *tracer) ask(actions ...action) response {
	t.request.Actions = actions
	r := t.visitor.request(http.MethodPost, t.address, bytes.NewReader(Must(json.Marshal(t.request))))
	r.Header.Set("X-Requested-With", "fetch")
	return t.do(r)
}

func (t *tracer) frame(actions ...action) traceFrame {
	t.t.Helper()
	r := t.ask(actions...)
	if r.status != http.StatusOK {
		t.t.Fatalf("status %d: %s", r.status, r.body)
	}
	var reply struct {
		Frame traceFrame
		Name  string
		State json.RawMessage
	}
	Check(json.Unmarshal([]byte(r.body), &reply))
	t.request.Frame = reply.Name
	t.request.Done += len(actions)
	if reply.State != nil {
		t.request.State = reply.State
	}
	return reply.Frame
}

// await returns the next frame, and how long that took.
func (t *tracer) await() (traceFrame, time.Duration) {
	start := time.Now()
	t.request.Wait = true
	defer func() { t.request.Wait = false }()
	return t.frame(), time.Since(start)
}

func offlineStore(lines []string) *store.Store {
	return store.New(nil, &store.Options{SessionID: "root", Events: Events(lines)})
}

func savedTrace(snap *store.Snapshot) string {
	var page strings.Builder
	Check(web.WriteTrace(&page, snap, nil))
	return page.String()
}

var packedPart = regexp.MustCompile(`data-part="\w+">([^<]*)`)

// unpacked returns a saved page with all that is packed in it.
func unpacked(page string) string {
	return packedPart.ReplaceAllStringFunc(page, func(part string) string {
		packed := Must(base64.StdEncoding.DecodeString(packedPart.FindStringSubmatch(part)[1]))
		return string(Must(io.ReadAll(Must(gzip.NewReader(bytes.NewReader(packed))))))
	})
}

func TestTraceIsItsOwnersAlone(t *testing.T) {
	var revoked atomic.Bool
	authorize := func(*http.Request) (string, bool) { return "alice", !revoked.Load() }
	bubble(t, evetest.Options{Authorize: authorize}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := newSite(t, c, nil, web.Options{Trace: true})
		alice := visitor{t: t, site: s, user: "alice"}
		Equal(t, "a new chat has a link", strings.Contains(alice.get("/").body, "/trace"), false)
		chat := alice.start("say private")
		address := chat.find(`eve-open-trace" href="([^"]*)"`)
		page := alice.get(address)
		Equal(t, "the link back", page.find(`<h1><a href="([^"]*)"`), chat.address)
		Equal(t, "a policy", strings.HasPrefix(page.header.Get("Content-Security-Policy"), "default-src 'none'"), true)
		own := newTracer(alice, address)
		Equal(t, "the turn", own.frame().Rows[1].Note.Text, "say private")

		name := strings.TrimPrefix(chat.address, "/chat/")
		for user, want := range map[string]int{"alice": http.StatusOK, "bob": http.StatusNotFound, "": http.StatusUnauthorized} {
			v := visitor{t: t, site: s, user: user}
			fragment := s.chats.TraceFragment(v.request(http.MethodGet, "/admin?chat="+name, nil), "/")
			// The page has the name of alice's, whose view is there to be found.
			Equal(t, user, []int{v.get(address).status, newTracer(v, address).ask().status, fragment.Status}, []int{want, want, want})
			Equal(t, user+" reads it", strings.Contains(fragment.Title+string(fragment.Trace), "private"), want == http.StatusOK)
		}
		crossSite := alice.request(http.MethodPost, address, strings.NewReader("{}"))
		crossSite.Header.Set("Sec-Fetch-Site", "cross-site")
		Equal(t, "from another site", alice.do(crossSite).status, http.StatusForbidden)

		alice.site = newSite(t, c, nil, web.Options{})
		Equal(t, "without the option", []int{alice.get(address).status, newTracer(alice, address).ask().status}, []int{404, 404})
		Equal(t, "a link without the option", strings.Contains(alice.get(chat.address).body, "/trace"), false)

		revoked.Store(true)
		own.request.Wait = true
		start := time.Now()
		for own.ask().status == http.StatusOK {
			if time.Since(start) > 75*time.Second {
				t.Fatal("a revoked token still gets frames")
			}
		}
	})
}

func TestTraceOfADeletedChat(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		alice := visitor{t: t, site: newSite(t, c, openDB(t), web.Options{Trace: true}), user: "alice"}
		chat := alice.start("say hello")
		page := newTracer(alice, chat.address+"/trace")
		page.frame()
		alice.post(chat.address + "/delete")
		page.request.Wait = true
		for start := time.Now(); page.ask().status != http.StatusNotFound; {
			if time.Since(start) > 75*time.Second {
				t.Fatal("it still shows")
			}
		}
	})
}

func TestTraceWaitsForAChange(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		root := server.AddSession("root")
		root.Commit(event.SessionStarted{})
		s := store.New(c, &store.Options{SessionID: "root"})
		defer func() { Check(s.Close()) }()
		page := newTracer(visitor{t: t, site: web.NewTraceHandler(s, nil)}, "/")
		for f := page.frame(); f.Summary.Connection.Text != "live"; {
			f, _ = page.await()
		}
		_, took := page.await()
		Equal(t, "when nothing happens", took, 10*time.Second)

		time.AfterFunc(time.Second, func() { root.Commit(event.TurnStarted{TurnID: "next"}) })
		f, took := page.await()
		Equal(t, "after a line", took < 2*time.Second && f.Rows[f.Len-1].Name == "next", true)
		later, took := page.await()
		Equal(t, "while a span is open", took <= time.Second && later.Rows[f.Len-1].Duration != f.Rows[f.Len-1].Duration, true)

		time.Sleep(time.Minute)
		Equal(t, "once the page has gone", s.Snapshot().Connection().State, store.Closed)
	})
}

func TestAnyInstanceServesATrace(t *testing.T) {
	s := offlineStore(Turns(30).Lines)
	instances := []http.Handler{web.NewTraceHandler(s, nil), web.NewTraceHandler(s, nil)}
	steady := newTracer(visitor{t: t, site: web.NewTraceHandler(s, nil)}, "/")
	roaming := newTracer(visitor{t: t}, "/")
	for i, a := range []action{
		{Name: "Move", Number: 3}, {Name: "Unfold"}, {Name: "Unfold"}, {Name: "ToggleSelected"}, {Name: "Zoom"}, {Name: "Search", Text: "a row"},
		{Name: "NextMatch", Number: -1}, {Name: "Search"}, {Name: "ScrollTo", Number: 4}, {Name: "UnfoldAll"}, {Name: "Last"}, {Name: "Fold"},
	} {
		roaming.site = instances[i%2]
		roaming.ask(a) // whose reply is lost
		steady.request.Frame = ""
		roaming.request.Frame = ""
		Equal(t, a.Name, roaming.frame(a), steady.frame(a))
	}
}

func TestTraceSendsALargeFieldOnce(t *testing.T) {
	s := offlineStore(new(Script).Begin().Calls(1, 40_000).Lines)
	page := newTracer(visitor{t: t, site: web.NewTraceHandler(s, nil)}, "/")
	first := page.frame(action{Name: "Search", Text: "a row"})
	Equal(t, "the first frame has it", len(fmt.Sprint(first.Detail)) > 40_000, true)
	Equal(t, "the next has not", len(page.ask().body) < 5_000, true)
	Equal(t, "after a reply that was lost", page.frame().Detail, first.Detail)
}

func TestTraceHandlerRefuses(t *testing.T) {
	h := web.NewTraceHandler(offlineStore(Turns(200).Lines), &web.TraceOptions{Hosts: []string{"traces.example"}})
	v := visitor{t: t, site: h}
	for _, body := range []string{"", "[", `{"Height":"x"}`, `{"Actions":[` + strings.Repeat("{},", 99) + "{}]}", strings.Repeat(" ", 5<<20) + "{}"} {
		Equal(t, fmt.Sprintf("%.20q", body), v.do(v.request(http.MethodPost, "/", strings.NewReader(body))).status, http.StatusBadRequest)
	}
	page := newTracer(v, "/")
	page.request.Height = 1 << 30
	extreme := page.frame(action{Name: "UnfoldAll"}, action{Name: "Move", Number: -1 << 30}, action{Name: "Select", Text: "?"}, action{Name: "Later"})
	Equal(t, "rows for any height", len(extreme.Rows), 800)

	server := httptest.NewServer(h)
	defer server.Close()
	for host, want := range map[string]int{"localhost:1": 200, "[::1]:1": 200, "traces.example": 200, "other.example": 403} {
		r := Must(http.NewRequestWithContext(Context(t), http.MethodGet, server.URL, nil))
		r.Host = host
		res, err := server.Client().Do(r)
		Check(err)
		Check(res.Body.Close())
		Equal(t, host, res.StatusCode, want)
	}
}

func TestOnlyTheOwnerSeesSignIns(t *testing.T) {
	for _, name := range []string{"sign-in", "sign-in-declined", "subagent-sign-in"} {
		bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
			rec := Load(name)
			var secrets []string
			open := 0
			for _, e := range Events(rec.Root) {
				if opened, ok := e.Data.(event.InteractionOpened); ok {
					secrets = append(secrets, opened.Request.SignIn.URL, opened.Request.SignIn.UserCode)
					open = e.Meta.Position.Line + 1
				}
			}
			server.Play(rec.ID, rec.Recording, 0)
			whole := Must(store.Load(Context(t), c, &store.Options{SessionID: rec.ID, FollowAgents: observe.All}))
			waiting := offlineStore(rec.Root[:open])
			tool := newTracer(visitor{t: t, site: web.NewTraceHandler(waiting, nil)}, "/")
			shared := unpacked(savedTrace(whole)+savedTrace(waiting.Snapshot())) + tool.get("/").body + tool.ask().body

			server.Play("open", evetest.Recording{Root: rec.Root[:open]}, 0)
			s := newSite(t, c, openDB(t), web.Options{Trace: true})
			owners := fmt.Sprint(newTracer(visitor{t: t, site: s, user: "alice"}, s.own(t, "open")+"/trace").frame().Detail)
			Equal(t, name+": the request shows", strings.Contains(shared, "Authorization required") && len(secrets) > 0, true)
			for _, secret := range secrets {
				Equal(t, name+": the owner has "+secret, strings.Contains(owners, secret), true)
				Equal(t, name+": others have "+secret, strings.Contains(shared, secret), false)
			}
		})
	}
}

// BenchmarkTraceFrame is a request for the frame after a delta, from the line to the reply.
func BenchmarkTraceFrame(b *testing.B) {
	shapes := map[string]func(spans int) *Script{
		"turns": func(spans int) *Script { return Turns(spans / 5).Begin() },
		"calls": func(spans int) *Script { return new(Script).Begin().Calls(spans, 25).EndRun().Run() },
	}
	for shape, grow := range shapes {
		for _, spans := range []int{100, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", shape, spans), func(b *testing.B) {
				script := grow(spans).Stream(2)
				delta := script.Lines[len(script.Lines)-1]
				server, c := Serve(b, evetest.Options{})
				root := server.Play("root", evetest.Recording{Root: script.Lines}, 0)
				s := Observe(b, c, store.Options{SessionID: "root"})
				position := Must(s.Wait(Context(b), store.CaughtUp)).View().Position()
				page := newTracer(visitor{t: b, site: web.NewTraceHandler(s, nil)}, "/")
				page.frame(action{Name: "UnfoldAll"}, action{Name: "Last"})
				page.request.Actions = nil
				body := Must(json.Marshal(page.request))
				size := 0
				for b.Loop() {
					root.Append(delta)
					position++
					Must(s.Wait(b.Context(), func(snap *store.Snapshot) bool { return snap.View().Position() == position }))
					w := httptest.NewRecorder()
					page.site.ServeHTTP(w, httptest.NewRequestWithContext(b.Context(), http.MethodPost, "/", bytes.NewReader(body)))
					size = w.Body.Len()
				}
				b.ReportMetric(float64(size), "B/frame")
			})
		}
	}
}

func BenchmarkWriteTrace(b *testing.B) {
	for _, spans := range []int{100, 100_000} {
		b.Run(fmt.Sprint(spans), func(b *testing.B) {
			snap := offlineStore(Turns(spans / 5).Lines).Snapshot()
			size := 0
			for b.Loop() {
				size = len(savedTrace(snap))
			}
			b.ReportMetric(float64(size), "B/file")
		})
	}
}
