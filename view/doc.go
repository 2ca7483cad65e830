// Package view folds a session's events into a [View] and answers questions
// about it: what is running, what was said, what waits for a person.
//
// Its methods are the selectors of eve's "eve/events" and give the same answers,
// with the same JSON. The package does no I/O and needs no store.
//
// A View never changes and is safe for any number of goroutines, which may also
// fold from it at the same time. Results are the caller's own copies. Lookups by
// id, and questions about the present such as [View.Activity], take the same
// time however long the history is.
package view
