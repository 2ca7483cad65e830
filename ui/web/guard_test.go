package web_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/ui/web"
)

func TestPeopleOpenOnlyTheirOwnChats(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		for _, db := range []storage.Storage{nil, openDB(t)} {
			site := newSite(t, c, db, web.Options{})
			alice := visitor{t: t, site: site, user: "alice"}
			bob := visitor{t: t, site: site, user: "bob"}
			chat := alice.start("say private").address
			_, id, _ := strings.Cut(chat, "session_")
			id = "session_" + id
			bobsProof, _, _ := strings.Cut(bob.start("hello").address, "session_")
			for _, path := range []string{chat, "/chat/" + id, bobsProof + id, "/chat/%00", "/chat/" + strings.Repeat("x", 5000)} {
				for _, verb := range []string{"", "/events", "/text"} {
					bob.get(path + verb).has(http.StatusNotFound).lacks("private")
				}
				for verb := range strings.FieldsSeq("send answer stop retry discard rename delete") {
					bob.post(path+"/"+verb, "text", "intruding", "title", "intruding").has(http.StatusNotFound).lacks("private")
				}
			}
			alice.site = newSite(t, c, db, web.Options{})
			alice.get(chat).has(http.StatusOK, "private").lacks("intruding")
		}
	})
}

func TestRefusesForeignAndBadRequests(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		alice := visitor{t: t, site: newSite(t, c, nil, web.Options{}), user: "alice"}
		for name, test := range map[string]struct {
			text, header, value string
			status              int
		}{
			"cross-site":   {"hi", "Sec-Fetch-Site", "cross-site", http.StatusForbidden},
			"other origin": {"hi", "Origin", "https://other.example", http.StatusForbidden},
			"signed out":   {"hi", "Cookie", "", http.StatusUnauthorized},
			"too long":     {strings.Repeat("a", web.MaxText+1), "", "", http.StatusRequestEntityTooLarge},
			"far too long": {strings.Repeat("a", 100*web.MaxText), "", "", http.StatusRequestEntityTooLarge},
			"blank":        {" \r\n", "", "", http.StatusBadRequest},
			"no form":      {"hi", "Content-Type", "multipart/form-data; boundary=x", http.StatusBadRequest},
		} {
			r := alice.form("/chat/-/send", "text", test.text)
			r.Header.Set(test.header, test.value)
			Equal(t, name, alice.do(r).status, test.status)
		}
		Equal(t, "requests that reached the agent", server.Stats().Requests, 0)
	})
}

func TestRevokedTokenGetsNothing(t *testing.T) {
	var revoked atomic.Bool
	opts := evetest.Options{Authorize: func(r *http.Request) (string, bool) {
		return "alice", r.Header.Get("Authorization") == "Bearer token of alice" && !revoked.Load()
	}}
	bubble(t, opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		alice := visitor{t: t, site: newSite(t, c, nil, web.Options{}), user: "alice"}
		page := alice.start("say private").has(http.StatusOK, "private")
		next := alice.listen(page)
		began := time.Now()
		var last frame
		for f, ok := next(); ok; f, ok = next() {
			last = f
		}
		Equal(t, "the stream's lease", time.Since(began), time.Minute)
		Equal(t, "it asks for another", last.Renew, true)

		revoked.Store(true)
		for _, verb := range []string{"", "/events", "/text"} {
			alice.get(page.address+verb).has(http.StatusForbidden, "refused the credentials").lacks("private", "token of")
		}
		alice.send(page, "my draft").has(http.StatusForbidden, ">my draft</textarea>")
	})
}

// signInAt returns the recording of an open sign-in, with another link.
func signInAt(link string) evetest.Recording {
	var rec evetest.Recording
	for _, line := range Load("sign-in").Root {
		if strings.Contains(line, "response.submitted") {
			break
		}
		rec.Root = append(rec.Root, strings.ReplaceAll(line, `"url":"http`, `"url":"`+link+`//http`))
	}
	return rec
}

func TestContentStaysInert(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		site := newSite(t, c, openDB(t), web.Options{})
		alice := visitor{t: t, site: site, user: "alice"}
		const hostile = "<script>alert(1)</script> [click](javascript:alert(1)) <div data-slot></div> ![](https://other.example/a.png)\n```\"><script>"
		for command := range strings.FieldsSeq("weather delegate approval say") {
			page := alice.start(command+" "+hostile).has(http.StatusOK, "&lt;script&gt;").lacks("<script>", `href="javascript`, "<img")
			Equal(t, "the policy", strings.HasPrefix(page.header.Get("Content-Security-Policy"), "default-src 'none'"), true)
		}
		server.Play("sign-in", signInAt("javascript:alert(1)"), 0)
		alice.get(site.own(t, "sign-in")).has(http.StatusOK, "no link that is safe").lacks("javascript:alert(1)//")
	})
}
