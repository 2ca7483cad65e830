// Package bind reads JSON into structs by their json tags.
//
// It differs from json.Unmarshal in the two ways that a stream needs. Strings
// and raw values are slices of the source text, so a line is stored once. A
// value of the wrong kind is noted and skipped, so it costs only its own field.
package bind

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// JavaScript accepts both, and so a server may write both.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A Reader walks one JSON text. After a syntax error its methods do nothing.
//
// Nearly all of a fact is punctuation and plain ASCII strings, which the Reader
// steps over itself at a third of the cost. Every other value goes to jsontext.
// The fuzz test of package event holds the two to the same verdict.
type Reader struct {
	// Err is the first syntax error.
	Err error
	// Mismatch describes the first value that was of the wrong kind.
	Mismatch error
	// Skipped is set by a member that no field takes.
	Skipped bool
	// Marked is where the last value of a field with the tag bind:"mark" stands.
	Marked struct{ Start, End int }

	text    string
	data    []byte
	at      int
	name    string // of the last member
	entered bool   // nothing has been read of the innermost object or array
	rest    bytes.Buffer
	values  jsontext.Decoder
}

// Reset starts on a text, given both as a string and as its bytes.
func (r *Reader) Reset(text string, data []byte) {
	r.Err, r.Mismatch, r.text, r.data, r.at, r.name, r.Skipped = nil, nil, text, data, 0, "", false
}

// SkipTo skips the first bytes of the text.
func (r *Reader) SkipTo(offset int) { r.at = offset }

// Offset returns the number of bytes read.
func (r *Reader) Offset() int { return r.at }

// Peek skips white space and returns the next byte, or 0 if there is none.
func (r *Reader) Peek() byte {
	for text := r.text; r.at < len(text); r.at++ {
		if c := text[r.at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

func (r *Reader) fail(err error) {
	if r.Err == nil {
		r.Err = fmt.Errorf("at byte %d: %w", r.at, err)
	}
	r.at = len(r.text)
}

func (r *Reader) expect(c byte) {
	if r.Peek() == c {
		r.at++
	} else {
		r.fail(fmt.Errorf("expected %q", c))
	}
}

// Again reads the next value if it is the object that raw, read earlier, was.
func (r *Reader) Again(raw string) bool {
	same := raw != "" && strings.HasPrefix(r.text[r.at:], raw)
	if same {
		r.at += len(raw)
	}
	return same
}

// End requires that only white space is left.
func (r *Reader) End() {
	if r.Peek(); r.at < len(r.text) {
		r.fail(errors.New("more text follows the value"))
	}
}

var isPlain = func() (plain [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

// plain reads a string of plain ASCII, with its quotes, and otherwise returns "".
func (r *Reader) plain() string {
	if r.Peek() != '"' {
		return ""
	}
	text := r.text[r.at:]
	end := 1 + plainPrefix(text[1:])
	if end == len(text) || text[end] != '"' {
		return ""
	}
	r.at += end + 1
	return text[:end+1]
}

func (r *Reader) general() string {
	if r.Err != nil {
		return ""
	}
	r.rest = *bytes.NewBuffer(r.data[r.at:])
	r.values.Reset(&r.rest, lenient...)
	value, err := r.values.ReadValue()
	if err != nil {
		r.fail(err)
		return ""
	}
	r.at += len(value)
	return r.text[r.at-len(value) : r.at]
}

// Raw reads the next value as it was written.
func (r *Reader) Raw() string {
	if quoted := r.plain(); quoted != "" {
		return quoted
	}
	return r.general()
}

// Text reads a string.
func (r *Reader) Text() string {
	if quoted := r.plain(); quoted != "" {
		return quoted[1 : len(quoted)-1]
	}
	raw := r.general()
	if !strings.HasPrefix(raw, `"`) {
		r.reject(raw)
		return ""
	}
	return Unquote(raw)
}

// Name reads the name of a member.
func (r *Reader) Name() string {
	if text := r.text[r.at:]; len(text) > 0 && text[0] == '"' {
		if end := 1 + plainPrefix(text[1:]); end+1 < len(text) && text[end] == '"' && text[end+1] == ':' {
			r.name, r.at = text[1:end], r.at+end+2
			return r.name
		}
	}
	if r.Peek() != '"' {
		r.expect('"')
	}
	r.name = r.Text()
	r.expect(':')
	return r.name
}

// Enter steps into an object or array, given by its bracket. It skips any other value.
func (r *Reader) Enter(bracket byte) bool {
	if r.Peek() != bracket {
		r.reject(r.Raw())
		return false
	}
	r.at, r.entered = r.at+1, true
	return true
}

// More reports whether the object or array goes on. At its bracket, More leaves it.
func (r *Reader) More(bracket byte) bool {
	first := r.entered
	if r.entered = false; r.Peek() == bracket {
		r.at++
		return false
	}
	if !first {
		r.expect(',')
	}
	return r.Err == nil
}

// reject notes a value of the wrong kind. A null stands for an absent value.
func (r *Reader) reject(raw string) {
	if r.Err == nil && r.Mismatch == nil && raw != "null" {
		r.Mismatch = fmt.Errorf("the wrong kind of value before byte %d, in or after %.40q", r.at, r.name)
	}
}

// Unquote returns the text of a valid JSON string, sharing its memory if it
// can. What is not Unicode becomes U+FFFD.
func Unquote(quoted string) string {
	text := quoted[1 : len(quoted)-1]
	if strings.IndexByte(text, '\\') < 0 && utf8.ValidString(text) {
		return text
	}
	return unescape(quoted)
}

// unescape stands apart so that Unquote need not clear its buffer.
//
//go:noinline
func unescape(quoted string) string {
	var small [1024]byte
	unquoted, _ := jsontext.AppendUnquote(small[:0], quoted) // the only error left is the replacement
	return string(unquoted)
}

// IsPlain reports whether text needs no escapes in JSON and is all ASCII.
func IsPlain(text string) bool { return plainPrefix(text) == len(text) }

func plainPrefix(text string) int {
	for i := range len(text) {
		if !isPlain[text[i]] {
			return i
		}
	}
	return len(text)
}
