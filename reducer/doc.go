// Package reducer turns a session's stream into what a chat shows: messages,
// child agents and a transcript. It does no I/O.
//
// A [Reducer] takes lines and publishes a [Conversation] whenever it is asked.
// Publishing costs in proportion to what changed, and messages that did not
// change keep their identity: compare them with ==, or ask
// [Conversation.ChangesSince].
//
// A Reducer serves one goroutine at a time. A Conversation, and all that is
// reached through it, never changes and is safe for any number of goroutines.
package reducer
