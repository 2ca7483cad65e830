package main

import (
	"fmt"
	"html"
	"html/template"
	"net/url"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

var markdown = goldmark.New(
	goldmark.WithExtensions(
		extension.Linkify, extension.Strikethrough, extension.TaskList,
		// The content security policy forbids style attributes.
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
	),
	goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{}, 0))),
)

func renderMarkdown(text string) (template.HTML, error) {
	var b strings.Builder
	err := markdown.Convert([]byte(text), &b)
	return template.HTML(b.String()), err
}

// safeURL returns a web or mail address as it is, and "" for any other.
func safeURL(address string) string {
	if u, err := url.Parse(address); err == nil && (u.Scheme == "https" || u.Scheme == "http" || u.Scheme == "mailto") {
		return address
	}
	return ""
}

// inert renders the Markdown that could run code or make a request. HTML shows
// as text. An image becomes a link, since loading it could leak the chat.
type inert struct{}

func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, renderLink)
	r.Register(ast.KindImage, renderLink)
	r.Register(ast.KindAutoLink, renderLink)
	r.Register(ast.KindRawHTML, renderHTMLAsText)
	r.Register(ast.KindHTMLBlock, renderHTMLAsText)
}

func renderLink(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		fmt.Fprint(w, "</a>")
		return ast.WalkContinue, nil
	}
	var destination, label []byte
	switch n := n.(type) {
	case *ast.Link:
		destination = n.Destination
	case *ast.Image:
		destination, label = n.Destination, []byte("Image: ")
	case *ast.AutoLink:
		destination, label = n.URL(source), n.Label(source)
		if n.AutoLinkType == ast.AutoLinkEmail {
			destination = append([]byte("mailto:"), destination...)
		}
	}
	fmt.Fprint(w, "<a")
	if href := safeURL(string(util.URLEscape(destination, true))); href != "" {
		fmt.Fprintf(w, ` href="%s" target="_blank" rel="noreferrer"`, html.EscapeString(href))
	}
	fmt.Fprint(w, ">", html.EscapeString(string(label)))
	return ast.WalkContinue, nil
}

func renderHTMLAsText(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch n := n.(type) {
	case *ast.RawHTML:
		fmt.Fprint(w, html.EscapeString(string(n.Segments.Value(source))))
	case *ast.HTMLBlock:
		text := string(n.Lines().Value(source))
		if n.HasClosure() {
			text += string(n.ClosureLine.Value(source))
		}
		fmt.Fprintf(w, `<p class="plain">%s</p>`, html.EscapeString(text))
	}
	return ast.WalkSkipChildren, nil
}
