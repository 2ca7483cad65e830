// Package observe decides which child sessions are read, when and how.
//
// Most programs only pick a [Predicate] and perhaps a [Budget], and hand them to
// a store, which runs a [Tree].
//
// A child holds a live stream while the budget allows. Working children come
// before quiet ones, and the longest quiet gives way first. A child without a
// stream is read at once on any sign in its parent's stream, about twice a second
// while it is writing, and at least every 10 s. An ended child costs nothing.
//
// Every type here is safe for concurrent use. Predicates and callbacks run
// without any lock held.
package observe
