package main

import (
	"embed"
	"html/template"
	"strings"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"agentState": agentState,
	"callState":  callState,
	"decision":   decisionOf,
	"json":       readableJSON,
	"markdown":   renderMarkdown,
}).ParseFS(templateFiles, "templates/*.html"))

// execute panics on an error, which can only be a mistake in a template.
func execute(name string, data any) string {
	var b strings.Builder
	if err := templates.ExecuteTemplate(&b, name, data); err != nil {
		panic(err)
	}
	return b.String()
}
