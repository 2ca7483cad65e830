package web

import (
	"embed"
	"html/template"
	"strings"
	"sync"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/viewer"
)

//go:embed templates
var templateFiles embed.FS

// Templates returns a new copy of the built-in templates, to define some of them
// again. One named "tool:NAME" shows the calls of that tool, in the place of their
// input and output:
//
//	{{define "tool:weather"}}{{with decode .Call.Output}}{{.celsius}} °C{{end}}{{end}}
func Templates() *template.Template {
	funcs := template.FuncMap{"decode": decode}
	return template.Must(template.New("").Funcs(funcs).ParseFS(templateFiles, "templates/*.html"))
}

var builtInTemplates = sync.OnceValue(Templates)

// decode returns nil for a value that is absent.
func decode(value event.JSON) (decoded any) {
	_ = value.Decode(&decoded)
	return decoded
}

// A scope is what every template may use, beside its own data.
type scope struct {
	Words *ui.Words
	// ID is the one that the template's element must have.
	ID string

	handler *Handler
	place   place
}

func (h *Handler) scopeAt(p place) scope { return scope{Words: h.opts.Words, handler: h, place: p} }

func (s scope) with(id string) scope {
	s.ID = id
	return s
}

// URL returns the address of one of the chat's commands.
func (s scope) URL(verb string) string { return s.place.verbURL(verb) }

// PageURL returns the address of the chat's page.
func (s scope) PageURL() string { return s.place.pageURL() }

// TraceURL returns the address of the chat's trace, or "" if it has none.
func (s scope) TraceURL() string {
	if !s.handler.opts.Trace || s.place.chat == "" {
		return ""
	}
	return s.place.verbURL("trace")
}

// TraceWords returns the wording of a trace.
func (s scope) TraceWords() *viewer.Words { return s.handler.opts.TraceWords }

// NewURL returns the address of a new chat.
func (s scope) NewURL() string { return s.place.at("").pageURL() }

// Asset returns the address of a built-in file.
func (s scope) Asset(name string) string {
	return s.place.base + "static/" + s.handler.assets.version + "/" + name
}

// render reports a template that fails, and shows nothing of it.
func (s scope) render(name string, data any) (html string, ok bool) {
	var out strings.Builder
	if err := s.handler.opts.Templates.ExecuteTemplate(&out, name, data); err != nil {
		s.handler.opts.Logger.Error("web: a template failed", "template", name, "error", err)
		return "", false
	}
	return out.String(), true
}

// element renders a template that makes one element, which later frames may need to find.
func (s scope) element(name string, data any) string {
	html, ok := s.render(name, data)
	if !ok {
		return `<div id="` + s.ID + `">` + slot + `</div>`
	}
	return html
}
