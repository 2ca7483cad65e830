package main

import (
	"bufio"
	"encoding/json"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/internal/realeve"
)

const patience = time.Minute

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startAgent(tb testing.TB, opts *evetest.Options) *evetest.Server {
	tb.Helper()
	agent := evetest.NewServer(opts)
	tb.Cleanup(agent.Close)
	return agent
}

func recording(name string) evetest.Recording {
	return must(evetest.ReadRecording(os.DirFS(realeve.Testdata("recordings/" + name))))
}

// recordingUntil ends the root at its first event of a type, if one is given.
func recordingUntil(name, eventType string) evetest.Recording {
	rec := recording(name)
	if i := slices.IndexFunc(rec.Root, func(line string) bool { return strings.Contains(line, `"type":"`+eventType+`"`) }); i >= 0 {
		rec.Root = rec.Root[:i+1]
	}
	return rec
}

// signInAt is a session that waits for a sign-in at an address.
func signInAt(address string) evetest.Recording {
	rec := recordingUntil("sign-in", "interaction.opened")
	last := &rec.Root[len(rec.Root)-1]
	*last = regexp.MustCompile(`"url":"[^"]*"`).ReplaceAllLiteralString(*last, `"url":`+strconv.Quote(address))
	return rec
}

// An instance is the app on a port of its own. All instances share one secret.
type instance struct {
	*server
	web *httptest.Server
}

func startInstance(t *testing.T, agentURL string, lease time.Duration) *instance {
	t.Helper()
	app := newServer(must(client.New(agentURL, nil)), config{
		auth: client.Bearer("token"), secret: "secret", lease: lease, suggestions: demoSuggestions, log: slog.New(slog.DiscardHandler),
	})
	i := &instance{app, httptest.NewServer(app.handler())}
	t.Cleanup(i.stop)
	return i
}

func (i *instance) stop() {
	_ = i.web.Listener.Close()
	i.web.CloseClientConnections()
	i.pool.Close()
	i.web.Close()
}

// A visitor is a browser without JavaScript.
type visitor struct {
	t    *testing.T
	site *instance
	http *http.Client
}

type response struct {
	status     int
	path, body string
	header     http.Header
}

func newVisitor(t *testing.T, site *instance) *visitor {
	t.Helper()
	return &visitor{t, site, &http.Client{Jar: must(cookiejar.New(nil)), Timeout: patience}}
}

func (v *visitor) request(method, path string, form url.Values) *http.Request {
	r := must(http.NewRequestWithContext(v.t.Context(), method, v.site.web.URL+path, strings.NewReader(form.Encode())))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func (v *visitor) do(r *http.Request) response {
	v.t.Helper()
	res, err := v.http.Do(r)
	if err != nil {
		v.t.Fatal(err)
	}
	defer res.Body.Close()
	return response{res.StatusCode, res.Request.URL.Path, string(must(io.ReadAll(res.Body))), res.Header}
}

func (v *visitor) get(path string) response { return v.do(v.request(http.MethodGet, path, nil)) }

func (v *visitor) post(path string, form url.Values) response {
	return v.do(v.request(http.MethodPost, path, form))
}

func (v *visitor) start(text string) response { return v.post("/chat", url.Values{"text": {text}}) }

// postByScript returns as soon as the agent has accepted the text, with the chat's path.
func (v *visitor) postByScript(path, text string) string {
	r := v.request(http.MethodPost, path, url.Values{"text": {text}})
	r.Header.Set("X-Requested-With", "fetch")
	return v.do(r).header.Get("Location")
}

// open shows a session that was made at the agent, as if the visitor had started it.
func (v *visitor) open(sessionID string) response {
	v.get("/")
	cookie := v.http.Jar.Cookies(must(url.Parse(v.site.web.URL)))[0]
	return v.get(chatPath(v.site.chatName(cookie.Value, sessionID)))
}

// An eventStream is an open response of server-sent events.
type eventStream struct {
	t     *testing.T
	lines *bufio.Reader
}

func (v *visitor) listen(path, bookmark string) *eventStream {
	v.t.Helper()
	res, err := v.http.Do(v.request(http.MethodGet, path+"/events?bookmark="+url.QueryEscape(bookmark), nil))
	if err != nil || res.StatusCode != http.StatusOK {
		v.t.Fatalf("opening the stream: %v, %v", res, err)
	}
	v.t.Cleanup(func() { _ = res.Body.Close() })
	return &eventStream{v.t, bufio.NewReader(res.Body)}
}

func (s *eventStream) next() (name string, u update) {
	s.t.Helper()
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			s.t.Fatalf("reading the stream: %v", err)
		}
		switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field {
		case "event":
			name = value
		case "data":
			if err := json.Unmarshal([]byte(value), &u); err != nil {
				s.t.Fatal(err)
			}
			return name, u
		}
	}
}

// find returns the first group of the pattern's first match.
func (r response) find(t *testing.T, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.body)
	if match == nil {
		t.Fatalf("no %s in:\n%s", pattern, r.body)
	}
	return html.UnescapeString(match[1])
}

func (r response) expect(t *testing.T, status int, texts ...string) {
	t.Helper()
	if r.status != status {
		t.Fatalf("status %d, want %d:\n%s", r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			t.Errorf("no %q in:\n%s", text, r.body)
		}
	}
}

func (r response) lacks(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(r.body, text) {
			t.Errorf("unwanted %q in:\n%s", text, r.body)
		}
	}
}
