package markdown

import (
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Limits, past which the text is shown as it was written.
const (
	// MaxText is the most bytes that are parsed.
	MaxText = 1 << 20
	// MaxDepth is how deeply lists and quotes may nest.
	MaxDepth = 16
	// MaxMarks is how many marks of emphasis and links count in one paragraph. Matching
	// them up can take time in their square.
	MaxMarks = 4096
)

// The grammar is goldmark's with limits, and without its two parsers of HTML.
var grammar = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(shallow{parser.NewListParser()}, 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(sparing{parser.NewLinkParser()}, 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(sparing{parser.NewEmphasisParser()}, 500),
			util.Prioritized(sparing{extension.NewStrikethroughParser()}, 500),
		),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)),
	goldmark.WithExtensions(extension.Linkify, extension.Table, extension.TaskList),
).Parser()

// shallow opens no container past MaxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n.Parent() != nil; n = n.Parent() {
		if n.Kind() != ast.KindList {
			depth++
		}
	}
	if depth >= MaxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// sparing takes no mark past MaxMarks.
type sparing struct{ parser.InlineParser }

var marksKey = parser.NewContextKey()

func (s sparing) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	marks := pc.ComputeIfAbsent(marksKey, func() any { return new(int) }).(*int)
	*marks++
	if *marks > MaxMarks {
		return nil
	}
	return s.InlineParser.Parse(parent, block, pc)
}

func (s sparing) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	pc.Set(marksKey, nil)
	if closer, ok := s.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}
