package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

var (
	// undecided is a last line that could still become a marker, a fence or a rule.
	undecided = regexp.MustCompile("^[ \t>]*([-*+_=#~`|: \t]*|[0-9]{1,9}[.)]? ?|([-*+]|[0-9]+[.)]) +(\\[[ xX]?\\]?|[*_~`]*)|(([-*+]|[0-9]+[.)]) +)?(```|~~~)[^`]*)$")
	// closing is a last line of code that could still become its fence.
	closing = regexp.MustCompile("^[ \t>]*[`~]*$")
	// tableHead is a header, and what there is of the row that makes it one.
	tableHead = regexp.MustCompile(`(^|\n)[ \t>]*\|[^\n]*(\n[ \t>|:-]*)?$`)
)

// heal returns the source as it is to be shown while more is coming.
func heal(t tree) string {
	source := t.source
	leaf := t.root
	for leaf.LastChild() != nil && leaf.LastChild().Type() == ast.TypeBlock {
		leaf = leaf.LastChild()
	}
	last := lineStart(source, len(source))
	inCode := leaf.Kind() == ast.KindCodeBlock || leaf.Kind() == ast.KindFencedCodeBlock && startOf(leaf) < last
	if inCode && closing.Match(source[last:]) || !inCode && undecided.Match(source[last:]) && last < len(source) {
		if last < len(source) {
			return heal(parse(string(source[:last])))
		}
	}
	if inCode {
		return string(source)
	}
	if cell, ok := leaf.(*extast.TableCell); ok {
		for cell.Lines().Len() == 0 && cell.PreviousSibling() != nil {
			cell = cell.PreviousSibling().(*extast.TableCell)
		}
		leaf = cell
	} else if at := tableHead.FindIndex(source); at != nil && leaf.Lines().Len() > 0 && leaf.Kind() != ast.KindFencedCodeBlock {
		return string(source[:at[0]])
	}
	if leaf.Kind() == ast.KindFencedCodeBlock || leaf.Lines().Len() == 0 {
		return string(source)
	}
	start, stop := leaf.Lines().At(0).Start, leaf.Lines().At(leaf.Lines().Len()-1).Stop
	if bytes.Count(source[stop:], []byte("\n")) > 1 || bytes.Contains(source[stop:], []byte("|")) {
		return string(source) // it is closed
	}
	return string(source[:start]) + string(closeInline(source[start:stop]))
}

// An opener is emphasis, code or a link that has begun.
type opener struct {
	at, length int
	char       byte
}

// An inlineScan is a rough reading of a paragraph. It only shapes what is shown on the way.
type inlineScan struct {
	open []opener
	// lastWord is the last beginning of a word at which nothing was open.
	lastWord int
	// end is where the text ends without the marks that may still grow.
	end int
}

func scanInline(text []byte) (scan inlineScan) {
	scan.end = len(text)
	for i := 0; i < len(text); {
		char := text[i]
		length := 1
		switch {
		case char == '`' || !scan.inCode() && (char == '*' || char == '_' || char == '~'):
			length = len(text[i:]) - len(bytes.TrimLeft(text[i:], string(char)))
			scan.run(text, opener{at: i, length: length, char: char})
		case scan.inCode():
		case char == '\\' && i+1 == len(text):
			scan.end = i
		case char == '\\':
			length = 2
		case char == '[' && (i == 0 || !isWordChar(text[:i])):
			scan.open = append(scan.open, opener{at: i, length: 1, char: char})
		case char == ']':
			length = scan.bracket(text, i)
		case len(scan.open) == 0 && i > 0 && text[i-1] == ' ' && isLetter(char):
			scan.lastWord = i
		}
		i += length
	}
	return scan
}

func (s *inlineScan) inCode() bool { return len(s.open) > 0 && s.open[len(s.open)-1].char == '`' }

// isWordChar reports whether a text ends in a letter or a digit.
func isWordChar(text []byte) bool {
	r, _ := utf8.DecodeLastRune(text)
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// run takes a run of one mark.
func (s *inlineScan) run(text []byte, run opener) {
	after := run.at + run.length
	top := len(s.open) - 1
	closes := top >= 0 && s.open[top].char == run.char
	if run.char == '`' {
		closes = closes && s.open[top].length == run.length
	} else {
		closes = closes && !unicode.IsSpace(rune(text[run.at-1]))
	}
	switch {
	case closes:
		s.close(run)
	case after == len(text):
		s.end = run.at
	case s.inCode():
	case run.char == '`':
		s.open = append(s.open, run)
	case unicode.IsSpace(rune(text[after])), run.char == '~' && run.length != 2:
	case isWordChar(text[:run.at]) && (run.char == '_' || run.length == 1): // snake_case, 2*3
	default:
		s.open = append(s.open, run)
	}
}

func (s *inlineScan) close(run opener) {
	for top := len(s.open) - 1; top >= 0 && run.length > 0 && s.open[top].char == run.char; top-- {
		used := min(run.length, s.open[top].length)
		run.length -= used
		s.open[top].length -= used
		if s.open[top].length == 0 {
			s.open = s.open[:top]
		}
	}
}

// bracket takes a "]", and returns how much of the text goes with it.
func (s *inlineScan) bracket(text []byte, at int) int {
	top := len(s.open) - 1
	if top < 0 || s.open[top].char != '[' {
		return 1
	}
	rest := text[at:]
	length := 1
	if bytes.HasPrefix(rest, []byte("](")) {
		length = bytes.IndexByte(rest, ')') + 1
	}
	if len(rest) == 1 || length == 0 {
		s.end = at
		return len(rest)
	}
	s.open = s.open[:top]
	return length
}

// closeInline closes what is open at the end of a text. A link is only its label so far.
func closeInline(text []byte) []byte {
	scan := scanInline(text)
	healed := slices.Clone(text[:scan.end])
	for _, open := range slices.Backward(scan.open) {
		healed = bytes.TrimRight(healed, " \t\r\n")
		switch {
		case open.at+open.length >= len(healed):
			healed = healed[:min(open.at, len(healed))]
		case open.char == '[':
			healed = slices.Delete(healed, open.at, open.at+1)
		default:
			healed = append(healed, bytes.Repeat([]byte{open.char}, open.length)...)
		}
		if open.char == '[' && open.at > 0 && open.at <= len(healed) && healed[open.at-1] == '!' {
			healed = slices.Delete(healed, open.at-1, open.at)
		}
	}
	return healed
}
