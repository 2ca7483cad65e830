// Package evetest runs an eve server inside a test, in the spirit of httptest.
//
// A [Server] speaks eve's HTTP contract. It plays a [Recording], serves lines that
// a test appends to a [Session], or runs an [Agent] that the test scripts in Go.
// A [Fault] breaks a request in the ways that real networks do.
//
// Everything here is safe for concurrent use. With [Options.InMemory] a server
// works under testing/synctest.
package evetest
