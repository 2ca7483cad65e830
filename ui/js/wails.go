package js

import (
	"bytes"
	"embed"
	"net/http"
	"strings"
)

//go:embed src/bridge.js src/bytes.js src/wails.js src/wails-page.js
var scripts embed.FS

const scriptsPath = "/evestore/"

// WailsPages returns the handler for the asset server of a Wails app whose pages come from
// a handler, such as that of ui/web. The asset server cannot stream on every platform.
// So each page gets a script that sends its fetches through a bound [Bridge] to the same
// handler, and opens its links to other sites in the system's browser.
func WailsPages(pages http.Handler) http.Handler {
	files := http.StripPrefix(scriptsPath, http.FileServerFS(scripts))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, scriptsPath) {
			files.ServeHTTP(w, r)
			return
		}
		page := &heldPage{ResponseWriter: w}
		pages.ServeHTTP(page, r)
		body := page.body.Bytes()
		if strings.HasPrefix(w.Header().Get("Content-Type"), "text/html") {
			w.Header().Del("Content-Length")
			body = bytes.Replace(body, []byte("<head>"), []byte("<head>"+scriptsFor(r.URL.Path)), 1)
		}
		if page.status != 0 {
			w.WriteHeader(page.status)
		}
		_, _ = w.Write(body) // it fails only if the page has gone
	})
}

func scriptsFor(path string) string {
	const ours = `<script type="module" src="` + scriptsPath + `src/wails-page.js"></script>`
	if strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/index.html") {
		return ours // Wails adds its own to these pages alone
	}
	return `<script src="/wails/ipc.js"></script><script src="/wails/runtime.js"></script>` + ours
}

// A heldPage keeps a response until it is whole.
type heldPage struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (p *heldPage) WriteHeader(status int)         { p.status = status }
func (p *heldPage) Write(data []byte) (int, error) { return p.body.Write(data) }
