// Package jsonout writes JSON with the options that every package shares.
package jsonout

import (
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

// Marshal returns the JSON of v.
func Marshal[T any](v T) ([]byte, error) { return json.Marshal(v, options) }
