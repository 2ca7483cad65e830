package web

import (
	"fmt"
	"html"
	"strings"

	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/markdown"
)

// A blockWriter writes Markdown as HTML. Each block is one element.
type blockWriter struct {
	strings.Builder
	words *ui.Words
}

func blockHTML(b *markdown.Block, words *ui.Words) string {
	w := blockWriter{words: words}
	w.block(b)
	return w.String()
}

var alignments = map[markdown.Align]string{markdown.Left: ` align="left"`, markdown.Center: ` align="center"`, markdown.Right: ` align="right"`}

const ownDirection = ` dir="auto"`

func (w *blockWriter) block(b *markdown.Block) {
	switch b.Kind {
	case markdown.Paragraph:
		w.paragraph(b)
	case markdown.Heading:
		// The page's own headings come first.
		w.element(fmt.Sprint("h", min(b.Level+2, 6)), ownDirection, b)
	case markdown.Code:
		w.code(b)
	case markdown.Rule:
		w.WriteString("<hr>")
	case markdown.Quote:
		w.element("blockquote", ownDirection, b)
	case markdown.List:
		if b.Ordered {
			w.element("ol", fmt.Sprintf(`%s start="%d"`, ownDirection, b.Start), b)
		} else {
			w.element("ul", ownDirection, b)
		}
	case markdown.Item:
		w.element("li", "", b)
	case markdown.Table:
		w.open("div", ` tabindex="0" data-table`+ownDirection, b)
		w.WriteString("<table><tbody>")
		w.content(b)
		w.WriteString("</tbody></table></div>")
	case markdown.Row:
		w.element("tr", "", b)
	case markdown.Cell:
		if b.Header {
			w.element("th", alignments[b.Align], b)
		} else {
			w.element("td", alignments[b.Align], b)
		}
	}
}

// paragraph leaves the direction to a list or a quote that it is in, which takes it
// from the first text that has none of its own.
func (w *blockWriter) paragraph(b *markdown.Block) {
	if w.Len() > 0 || b.Continues || b.Continued {
		w.open("p", "", b)
	} else {
		w.open("p", ownDirection, b)
	}
	w.content(b)
	w.WriteString("</p>")
}

func (w *blockWriter) code(b *markdown.Block) {
	w.open("div", " data-code", b)
	if !b.Continues {
		fmt.Fprintf(w, `<div><span>%s</span><button type="button" data-copy-code>%s</button></div>`,
			html.EscapeString(b.Language), html.EscapeString(w.words.Copy))
	}
	w.WriteString(`<pre dir="ltr" tabindex="0"><code>`)
	w.content(b)
	w.WriteString("</code></pre></div>")
}

func (w *blockWriter) element(tag, attributes string, b *markdown.Block) {
	w.open(tag, attributes, b)
	if b.Task != markdown.NoTask {
		w.WriteString(`<input type="checkbox" disabled` + map[markdown.Task]string{markdown.Done: " checked"}[b.Task] + ">")
	}
	w.content(b)
	w.WriteString("</" + tag + ">")
}

func (w *blockWriter) open(tag, attributes string, b *markdown.Block) {
	w.WriteString("<" + tag + attributes)
	if b.Continues {
		w.WriteString(" data-continues")
	}
	if b.Continued {
		w.WriteString(" data-continued")
	}
	w.WriteByte('>')
}

func (w *blockWriter) content(b *markdown.Block) {
	for _, span := range b.Spans {
		w.span(span)
	}
	for _, child := range b.Children {
		w.block(child)
	}
}

var styleTags = []struct {
	style markdown.Style
	tag   string
}{{markdown.Bold, "strong"}, {markdown.Italic, "em"}, {markdown.Struck, "del"}, {markdown.Monospace, "code"}}

func (w *blockWriter) span(span markdown.Span) {
	text := html.EscapeString(span.Text)
	if span.Style&markdown.Image != 0 {
		text = html.EscapeString(w.words.Image) + text
	}
	for _, s := range styleTags {
		if span.Style&s.style != 0 {
			text = "<" + s.tag + ">" + text + "</" + s.tag + ">"
		}
	}
	switch {
	case span.Link != "":
		link := html.EscapeString(span.Link)
		w.WriteString(`<a href="` + link + `" title="` + link + `" target="_blank" rel="noreferrer">` + text + "</a>")
	case span.Token != "":
		w.WriteString(`<span class="eve-` + string(span.Token) + `">` + text + "</span>")
	default:
		w.WriteString(text)
	}
}
