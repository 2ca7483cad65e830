package web_test

import (
	"html/template"
	"net/http"
	"strings"
	"testing"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/web"
)

var layout = template.Must(template.New("").Parse(`<!doctype html><html lang="en"><head><meta charset="utf-8">
<title>{{.Title}} · Acme</title>{{.Head}}</head><body><header>Acme</header>
<aside>{{.List}}</aside><main style="height: 600px">{{.Chat}}</main></body></html>`))

// acme is a host with its own layout and sign-in, and the chat under /support/.
func acme(chats *web.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/support/", chats)
	mux.HandleFunc("GET /sign-in", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: "alice"})
		_, _ = w.Write([]byte("Welcome to Acme"))
	})
	mux.HandleFunc("GET /help", func(w http.ResponseWriter, r *http.Request) {
		if _, ok := signedIn(r); !ok {
			http.Redirect(w, r, "/sign-in", http.StatusSeeOther)
			return
		}
		page := chats.Fragments(r, "/support/")
		w.WriteHeader(page.Status)
		Check(layout.Execute(w, page))
	})
	return mux
}

func TestHostWithItsOwnLayoutAndSignIn(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		host := acme(newSite(t, c, openDB(t), web.Options{}).chats)
		stranger := visitor{t: t, site: host}
		stranger.get("/help").has(http.StatusOK, "Welcome to Acme")
		stranger.get("/support/").has(http.StatusUnauthorized, "Sign in")

		alice := visitor{t: t, site: host, user: "alice"}
		page := alice.send(alice.get("/help?topic=billing"), "approval")
		page.has(http.StatusOK, "<header>Acme</header>", "<title>approval · Acme</title>", "Needs approval", `href="/help?topic=billing&amp;chat=`)
		page = alice.post(page.action("answer"), "request", page.find(`name="request" value="([^"]*)"`), "option", "approve")
		page.has(http.StatusOK, "<header>Acme</header>", "Approved")
		Equal(t, "it comes back to "+page.address, strings.HasPrefix(page.address, "/help?topic=billing&chat="), true)
		alice.get(page.find(`<script type="module" src="([^"]*)"`)).has(http.StatusOK, "import")

		visitor{t: t, site: host, user: "bob"}.get(page.address).has(http.StatusNotFound, "<header>Acme</header>").lacks("Approved")
		for _, elsewhere := range []string{"https://example.com/", "//example.com/", `/\example.com`, "/%09/example.com"} {
			r := alice.form("/support/chat/-/send?host="+template.URLQueryEscaper(elsewhere), "text", "hello")
			r.Header.Set("X-Requested-With", "fetch")
			alice.do(r).has(http.StatusOK).lacks(`"page":"//`, `"page":"http`, `"page":"/\`, "\t")
		}
	})
}

func TestMountsUnderAnyPrefix(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		chats := newSite(t, c, nil, web.Options{}).chats
		mounted := func(pattern string, handler http.Handler) http.Handler {
			mux := http.NewServeMux()
			mux.Handle(pattern, handler)
			return mux
		}
		for _, mount := range []struct {
			base string
			site http.Handler
		}{
			{"/", chats},
			{"/a/b/", chats}, // a router that sets no pattern
			{"/support/", mounted("/support/", chats)},
			{"/support/", mounted("/support/", http.StripPrefix("/support", chats))},
			{"/chat/", mounted("/chat/", chats)},
			{"/chat/static/", mounted("/chat/static/", chats)},
			{"/teams/é/", mounted("/teams/{team}/", chats)},
		} {
			alice := visitor{t: t, site: mount.site, user: "alice"}
			page := alice.send(alice.get(mount.base), "say mounted").has(http.StatusOK, ">mounted</p>")
			Equal(t, "the prefix of "+page.address, strings.HasPrefix(page.address, strings.ReplaceAll(mount.base, "é", "%C3%A9")+"chat/"), true)
			alice.get(page.address+"/").has(http.StatusOK, ">mounted</p>")
			alice.get(page.address+"/send").has(http.StatusOK, ">mounted</p>")
			alice.get(page.find(`rel="stylesheet" href="([^"]*)"`)).has(http.StatusOK, "--eve-accent")
		}
		alice := visitor{t: t, site: mounted("/support/", chats), user: "alice"}
		alice.get("/support").has(http.StatusOK, "<textarea")
		alice.get("/support/nothing").has(http.StatusNotFound, "There is no such chat.", `href="/support/"`)

		alice.site = newSite(t, c, nil, web.Options{Base: "/behind/a/proxy"})
		alice.get("/").has(http.StatusOK, `action="/behind/a/proxy/chat/-/send"`)
	})
}

func TestWordsTemplatesAndColoursCanBeReplaced(t *testing.T) {
	bubble(t, evetest.Options{}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		words := ui.English()
		words.Done = "Fertig <3"
		templates := Must(web.Templates().Parse(`
			{{define "tool:weather"}}{{with decode .Call.Input}}<em>The sky over {{.city}}</em>{{end}}{{end}}
			{{define "tool:deploy"}}{{.Call.Missing}}{{end}}
			{{define "plain"}}<q id="{{.ID}}">{{.Text}}</q>{{end}}`))
		opts := web.Options{Words: words, Templates: templates, CSS: ".eve { --eve-accent: teal }"}
		alice := visitor{t: t, site: newSite(t, c, nil, opts), user: "alice"}
		page := alice.start("weather <b>").has(http.StatusOK, "Fertig &lt;3", "<em>The sky over &lt;b&gt;</em>", "</q>")
		alice.get(page.find(`rel="stylesheet" href="([^"]*)"`)).has(http.StatusOK, "teal")
		alice.start("approval").has(http.StatusOK, "Needs approval", "<dt>Input</dt>")
	})
}
