package markdown

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

// A cut divides a long block. The piece ends at end. With lead before it, the text from
// resume on parses as the rest of the block does:
//
//	> 1. one          piece:  > 1. one
//	>    ```go                >    ```go
//	>    a()                  >    a()
//	>    b()          lead:   > 1. ```go
//	                  rest:   >    b()
type cut struct {
	end, resume int
	lead        string
	// depth is how many blocks, one inside the other, it divides.
	depth int
}

// findCut goes down the last block to the outermost place that leaves little open.
func findCut(t tree) (cut, bool) {
	var opening, indent string // what the containers put before a first line, and a later one
	depth := 0
	for n := t.root.LastChild(); n != nil; n = n.LastChild() {
		depth++
		switch n := n.(type) {
		case *ast.Blockquote:
			opening += "> "
			indent += "> "
		case *ast.ListItem:
			opening += markerOf(n)
			indent += strings.Repeat(" ", len(markerOf(n)))
		case *ast.List:
		default:
			c, ok := cutLeaf(t, n, indent)
			c.lead = opening + c.lead
			c.depth = depth
			return c, ok
		}
		last := n.LastChild()
		if last == nil || last == n.FirstChild() {
			continue
		}
		start := startOf(last)
		if len(t.source)-start <= openLimit/2 {
			lead := opening
			if n.Kind() == ast.KindList { // the lines below are indented for the marker where it is
				lead += strings.Repeat(" ", max(start-lineStart(t.source, start)-len(indent), 0))
			}
			return cut{end: lineStart(t.source, start), resume: start, lead: lead, depth: depth}, true
		}
	}
	return cut{}, false
}

// markerOf returns one that is as wide as the item's.
func markerOf(item *ast.ListItem) string {
	list := item.Parent().(*ast.List)
	marker := string(list.Marker) + " "
	if list.IsOrdered() {
		marker = "1" + marker
	}
	return strings.Repeat(" ", min(max(item.Offset-len(marker), 0), 3)) + marker
}

func cutLeaf(t tree, n ast.Node, indent string) (cut, bool) {
	switch n := n.(type) {
	case *ast.FencedCodeBlock:
		fence, _, _ := bytes.Cut(t.source[startOf(n):], []byte("\n"))
		return cutCode(t, n, string(fence)+"\n"+indent)
	case *ast.CodeBlock:
		return cutCode(t, n, "    ")
	case *extast.Table:
		if n.ChildCount() < 3 {
			return cut{}, false
		}
		first := lineStart(t.source, startOf(n.FirstChild().NextSibling()))
		last := lineStart(t.source, startOf(n.LastChild()))
		head := t.source[min(lineStart(t.source, startOf(n))+len(indent), first):first]
		return cut{end: last, resume: last, lead: string(head)}, true
	case *ast.Paragraph, *ast.TextBlock:
		return cutText(t, n)
	}
	return cut{}, false
}

func cutCode(t tree, n ast.Node, lead string) (cut, bool) {
	lines := n.Lines()
	if lines.Len() == 0 {
		return cut{}, false
	}
	last := lines.At(lines.Len() - 1)
	if last.Len() > openLimit { // one long line
		at := runeStart(t.source, last.Stop-8)
		return cut{end: at, resume: at, lead: lead}, true
	}
	return cut{end: lineStart(t.source, last.Start), resume: last.Start, lead: lead}, lines.Len() > 1
}

// cutText looks for the beginning of a word, outside any emphasis. In a text that has
// gone on too long without one, any character will do.
func cutText(t tree, n ast.Node) (cut, bool) {
	lines := n.Lines()
	if lines.Len() == 0 {
		return cut{}, false
	}
	start, stop := lines.At(0).Start, lines.At(lines.Len()-1).Stop
	at := start + scanInline(t.source[start:stop]).lastWord
	if stop-at > 2*openLimit {
		at = runeStart(t.source, stop-8)
		for at > start && !isLetter(t.source[at]) && (t.source[at] < '0' || t.source[at] > '9') && stop-at < openLimit {
			at = runeStart(t.source, at-1)
		}
	}
	return cut{end: at, resume: at}, at > start
}

func runeStart(source []byte, at int) int {
	for at > 0 && !utf8.RuneStart(source[at]) {
		at--
	}
	return at
}

func lineStart(source []byte, at int) int { return bytes.LastIndexByte(source[:at], '\n') + 1 }

// startOf returns where a block's own text or marker begins.
func startOf(n ast.Node) int {
	switch n.(type) {
	case *ast.Paragraph, *ast.TextBlock, *ast.Heading, *extast.TableCell:
		if n.Lines().Len() > 0 && (n.Kind() != ast.KindHeading || n.Pos() > n.Lines().At(0).Start) {
			return n.Lines().At(0).Start
		}
	case *extast.Table, *extast.TableHeader, *extast.TableRow:
		if n.HasChildren() {
			return startOf(n.FirstChild())
		}
	}
	return max(n.Pos(), 0)
}

// A seam has the blocks that a cut has divided, from the outermost in.
type seam []*Block

// seamAfter marks a piece's last blocks as continued.
func seamAfter(b *Block, depth int) (s seam) {
	for ; b != nil && len(s) < depth; b = lastChild(b) {
		b.Continued = true
		s = append(s, b)
	}
	return s
}

// keepSpace gives a divided paragraph the space or line break that parsing took off its
// end. line is the last one, up to the cut.
func (s seam) keepSpace(line []byte) {
	if len(s) == 0 || s[len(s)-1].Kind != Paragraph {
		return
	}
	paragraph := s[len(s)-1]
	switch {
	case len(bytes.Trim(line, " \t>")) == 0:
		paragraph.Spans = append(paragraph.Spans, Span{Text: "\n"})
	case bytes.HasSuffix(line, []byte(" ")), bytes.HasSuffix(line, []byte("\t")):
		paragraph.Spans = append(paragraph.Spans, Span{Text: " "})
	}
}

func lastChild(b *Block) *Block {
	if len(b.Children) == 0 {
		return nil
	}
	return b.Children[len(b.Children)-1]
}

// join marks the blocks that the lead has made as going on from the piece.
func (s seam) join(blocks []*Block) []*Block {
	level := blocks
	for i, before := range s {
		if len(level) == 0 || level[0].Kind != before.Kind {
			break
		}
		b := level[0]
		b.Continues = true
		switch {
		case b.Kind == Table:
			b.Children = b.Children[1:]
		case b.Kind == List && i == len(s)-1:
			b.Start = before.Start + len(before.Children)
		case b.Kind == List: // its last item goes on
			b.Start = before.Start + len(before.Children) - 1
		}
		level = b.Children
	}
	return blocks
}
