package web_test

import (
	"bufio"
	"context"
	"encoding/json"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/web"
)

// A site is one instance of a server.
type site struct {
	http.Handler
	chats *web.Handler
	pool  *store.Pool
}

// signedIn takes the name in a cookie for the caller, and for their token.
func signedIn(r *http.Request) (store.Caller, bool) {
	cookie, err := r.Cookie("user")
	if err != nil {
		return store.Caller{}, false
	}
	return store.Caller{ID: cookie.Value, Auth: client.Bearer("token of " + cookie.Value)}, true
}

func newSite(tb testing.TB, c *client.Client, db storage.Storage, opts web.Options) site {
	tb.Helper()
	opts.Secret = "shared"
	opts.Logger = slog.New(slog.DiscardHandler)
	s := site{pool: store.NewPool(c, &store.PoolOptions{Store: store.Options{FollowAgents: observe.All, Storage: db}})}
	tb.Cleanup(func() { Check(s.pool.Close()) })
	s.chats = web.New(s.pool, signedIn, &opts)
	mux := http.NewServeMux()
	mux.Handle("/", s.chats)
	s.Handler = mux
	return s
}

func openDB(tb testing.TB) storage.Storage {
	tb.Helper()
	db := Must(sqlite.Open(Context(tb), filepath.Join(tb.TempDir(), "chats.db")))
	tb.Cleanup(func() { Check(db.Close()) })
	return db
}

// own makes a session one of alice's chats, and returns its path.
func (s site) own(tb testing.TB, id string) string {
	tb.Helper()
	chat, release, err := s.pool.Acquire(Context(tb), store.Caller{ID: "alice", Auth: client.Bearer("token of alice")}, id)
	Check(err)
	defer release()
	Check(chat.Flush(Context(tb)))
	return "/chat/" + id
}

func bubble(t *testing.T, opts evetest.Options, test func(*testing.T, *evetest.Server, *client.Client)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, c := Serve(t, opts)
		test(t, server, c)
	})
}

// A visitor is a browser without a script.
type visitor struct {
	t    testing.TB
	site http.Handler
	user string
}

type response struct {
	t      testing.TB
	status int
	header http.Header
	body   string
	// address is where the redirects led.
	address string
}

func (v visitor) request(method, address string, body io.Reader) *http.Request {
	r := httptest.NewRequestWithContext(Context(v.t), method, address, body)
	if v.user != "" {
		r.AddCookie(&http.Cookie{Name: "user", Value: v.user})
	}
	return r
}

func (v visitor) do(r *http.Request) response {
	w := httptest.NewRecorder()
	v.site.ServeHTTP(w, r)
	if next := w.Header().Get("Location"); next != "" {
		return v.get(next)
	}
	return response{t: v.t, status: w.Code, header: w.Header(), body: w.Body.String(), address: r.RequestURI}
}

func (v visitor) get(address string) response { return v.do(v.request(http.MethodGet, address, nil)) }

func (v visitor) form(address string, pairs ...string) *http.Request {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	r := v.request(http.MethodPost, address, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func (v visitor) post(address string, pairs ...string) response {
	return v.do(v.form(address, pairs...))
}

// send fills in a page's composer.
func (v visitor) send(page response, text string) response {
	return v.post(page.action("send"), "key", page.find(`name="key" value="([^"]*)"`), "text", text)
}

func (v visitor) start(text string) response { return v.send(v.get("/"), text) }

// find returns a pattern's group, unescaped.
func (r response) find(pattern string) string {
	r.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.body)
	if match == nil {
		r.t.Fatalf("status %d, and no %s in:\n%.6000s", r.status, pattern, r.body)
	}
	return html.UnescapeString(match[1])
}

func (r response) action(verb string) string {
	r.t.Helper()
	return r.find(`action="([^"]*/` + verb + `\b[^"]*)"`)
}

func (r response) has(status int, texts ...string) response {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.t.Errorf("%s lacks %q:\n%.6000s", r.address, text, r.body)
		}
	}
	Equal(r.t, "the status of "+r.address, r.status, status)
	return r
}

func (r response) lacks(texts ...string) response {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.body, text) {
			r.t.Errorf("%s has %q:\n%.6000s", r.address, text, r.body)
		}
	}
	return r
}

// thread returns the messages and the controls, without what differs between two loads.
func (r response) thread() string {
	_, shown, _ := strings.Cut(r.body, `<div class="eve-column">`)
	shown, _, _ = strings.Cut(shown, `<p class="eve-alert`)
	return shown
}

type frame struct {
	Edits  []struct{ Op, ID, HTML string }
	Cursor string
	Renew  bool
}

type pipeWriter struct {
	*httptest.ResponseRecorder
	pipe io.Writer
}

func (w pipeWriter) Write(data []byte) (int, error) { return w.pipe.Write(data) }

// listen opens a page's stream. next returns false at its end.
func (v visitor) listen(page response) (next func() (frame, bool)) {
	ctx, cancel := context.WithCancel(Context(v.t))
	r := v.request(http.MethodGet, page.find(`data-events="([^"]*)"`)+"?cursor="+page.find(`data-cursor="([^"]*)"`), nil)
	out, in := io.Pipe()
	v.t.Cleanup(func() {
		cancel()
		Check(out.Close())
	})
	go func() {
		v.site.ServeHTTP(pipeWriter{ResponseRecorder: httptest.NewRecorder(), pipe: in}, r.WithContext(ctx))
		Check(in.Close())
	}()
	lines := bufio.NewReader(out)
	return func() (f frame, ok bool) {
		for line, err := lines.ReadString('\n'); err == nil; line, err = lines.ReadString('\n') {
			if data, isData := strings.CutPrefix(line, "data: "); isData {
				Check(json.Unmarshal([]byte(data), &f))
				return f, true
			}
		}
		return f, false
	}
}
