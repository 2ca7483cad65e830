package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"slices"
	"time"
)

//go:embed static
var static embed.FS

// assets are served under their version, so that browsers may keep them for good.
type assets struct {
	files   map[string][]byte
	version string
}

func newAssets(css string) assets {
	a := assets{files: map[string][]byte{}}
	sum := sha256.New()
	entries, _ := static.ReadDir("static") // it is embedded
	for _, entry := range entries {
		content := staticFile(entry.Name())
		if path.Ext(entry.Name()) == ".css" {
			content = slices.Concat(staticFile("theme.css"), content, []byte(css))
		}
		a.files[entry.Name()] = content
		sum.Write(content)
	}
	a.version = fmt.Sprintf("%x", sum.Sum(nil)[:6])
	return a
}

func staticFile(name string) []byte {
	content, _ := static.ReadFile("static/" + name) // it is embedded
	return content
}

func (a assets) serve(w http.ResponseWriter, r *http.Request, at route) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	content, ok := a.files[at.asset]
	if !ok {
		http.NotFound(w, r)
		return
	}
	// Another version is asked for while instances are being replaced.
	w.Header().Set("Cache-Control", "no-store")
	if at.version == a.version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, at.asset, time.Time{}, bytes.NewReader(content))
}
