package js_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/ui/js"
)

type chunk struct {
	Number int
	Data   []byte
	End    string
}

// A shell is what is on the other side of a bridge.
type shell struct {
	bridge *js.Bridge
	events chan chunk
}

func newShell(ctx context.Context, handler http.HandlerFunc) shell {
	events := make(chan chunk, 1000)
	return shell{events: events, bridge: js.NewBridge(ctx, handler, func(_, data string) {
		var c chunk
		Check(json.Unmarshal([]byte(data), &c))
		events <- c
	})}
}

func (s shell) call(verb string) (string, error) {
	return s.bridge.Call(fmt.Sprintf(`{"do":%q,"id":"a","method":"POST","path":"/x?y=1","header":{"user":"alice"},"body":"aGk="}`, verb))
}

func (s shell) read() chunk {
	Must(s.call("read"))
	return <-s.events
}

func TestBridgeCarriesARequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		long := strings.Repeat("é", 300_000)
		s := newShell(t.Context(), func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/plain")
			w.WriteHeader(http.StatusTeapot)
			fmt.Fprintf(w, "%s %s %s %s %s", r.Method, r.RequestURI, r.Header.Get("User"), Must(io.ReadAll(r.Body)), long)
		})
		Equal(t, "the head", Must(s.call("open")), `{"status":418,"header":{"Content-Type":["text/plain"]}}`)
		var body []byte
		var last chunk
		for last.End == "" {
			next := s.read()
			Equal(t, "the number", next.Number, last.Number+1)
			body = append(body, next.Data...)
			last = next
		}
		Equal(t, "the end", last.End, "done")
		Equal(t, "the body", string(body), "POST /x?y=1 alice hi "+long)
	})
}

func TestBridgeHoldsAHandlerBackAndEndsIt(t *testing.T) {
	for name, leave := range map[string]func(s shell, quit func()){
		"the page vanishes": func(shell, func()) { time.Sleep(16 * time.Second) },
		"the page closes":   func(s shell, _ func()) { Must(s.call("close")) },
		"the app quits":     func(_ shell, quit func()) { quit() },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, quit := context.WithCancel(t.Context())
			defer quit()
			var written atomic.Int64
			var ended atomic.Bool
			s := newShell(ctx, func(w http.ResponseWriter, r *http.Request) {
				for fmt.Fprint(w, "more"); http.NewResponseController(w).Flush() == nil; fmt.Fprint(w, "more") {
					written.Add(1)
				}
				<-r.Context().Done()
				ended.Store(true)
			})
			Must(s.call("open"))
			s.read()
			time.Sleep(10 * time.Second)
			Equal(t, name+": writes", written.Load(), 2)
			Equal(t, name+": events that were not asked for", len(s.events), 0)
			leave(s, quit)
			synctest.Wait()
			Equal(t, name+": the handler has ended", ended.Load(), true)
			Equal(t, name+": the request is forgotten", Err(s.call("read")) != nil, true)
		})
	}
}

func TestBridgeOutlivesAPanic(t *testing.T) {
	s := newShell(Context(t), func(http.ResponseWriter, *http.Request) { panic("a test") })
	Equal(t, "the head", Must(s.call("open")), `{"status":500,"header":{}}`)
	Equal(t, "the end", s.read().End, "broken")
}

func TestWailsPagesGetTheirScripts(t *testing.T) {
	pages := js.WailsPages(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.URL.Query().Get("type"))
		fmt.Fprint(w, "<head></head>")
	}))
	get := func(address string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		pages.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, nil))
		return w
	}
	for address, scripts := range map[string]int{"/?type=text/html": 1, "/chat/a?type=text/html": 3, "/chat/a/text?type=text/plain": 0} {
		Equal(t, address, strings.Count(get(address).Body.String(), "<script"), scripts)
	}
	for _, name := range []string{"wails-page", "wails", "bridge", "bytes"} {
		Equal(t, name, get("/evestore/src/"+name+".js").Header().Get("Content-Type"), "text/javascript; charset=utf-8")
	}
}
