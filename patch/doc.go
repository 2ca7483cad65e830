// Package patch keeps a copy of a store's state in a browser or web view.
//
// [Between] writes what changed from one snapshot to another as JSON, sized by the
// change. [JS] applies such patches. The state is the JSON of a [store.Snapshot].
// A [Feed] sends a long chat's newest messages first.
//
// A patch is {"to": revision, "state": …}, or {"from": revision, "to": revision,
// "ops": […]}. A path is a list of member names and indexes, and an op is one of:
//
//	["set", path, value]
//	["delete", path]
//	["append", path, text]
//	["splice", path, index, count, items]
//	["in", path, ops]
//
// Everything here but a Feed is safe for concurrent use.
package patch
