// Package jsonout writes JSON with the options that every package shares.
package jsonout

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Raw values from a JavaScript server may repeat a name or hold half a
// surrogate pair, and must pass through as they are.
var options = json.JoinOptions(
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
	jsontext.PreserveRawStrings(true),
	json.Deterministic(true),
)

// Append appends the JSON of v. Give it room for a large value, or the buffer is
// copied many times as it grows.
func Append[T any](out []byte, v T) ([]byte, error) {
	buffer := bytes.NewBuffer(out)
	err := json.MarshalWrite(buffer, v, options)
	return buffer.Bytes(), err
}

// Marshal returns the JSON of v.
func Marshal[T any](v T) ([]byte, error) { return json.Marshal(v, options) }
