package saved

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient accepts what JavaScript does.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// What can be wrong with a [Value].
var (
	ErrCutShort = errors.New("it is cut short")
	errNotJSON  = errors.New("it is not a JSON object or array")
)

// MaxDamage is the most bytes in a row that [Values] passes over.
const MaxDamage = 16 << 20

// A Value is an object or array at the top of a file, or a stretch that is neither.
type Value struct {
	// Line is where it begins, from 1.
	Line int
	// Text has no line break. It is valid until the next value.
	Text []byte
	// Damage says what stands there instead.
	Damage error
}

// Values yields the values of a text, however they are spread over lines. After damage
// it goes on at the next line that begins with a brace, as every record does whether
// it is indented or not.
func Values(text io.Reader) iter.Seq2[Value, error] {
	return func(yield func(Value, error) bool) {
		s := scanner{source: &source{rest: text}, line: 1}
		s.decoder = jsontext.NewDecoder(s.source, Lenient)
		for {
			value, err := s.next()
			if errors.Is(err, io.EOF) || !yield(value, err) || err != nil {
				return
			}
		}
	}
}

type scanner struct {
	source  *source
	decoder *jsontext.Decoder
	line    int
}

var newline = []byte("\n")

func (s *scanner) next() (Value, error) {
	kind := s.decoder.PeekKind()
	unread := s.decoder.UnreadBuffer()
	blank := len(unread) - len(bytes.TrimLeft(unread, " \t\r\n"))
	s.line += bytes.Count(unread[:blank], newline)
	value := Value{Line: s.line}

	var broken error
	if kind == '{' || kind == '[' {
		text, err := s.decoder.ReadValue()
		if err == nil {
			return s.whole(text)
		}
		broken = err
	}
	unread = s.decoder.UnreadBuffer()[blank:]
	switch {
	case s.source.err != nil:
		return value, s.source.err
	case len(unread) == 0:
		return value, io.EOF
	}
	// The decoder may have stopped short of what is worth quoting.
	more, _ := io.ReadAll(io.LimitReader(s.source, quoted*utf8.UTFMax)) // the source keeps the error
	unread = slices.Concat(unread, more)
	value.Damage = s.describe(unread, blank, broken)
	s.source.unread(unread)
	return value, s.skip(value)
}

// describe says what is wrong with the text that follows some blank bytes. broken is the
// decoder's error, if the text began as a value should.
func (s *scanner) describe(text []byte, blank int, broken error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](broken)
	switch {
	case errors.Is(broken, io.ErrUnexpectedEOF):
		return Reject(text, ErrCutShort)
	case !ok:
		first, _, _ := bytes.Cut(text, newline)
		return Reject(first, errNotJSON)
	}
	at := min(max(int(syntax.ByteOffset-s.decoder.InputOffset())-blank, 0), len(text))
	line := s.line + bytes.Count(text[:at], newline)
	return Reject(text, fmt.Errorf("its JSON breaks on line %d, at %#.20q", line, text[at:]))
}

func (s *scanner) whole(text jsontext.Value) (Value, error) {
	value := Value{Line: s.line, Text: text}
	breaks := bytes.Count(text, newline)
	if breaks == 0 {
		return value, nil
	}
	s.line += breaks
	text = text.Clone()
	err := text.Compact()
	value.Text = text
	return value, err
}

func (s *scanner) skip(value Value) error {
	in := bufio.NewReader(s.source)
	for skipped := 0; skipped <= MaxDamage; {
		part, err := in.ReadSlice('\n')
		skipped += len(part)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		s.line++
		next, err := in.Peek(1)
		if err != nil || next[0] == '{' {
			buffered, _ := in.Peek(in.Buffered()) // they are there
			s.source.unread(buffered)
			s.decoder.Reset(s.source, Lenient)
			return s.source.err
		}
	}
	return fmt.Errorf("line %d: %w, and goes on past the limit of %d bytes", value.Line, value.Damage, MaxDamage)
}

// A source is a reader that takes bytes back, and remembers why it failed.
type source struct {
	returned []byte
	rest     io.Reader
	err      error
}

func (s *source) unread(text []byte) { s.returned = slices.Concat(text, s.returned) }

func (s *source) Read(p []byte) (int, error) {
	if len(s.returned) > 0 {
		n := copy(p, s.returned)
		s.returned = s.returned[n:]
		return n, nil
	}
	n, err := s.rest.Read(p)
	if err != nil && err != io.EOF {
		s.err = err
	}
	return n, err
}
