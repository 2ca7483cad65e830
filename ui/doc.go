// Package ui says what a person sees of a chat and may do with it, for any toolkit.
//
// [Of] wraps a snapshot. From there, each message, call, agent and request has a
// [Status] that is true and in plain [Words], and [Chat.Since] says which of them to
// draw again. A toolkit decides nothing but the looks.
//
// Nothing is worked out until it is asked for, so a list may ask for its visible rows
// alone. Every value is immutable, and safe for any number of goroutines.
package ui
