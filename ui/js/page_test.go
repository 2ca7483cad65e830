package js_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/patchtest"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/js"
)

func byHeader(r *http.Request) (store.Caller, bool) {
	user := r.Header.Get("User")
	return store.Caller{ID: user, Auth: client.Bearer("token of " + user)}, user != ""
}

func openDB(t *testing.T) storage.Storage {
	db := Must(sqlite.Open(Context(t), filepath.Join(t.TempDir(), "chats.db")))
	t.Cleanup(func() { Check(db.Close()) })
	return db
}

func newPool(t *testing.T, c *client.Client, db storage.Storage) *store.Pool {
	pool := store.NewPool(c, &store.PoolOptions{Store: store.Options{FollowAgents: observe.All, Storage: db}})
	t.Cleanup(func() { Check(pool.Close()) })
	return pool
}

// A page speaks to a handler as the npm package does.
type page struct {
	t       *testing.T
	handler http.Handler
	user    string
}

// bubble runs a test as alice, on a pool with storage.
func bubble(t *testing.T, opts evetest.Options, test func(page, *evetest.Server)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, c := Serve(t, opts)
		handler := js.New(newPool(t, c, openDB(t)), byHeader, &js.Options{MaxUpload: 1000, Logger: slog.New(slog.DiscardHandler)})
		test(page{t: t, handler: handler, user: "alice"}, server)
	})
}

func (p page) as(user string) page {
	p.user = user
	return p
}

func (p page) request(ctx context.Context, body Object) *http.Request {
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", bytes.NewReader(Must(json.Marshal(body))))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("User", p.user)
	return r
}

type failure struct{ Code, Message string }

type reply struct {
	Chat  string
	Error failure
}

func (p page) post(r *http.Request) (got reply) {
	w := httptest.NewRecorder()
	p.handler.ServeHTTP(w, r)
	Check(json.Unmarshal(w.Body.Bytes(), &got))
	Equal(p.t, "whether the status is 200", w.Code == http.StatusOK, got.Error == failure{})
	return got
}

func (p page) try(body Object) reply { return p.post(p.request(Context(p.t), body)) }

func (p page) do(body Object) (chat string) {
	p.t.Helper()
	got := p.try(body)
	Equal(p.t, "the error", got.Error, failure{})
	return got.Chat
}

func (p page) send(chat, text string) string {
	p.t.Helper()
	return p.do(Object{"do": "send", "chat": chat, "text": text})
}

// A stream is read only when its test does so, like that of a slow page.
type stream struct {
	t     *testing.T
	lines *bufio.Reader
	close func()
	// The rest is what it has received, by watch.
	states  map[int]Object
	series  map[int]string
	errors  map[int]failure
	patches []json.RawMessage
}

type pipeWriter struct {
	*httptest.ResponseRecorder
	pipe io.Writer
}

func (w pipeWriter) Write(data []byte) (int, error) { return w.pipe.Write(data) }

func (p page) watch(watches ...Object) *stream {
	ctx, cancel := context.WithCancel(Context(p.t))
	out, in := io.Pipe()
	go func() {
		p.handler.ServeHTTP(pipeWriter{ResponseRecorder: httptest.NewRecorder(), pipe: in}, p.request(ctx, Object{"do": "watch", "watches": watches}))
		Check(in.Close())
	}()
	s := &stream{t: p.t, lines: bufio.NewReader(out), states: map[int]Object{}, series: map[int]string{}, errors: map[int]failure{}}
	s.close = func() {
		cancel()
		Check(out.Close())
	}
	p.t.Cleanup(s.close)
	return s
}

func newest(chat string) Object { return Object{"chat": chat, "count": 40} }

// next reads a frame, and reports whether it asks for a new stream.
func (s *stream) next() (renew bool) {
	s.t.Helper()
	line, err := s.lines.ReadString('\n')
	if err != nil {
		s.t.Fatalf("the stream has ended, with %v and %.3000s", s.errors, Must(json.Marshal(s.states)))
	}
	var f struct {
		Watch   int
		Series  string
		Patches []json.RawMessage
		Error   failure
		Renew   bool
	}
	Check(json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &f))
	Must(s.lines.ReadString('\n'))
	if f.Series != "" {
		s.series[f.Watch] = f.Series
	}
	if f.Error != (failure{}) {
		s.errors[f.Watch] = f.Error
	}
	for _, patch := range f.Patches {
		s.states[f.Watch] = patchtest.Apply(s.t, s.states[f.Watch], patch)
		s.patches = append(s.patches, patch)
	}
	return f.Renew
}

// until reads on until the JSON of a watch's state has every text.
func (s *stream) until(watch int, texts ...string) Object {
	s.t.Helper()
	for {
		state := string(Must(json.Marshal(s.states[watch])))
		missing := false
		for _, text := range texts {
			missing = missing || !strings.Contains(state, text)
		}
		if !missing {
			return s.states[watch]
		}
		s.next()
	}
}

func (s *stream) failure(watch int) failure {
	s.t.Helper()
	for s.errors[watch] == (failure{}) {
		s.next()
	}
	return s.errors[watch]
}

func first(state Object, list string) Object { return state[list].([]any)[0].(Object) }
