// Package event holds the events of an eve session stream (version 27) and
// reads them from its lines.
//
// A stream is a list of lines, numbered from 0. A line is a commit, which holds
// the facts of one atomic step, or a progress record, which previews a value
// that a later fact completes. Each fact or progress record is one [Event];
// switch on its Data to tell them apart. Types and outcomes that this package
// does not know are kept, as [Unknown] and as plain strings.
//
// Events are values, and marshal to eve's own shape with encoding/json.
// A [Reader] serves one goroutine at a time.
package event
