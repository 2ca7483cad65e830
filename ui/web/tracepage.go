package web

import (
	"html/template"
	"net/http"
	"strings"

	"github.com/evestore/evestore/ui/viewer"
)

// A TraceFragment is a live trace, for a page that the host renders.
type TraceFragment struct {
	// Title is text.
	Title string
	// Head goes in the page's head, once however many traces the page has.
	Head template.HTML
	// Trace fills the height of its container.
	Trace template.HTML
	// Status is the one that the page should have. Unless it is 200, Trace says why.
	Status int
}

// A tracePage is the data of the templates of a trace.
type tracePage struct {
	Words   *viewer.Words
	Title   string
	Filters []viewer.Filter
	// Rows are for a browser that runs no script.
	Rows []viewer.Row
	// Failure says why there is no trace to show.
	Failure string

	// A live trace asks for its frames at Address, and may link Back to its chat.
	Address, Back string
	Asset         func(name string) string
	// A saved one holds all that it needs.
	Saved *savedParts
}

func tracePageOf(m *viewer.Model) tracePage {
	const withoutScript = 200
	return tracePage{
		Words:   m.Words(),
		Title:   m.Summary().Title,
		Filters: m.Filters(),
		Rows:    m.Rows(m.SelectedIndex()-withoutScript/2, withoutScript),
	}
}

func (p tracePage) render(templates *template.Template, name string) (string, error) {
	var out strings.Builder
	err := templates.ExecuteTemplate(&out, name, p)
	return out.String(), err
}

func (p tracePage) serve(w http.ResponseWriter, templates *template.Template) error {
	html, err := p.render(templates, "trace-page")
	if err == nil {
		writeHTML(w, http.StatusOK, html)
	}
	return err
}

func (p tracePage) fragment(templates *template.Template) (TraceFragment, error) {
	head, err := p.render(templates, "trace-head")
	if err != nil {
		return TraceFragment{}, err
	}
	body, err := p.render(templates, "trace")
	return TraceFragment{Title: p.Title, Head: template.HTML(head), Trace: template.HTML(body), Status: http.StatusOK}, err
}
