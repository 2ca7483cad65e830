// Package observe does all the reading of a session and its descendants: who is
// read, when, and what a failure means.
//
// Most programs only pick a [Predicate] and perhaps a [Budget], and hand them to
// a store, which runs a [Tree].
//
// Every session has the same reader, with two kinds of request. A poll is a bounded
// read up to the present end, and a stream is a live read. They may overlap, since
// a line that comes twice counts once:
//
//	poll ────┐
//	stream ──┼─▶ commit ─▶ reducer ─▶ Tree.Take
//	kept ────┘
//
// A reader polls to catch up, and whenever it has no stream that it can trust. So
// lines keep coming if the budget is full, a proxy holds the stream back, or the
// connection has died in silence.
//
// # Concurrency
//
// Every type here is safe for concurrent use. A tree has one lock. Requests,
// decoding and predicates run outside it. A tree never calls its owner, who waits
// on [Tree.Changed] instead.
package observe
