// Package bind reads JSON tokens into structs by their json tags.
//
// It differs from json.Unmarshal in the two ways that a stream needs. Strings
// and raw values are slices of the source text, so a line is stored once. A
// value of the wrong kind is noted and skipped, so it costs only its own field.
package bind

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// JavaScript accepts both, and so a server may write both.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A Reader walks one JSON text. After a syntax error its methods do nothing.
type Reader struct {
	// Err is the first syntax error.
	Err error
	// Mismatch describes the first value that was of the wrong kind.
	Mismatch error

	text   string
	input  bytes.Buffer
	tokens jsontext.Decoder
}

// Reset starts on a text, given both as a string and as its bytes.
func (r *Reader) Reset(text string, data []byte) {
	r.Err, r.Mismatch, r.text = nil, nil, text
	r.input = *bytes.NewBuffer(data)
	r.tokens.Reset(&r.input, lenient...)
}

// Offset returns the number of bytes read.
func (r *Reader) Offset() int { return int(r.tokens.InputOffset()) }

// Peek returns the kind of the next value.
func (r *Reader) Peek() jsontext.Kind {
	if r.Err != nil {
		return jsontext.KindInvalid
	}
	return r.tokens.PeekKind()
}

// Raw reads the next value as it was written.
func (r *Reader) Raw() string {
	if r.Err != nil {
		return ""
	}
	value, err := r.tokens.ReadValue()
	if err != nil {
		r.Err = err
		return ""
	}
	end := r.Offset()
	return r.text[end-len(value) : end]
}

// Text reads a string.
func (r *Reader) Text() string {
	raw := r.Raw()
	if !strings.HasPrefix(raw, `"`) {
		r.reject(raw)
		return ""
	}
	return Unquote(raw)
}

// Enter steps into an object or array, and otherwise skips the value.
func (r *Reader) Enter(kind jsontext.Kind) bool {
	if r.Peek() != kind {
		r.reject(r.Raw())
		return false
	}
	_, r.Err = r.tokens.ReadToken()
	return r.Err == nil
}

// More reports whether the object or array continues, and leaves it if not.
func (r *Reader) More() bool {
	if kind := r.Peek(); kind == '}' || kind == ']' {
		_, r.Err = r.tokens.ReadToken()
		return false
	}
	return r.Err == nil
}

// reject notes a value of the wrong kind. A null stands for an absent value.
func (r *Reader) reject(raw string) {
	if r.Err == nil && r.Mismatch == nil && raw != "null" {
		r.Mismatch = fmt.Errorf("unexpected kind of value at %q", r.tokens.StackPointer())
	}
}

// Unquote returns the text of a valid JSON string, sharing its memory if it
// can. What is not Unicode becomes U+FFFD.
func Unquote(quoted string) string {
	text := quoted[1 : len(quoted)-1]
	if strings.IndexByte(text, '\\') < 0 && utf8.ValidString(text) {
		return text
	}
	var small [256]byte
	unquoted, _ := jsontext.AppendUnquote(small[:0], quoted) // the only error left is the replacement
	return string(unquoted)
}
