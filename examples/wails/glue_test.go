package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/patch"
	"github.com/evestore/evestore/store"
)

// A page pulls from a feed as followJS does.
type page struct {
	t    *testing.T
	feed *Feed
	have *uint64
}

type pulled struct {
	From  *uint64         `json:"from"`
	To    uint64          `json:"to"`
	State json.RawMessage `json:"state"`
	text  string
}

func (p *page) pull() (got pulled) {
	p.t.Helper()
	raw, err := p.feed.Next(p.have)
	must(p.t, err)
	must(p.t, json.Unmarshal(raw, &got))
	if got.State == nil && (p.have == nil || *got.From != *p.have) {
		p.t.Fatalf("the patch does not follow what the page has: %s", raw)
	}
	p.have, got.text = &got.To, string(raw)
	return got
}

func (p *page) wantWholeState() {
	p.t.Helper()
	want, err := p.feed.store.Snapshot().MarshalJSON()
	must(p.t, err)
	if got := p.pull(); string(got.State) != string(want) {
		p.t.Fatalf("got %s, want the state %s", got.text, want)
	}
}

func launchPage(t *testing.T) (*launched, *page) {
	t.Helper()
	app := launch(t, t.TempDir())
	return app, &page{t: t, feed: &Feed{store: app.store}}
}

func TestWholeStateThenSmallPatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, page := launchPage(t)
		for range 20 {
			app.exchange("weather")
		}
		must(t, app.Send("slow 100"))
		app.waitForText("The quick ")
		page.wantWholeState()
		for range 50 {
			if got := page.pull(); len(got.text) > 300 || !strings.Contains(got.text, `"append"`) {
				t.Fatalf("a word came as %s", got.text)
			}
		}
	})
}

func TestSlowPageGetsOnePatchToTheLastState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, page := launchPage(t)
		page.wantWholeState()
		reply := app.exchange("slow 500")
		got, last := page.pull(), app.store.Snapshot().Revision()
		if got.State != nil || got.To != last || strings.Count(got.text, reply) != 1 {
			t.Errorf("got %s, want a patch to revision %d with the reply once", got.text, last)
		}
		if len(got.text) > len(reply)+1000 {
			t.Errorf("a reply of %d bytes took %d", len(reply), len(got.text))
		}
	})
}

func TestWaitingPageGetsEveryChangeUpToTheLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, page := launchPage(t)
		page.wantWholeState()
		last := make(chan uint64)
		go func() {
			have := *page.have
			for {
				var got pulled
				if raw, err := page.feed.Next(&have); err != nil || json.Unmarshal(raw, &got) != nil {
					last <- have
					return
				}
				have = got.To
			}
		}()
		app.exchange("nest slow")
		if got, want := <-last, app.store.Snapshot().Revision(); got != want {
			t.Errorf("the page stopped at revision %d, want %d", got, want)
		}
	})
}

func TestQuietStoreAnswersWithNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, page := launchPage(t)
		page.wantWholeState()
		start := time.Now()
		if raw, err := page.feed.Next(page.have); raw != nil || err != nil || time.Since(start) != quietLimit {
			t.Fatalf("got %s, %v after %v", raw, err, time.Since(start))
		}
		app.exchange("hello")
		if got := page.pull(); got.State != nil {
			t.Errorf("after the quiet spell came %s, want a patch", got.text)
		}
	})
}

func TestLostPatchBringsTheWholeState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, page := launchPage(t)
		page.wantWholeState()
		app.exchange("hello")
		_, err := page.feed.Next(page.have)
		must(t, err)
		page.wantWholeState()
	})
}

func TestReloadWhileACallWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, old := launchPage(t)
		app.exchange("hello")
		old.wantWholeState()
		leftBehind := make(chan error, 1)
		go func() {
			_, err := old.feed.Next(old.have)
			leftBehind <- err
		}()
		synctest.Wait()

		reloaded := &page{t: t, feed: old.feed}
		reloaded.wantWholeState()
		app.exchange("again")
		must(t, <-leftBehind)
		if got, want := reloaded.pull(), app.store.Snapshot().Revision(); got.To != want || !strings.Contains(got.text, "You said: again") {
			t.Errorf("got %s, want the reply at revision %d", got.text, want)
		}
	})
}

func TestClosedStoreEndsTheFeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, page := launchPage(t)
		must(t, app.quit())
		page.wantWholeState()
		if _, err := page.feed.Next(page.have); !errors.Is(err, store.ErrClosed) {
			t.Errorf("got %v, want ErrClosed", err)
		}
	})
}

func TestServesTheLibrarysApplier(t *testing.T) {
	get := func(path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		serveStoreJS(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		return w
	}
	module := get("/store.js")
	if !strings.HasPrefix(module.Body.String(), patch.JS()) || !strings.HasPrefix(module.Header().Get("Content-Type"), "text/javascript") {
		t.Errorf("got %v\n%s", module.Header(), module.Body)
	}
	if code := get("/other.js").Code; code != http.StatusNotFound {
		t.Errorf("another path has status %d", code)
	}
}
