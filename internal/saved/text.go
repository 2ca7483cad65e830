// Package saved has what the readers of saved files share: their text, their JSON
// values, and the words for a file that is something else.
package saved

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file as UTF-8 without a byte order mark. Only such a mark makes it UTF-16.
func Text(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// Mend replaces the bytes that are not UTF-8 as a browser does, and so as eve's client.
func Mend(text []byte) (mended []byte, changed bool) {
	if utf8.Valid(text) {
		return text, false
	}
	mended, _ = unicode.UTF8.NewDecoder().Bytes(text) // it replaces what it cannot read
	return mended, true
}

// What [Reject] says of a file that is no text.
var (
	ErrDatabase = errors.New("it is a database, which package storage and evetrace -db open")
	ErrNotText  = errors.New("it is not UTF-8, nor UTF-16 with a byte order mark")
)

// quoted is how many characters an error shows.
const quoted = 60

// Reject says of some text what is wrong with it, and quotes its start. If it is no
// text at all, the error says that instead.
func Reject(text []byte, wrong error) error {
	start := text[:min(len(text), quoted*utf8.UTFMax)]
	shown := fmt.Sprintf("%.*s", quoted, bytes.TrimSpace(start))
	switch {
	case bytes.HasPrefix(start, []byte("SQLite format 3\x00")):
		return ErrDatabase
	case !utf8.ValidString(shown) || bytes.IndexByte(start, 0) >= 0:
		return ErrNotText
	}
	return fmt.Errorf("%w: %#q", wrong, shown)
}
