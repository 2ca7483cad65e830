// Package conformance holds the tests that compare this module with eve itself.
// Those that run eve need Node 24 and the build tag "eve".
package conformance
