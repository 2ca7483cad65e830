// Package client talks to an eve agent over HTTP: it creates sessions, sends
// messages, answers and controls, and reads streams. It needs no store.
//
// Reads resume by position after a broken connection, so no event is lost or
// repeated. A message whose receipt is lost is sent again under the same key, so
// it runs once. Cancelling a context only detaches this client; to stop the
// agent, use [Session.Cancel].
//
// Every type here is safe for concurrent use. An iterator makes its own requests
// each time it is ranged over, and closes them when the loop ends.
package client
