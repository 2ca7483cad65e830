package archive

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evestore/evestore/internal/saved"
)

// identify says what a file is that does not begin with an archive's first line.
func identify(firstLine []byte, rest io.Reader) error {
	const enough = 4 << 10
	more, _ := io.ReadAll(io.LimitReader(rest, enough)) // what has come will do
	start := bytes.TrimSpace(append(firstLine, more...))
	if len(start) == 0 {
		return errors.New("it is empty")
	}
	// The first value may be the whole file, so only the members in its start count.
	in := jsontext.NewDecoder(bytes.NewReader(start), saved.Lenient)
	for token, err := in.ReadToken(); err == nil && in.StackDepth() > 0; token, err = in.ReadToken() {
		switch at := in.StackPointer(); {
		case at == "/$eve" && token.String() == kindStart && !bytes.Contains(firstLine, []byte("}")):
			return errors.New("it has been indented, which jq -c undoes")
		case at == "/$eve" && token.String() == "heartbeat", streamMembers[at]:
			return errors.New("it is a saved stream or its events, which reducer.Read and evetrace -file open")
		}
	}
	return saved.Reject(start, errors.New("it does not begin like an evestore archive"))
}

// streamMembers are those that begin a stream, the object of snapshot(), or its events.
var streamMembers = map[jsontext.Pointer]bool{
	"/facts":                  true,
	"/progress/type":          true,
	"/meta/position":          true,
	"/0/meta/position":        true,
	"/events/0/meta/position": true,
}
