package markdown

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// Token is what a span of code is, for choosing its colour.
type Token string

// The tokens. Other code has none.
const (
	Keyword  Token = "keyword"
	Name     Token = "name"
	Literal  Token = "literal"
	Number   Token = "number"
	Comment  Token = "comment"
	Inserted Token = "inserted"
	Deleted  Token = "deleted"
)

// maxHighlighted is the most bytes of a block of code that get colours.
const maxHighlighted = 64 << 10

// languages spares the search by file name that chroma makes for each unknown word.
var languages = sync.OnceValue(func() map[string]chroma.Lexer {
	byName := map[string]chroma.Lexer{}
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		for _, name := range append([]string{lexer.Config().Name}, lexer.Config().Aliases...) {
			byName[strings.ToLower(name)] = lexer
		}
	}
	byName["yml"] = byName["yaml"]
	return byName
})

func highlight(code, language string) []Span {
	if code == "" {
		return nil
	}
	plain := []Span{{Text: code}}
	if language == "" {
		return plain
	}
	lexer := languages()[strings.ToLower(language)]
	if lexer == nil {
		return plain
	}
	coloured := code[:min(len(code), maxHighlighted)]
	if len(coloured) < len(code) {
		coloured = coloured[:strings.LastIndexByte(coloured, '\n')+1]
	}
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, coloured+"\n")
	if err != nil {
		return plain
	}
	var w spanWriter
	// A lexer may drop or rewrite text, so its tokens count only while they are the code's.
	for token := tokens(); token != chroma.EOF && code != ""; token = tokens() {
		text := token.Value[:min(len(token.Value), len(code))]
		rest, matches := strings.CutPrefix(code, text)
		if !matches {
			break
		}
		w.write(Span{Token: tokenOf(token.Type)}, []byte(text))
		code = rest
	}
	w.write(Span{}, []byte(code))
	w.flush()
	return w.spans
}

func tokenOf(kind chroma.TokenType) Token {
	switch {
	case kind.InCategory(chroma.Keyword), kind == chroma.NameTag, kind == chroma.OperatorWord:
		return Keyword
	case kind.InCategory(chroma.Comment):
		return Comment
	case kind.InSubCategory(chroma.LiteralNumber):
		return Number
	case kind.InCategory(chroma.Literal):
		return Literal
	case kind == chroma.NameFunction, kind == chroma.NameClass, kind == chroma.NameBuiltin, kind == chroma.NameAttribute:
		return Name
	case kind == chroma.GenericInserted:
		return Inserted
	case kind == chroma.GenericDeleted:
		return Deleted
	}
	return ""
}
