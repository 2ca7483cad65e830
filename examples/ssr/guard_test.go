package main

import (
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/evestore/evestore/evetest"
)

func TestVisitorsOpenOnlyTheirOwnChats(t *testing.T) {
	agent := startAgent(t, nil)
	site := startInstance(t, agent.URL, patience)
	owner, other := newVisitor(t, site), newVisitor(t, site)
	chat := owner.start("say private").path
	_, sessionID, _ := strings.Cut(chat, ".")
	otherProof, _, _ := strings.Cut(other.start("hello").path, ".")

	form := url.Values{"text": {"intruding"}}
	for _, v := range []*visitor{other, newVisitor(t, site)} {
		for _, path := range []string{chat, "/chat/" + sessionID, otherProof + "." + sessionID} {
			for _, r := range []response{
				v.get(path), v.get(path + "/events"), v.post(path+"/send", form), v.post(path+"/answer", form), v.post(path+"/stop", form),
			} {
				r.expect(t, http.StatusNotFound)
				r.lacks(t, "private")
			}
		}
	}

	owner.site = startInstance(t, agent.URL, patience)
	page := owner.get(chat)
	page.expect(t, http.StatusOK, "private")
	page.lacks(t, "intruding")
}

func TestRefusesForeignAndBadRequests(t *testing.T) {
	agent := startAgent(t, nil)
	v := newVisitor(t, startInstance(t, agent.URL, patience))
	for name, c := range map[string]struct {
		text   string
		change func(*http.Request)
		status int
	}{
		"cross-site":   {"hi", func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") }, http.StatusForbidden},
		"other origin": {"hi", func(r *http.Request) { r.Header.Set("Origin", "https://example.com") }, http.StatusForbidden},
		"other host":   {"hi", func(r *http.Request) { r.Host = "localhost.example.com" }, http.StatusMisdirectedRequest},
		"too long":     {strings.Repeat("a", maxBodyBytes), func(*http.Request) {}, http.StatusRequestEntityTooLarge},
		"blank":        {" \r\n", func(*http.Request) {}, http.StatusBadRequest},
	} {
		r := v.request(http.MethodPost, "/chat", url.Values{"text": {c.text}})
		c.change(r)
		if got := v.do(r).status; got != c.status {
			t.Errorf("%s: status %d, want %d", name, got, c.status)
		}
	}
	if n := agent.Stats().Requests; n != 0 {
		t.Errorf("%d requests reached the agent", n)
	}
}

func TestRevokedTokenGetsNothingFromTheCache(t *testing.T) {
	var revoked atomic.Bool
	agent := startAgent(t, &evetest.Options{Authorize: func(r *http.Request) (string, bool) {
		return "user", r.Header.Get("Authorization") == "Bearer token" && !revoked.Load()
	}})
	v := newVisitor(t, startInstance(t, agent.URL, 50*time.Millisecond))
	page := v.start("say private")
	page.expect(t, http.StatusOK, "private")

	stream := v.listen(page.path, "")
	for name := ""; name != "renew"; {
		name, _ = stream.next()
	}
	if _, err := stream.lines.ReadString('}'); err == nil {
		t.Error("the stream outlived its lease")
	}

	revoked.Store(true)
	for _, r := range []response{v.get(page.path), v.get(page.path + "/events")} {
		r.expect(t, http.StatusForbidden)
		r.lacks(t, "private")
	}
}

func TestContentStaysInert(t *testing.T) {
	agent := startAgent(t, nil)
	v := newVisitor(t, startInstance(t, agent.URL, patience))
	page := v.start("weather <script>alert(1)</script> [click](javascript:alert(1)) <div data-slot>")
	page.expect(t, http.StatusOK, "&lt;script&gt;", "<a>click</a>")
	page.lacks(t, "<script>", `href="javascript`)
	if got := page.header.Get("Content-Security-Policy"); !strings.HasPrefix(got, "default-src 'none'") {
		t.Errorf("the policy is %q", got)
	}

	agent.Play("sign-in", signInAt("javascript:alert(1)"), 0)
	page = v.open("sign-in")
	page.expect(t, http.StatusOK, "no link that is safe")
	page.lacks(t, "javascript:")
}
