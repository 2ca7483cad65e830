// Package trace shows a conversation and its descendants as a tree of spans, to
// walk, marshal or draw as text. It does no I/O of its own.
//
//	session ─ turn ─ model run ─ call ─┬─ task
//	                                   └─ child session ─ turn ─ …
//
// A child sits under the call that reached it. If several calls continue one
// child, each has a span for it that holds the turns which that call caused.
//
// [Of] is safe for concurrent use, and returns spans that are the caller's own.
package trace
