// Package trace shows a conversation and its descendants as a tree of spans, to
// walk, marshal or draw as text. It does no I/O of its own. Package ui/viewer lets a
// person explore one.
//
//	session ─ turn ─┬─ model run ─ call ─┬─ task
//	                │                    └─ child session ─┬─ turn ─ …
//	                └─ compaction ─ model run              └─ gap
//
// A child sits under the call that reached it. If several calls continue one
// child, each has a span for it that holds the turns which that call caused.
// Siblings are in the stream's order, whatever its clock says.
//
// [Of] builds a whole trace, and is safe for concurrent use. A [Follower] keeps one
// up to date. Any goroutine may read the spans of either.
package trace
