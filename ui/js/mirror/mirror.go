// Package mirror holds the script that applies patches, where both the npm package and
// Go can reach it. Programs get it from patch.JS.
package mirror

import _ "embed"

//go:embed mirror.js
var source string

// Source returns the script.
func Source() string { return source }
