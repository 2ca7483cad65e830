// Package store keeps an eve session, and the agents below it, as a series of
// immutable snapshots, and sends commands to it.
//
// A [Store] reads while someone observes it or a command needs it to. Each batch
// of lines gives a new [Snapshot]. On a server, [Load] reads a session once, a
// [Pool] shares stores between requests, and an archive outlives eve's history.
//
// # Concurrency
//
//   - Every method is safe for concurrent use. Commands reach the server in the
//     order of their calls; only a cancel overtakes.
//   - A snapshot never changes, holds whole lines only, and is read without
//     waiting for the store.
//   - Snapshots coalesce. A watcher or subscriber sees them in order, may miss
//     some, and always gets the last. A slow or panicking one delays nobody else.
//   - The On callbacks of [Options] do not coalesce. They run one at a time, in
//     order, on a goroutine of their own, and may trail the snapshots.
//   - No code of yours runs under a lock, so it may call any method. Only the two
//     predicates, FollowAgents and FollowWhile, should not wait for reading to advance, since it waits for them.
package store
