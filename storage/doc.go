// Package storage keeps chats: the lines of their streams, the messages that are on
// their way, and a list for each owner.
//
// Most programs only open a [DB], with [Postgres] or package
// [github.com/evestore/evestore/storage/sqlite], and hand it to a store or a pool.
// Another back end implements [Storage], and checks that with package
// [github.com/evestore/evestore/storage/storagetest].
//
// # Concurrency
//
// A Storage is safe for any number of goroutines and processes. Each call is atomic.
// A stream only grows, and all who read it get the same lines, so several writers
// may keep one chat and need no leader.
package storage
