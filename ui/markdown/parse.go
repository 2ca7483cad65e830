package markdown

import (
	"bufio"
	"bytes"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	rendering "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/evestore/evestore/internal/safeurl"
)

// Parse parses a whole text.
func Parse(source string) Document {
	if len(source) > MaxText {
		return Document{open: []*Block{{Spans: []Span{{Text: source}}}}}
	}
	return Document{finished: parse(source).blocks()}
}

// A tree is goldmark's view of a text.
type tree struct {
	source []byte
	root   ast.Node
	// defines means that the text defines a link, which any other part may use.
	defines bool
}

func parse(source string) tree {
	t := tree{source: []byte(source)}
	context := parser.NewContext()
	t.root = grammar.Parse(text.NewReader(t.source), parser.WithContext(context))
	t.defines = len(context.References()) > 0
	return t
}

func (t tree) blocks() []*Block { return t.children(t.root) }

func (t tree) children(parent ast.Node) (blocks []*Block) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if b := t.block(n); b != nil {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// block returns nil for what does not show.
func (t tree) block(n ast.Node) *Block {
	switch n := n.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		if n.HasChildren() {
			return &Block{Kind: Paragraph, Spans: t.spans(n)}
		}
	case *ast.Heading:
		return &Block{Kind: Heading, Level: n.Level, Spans: t.spans(n)}
	case *ast.FencedCodeBlock:
		return t.code(n, string(n.Language(t.source)))
	case *ast.CodeBlock:
		return t.code(n, "")
	case *ast.ThematicBreak:
		return &Block{Kind: Rule}
	case *ast.Blockquote:
		return &Block{Kind: Quote, Children: t.children(n)}
	case *ast.List:
		return &Block{Kind: List, Ordered: n.IsOrdered(), Start: n.Start, Children: t.children(n)}
	case *ast.ListItem:
		return &Block{Kind: Item, Task: taskOf(n), Children: t.children(n)}
	case *extast.Table:
		return &Block{Kind: Table, Children: t.children(n)}
	case *extast.TableHeader, *extast.TableRow:
		return &Block{Kind: Row, Header: n.Kind() == extast.KindTableHeader, Children: t.children(n)}
	case *extast.TableCell:
		return &Block{Kind: Cell, Header: n.Parent().Kind() == extast.KindTableHeader, Align: alignments[n.Alignment], Spans: t.spans(n)}
	}
	return nil
}

var alignments = map[extast.Alignment]Align{extast.AlignLeft: Left, extast.AlignCenter: Center, extast.AlignRight: Right}

func taskOf(item *ast.ListItem) Task {
	if !item.HasChildren() {
		return NoTask
	}
	box, ok := item.FirstChild().FirstChild().(*extast.TaskCheckBox)
	switch {
	case !ok:
		return NoTask
	case box.IsChecked:
		return Done
	}
	return ToDo
}

func (t tree) code(n ast.Node, language string) *Block {
	code := strings.TrimSuffix(strings.ReplaceAll(string(n.Lines().Value(t.source)), "\r\n", "\n"), "\n")
	return &Block{Kind: Code, Language: language, Spans: highlight(code, language)}
}

// A spanWriter joins neighbours of one style.
type spanWriter struct {
	spans []Span
	last  Span // without its text
	text  []byte
}

func (w *spanWriter) write(as Span, text []byte) {
	if len(text) == 0 {
		return
	}
	if as != w.last {
		w.flush()
	}
	w.last = as
	w.text = append(w.text, text...)
}

var lineBreak = regexp.MustCompile(`(?i)<br ?/?>`)

func (w *spanWriter) flush() {
	if len(w.text) == 0 {
		return
	}
	span := w.last
	span.Text = string(w.text)
	w.spans = append(w.spans, span)
	w.text = w.text[:0]
}

func (t tree) spans(block ast.Node) []Span {
	var w spanWriter
	t.inline(&w, block, Span{})
	w.flush()
	for i, span := range w.spans {
		if span.Style&Monospace == 0 && strings.Contains(span.Text, "<") {
			w.spans[i].Text = lineBreak.ReplaceAllString(span.Text, "\n")
		}
	}
	return w.spans
}

func (t tree) inline(w *spanWriter, parent ast.Node, outer Span) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		as := outer
		switch n := n.(type) {
		case *ast.Text:
			t.text(w, n, as)
		case *ast.String:
			w.write(as, n.Value)
		case *ast.CodeSpan:
			as.Style |= Monospace
		case *ast.Emphasis:
			as.Style |= [...]Style{1: Italic, 2: Bold}[n.Level]
		case *extast.Strikethrough:
			as.Style |= Struck
		case *ast.Link:
			as.Link = linkTo(n.Destination)
		case *ast.Image:
			as.Style |= Image
			as.Link = linkTo(n.Destination)
			if !n.HasChildren() {
				w.write(as, n.Destination)
			}
		case *ast.AutoLink:
			address := n.URL(t.source)
			if n.AutoLinkType == ast.AutoLinkEmail && !bytes.HasPrefix(bytes.ToLower(address), []byte("mailto:")) {
				address = append([]byte("mailto:"), address...)
			}
			as.Link = safeurl.Of(string(util.URLEscape(address, false)))
			w.write(as, n.Label(t.source))
		}
		t.inline(w, n, as)
	}
}

func linkTo(destination []byte) string { return safeurl.Of(string(util.URLEscape(destination, true))) }

func (t tree) text(w *spanWriter, n *ast.Text, as Span) {
	value := n.Value(t.source)
	if as.Style&Monospace != 0 {
		w.write(as, bytes.ReplaceAll(bytes.ReplaceAll(value, []byte("\r"), nil), []byte("\n"), []byte(" ")))
		return
	}
	w.write(as, unescape(value))
	if n.SoftLineBreak() || n.HardLineBreak() {
		w.write(as, []byte("\n"))
	}
}

// unescape resolves backslashes and entities. goldmark does that only on the way to HTML.
func unescape(written []byte) []byte {
	if !bytes.ContainsAny(written, "\\&\x00") {
		return written
	}
	var escaped strings.Builder
	out := bufio.NewWriterSize(&escaped, len(written))
	rendering.DefaultWriter.Write(out, written)
	_ = out.Flush() // a builder takes anything
	return []byte(html.UnescapeString(escaped.String()))
}
