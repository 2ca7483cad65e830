package store

import (
	"context"
	"log/slog"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/view"
)

// Options configures a [Store]. The zero value is a new chat, whose session the
// first message creates.
type Options struct {
	// SessionID names an existing session, or is a [Snapshot.ChatID].
	SessionID string
	// Cursor does the same for one that [Snapshot.Cursor] saved. Its StreamIndex
	// skips nothing: reading starts after Events.
	Cursor client.Cursor
	// Events is a saved prefix of the session's stream, shown before any read.
	Events []event.Event

	// Storage keeps the chat as it arrives, and shows what it has of the session at
	// once. A store with storage reads on until the chat is quiet, and must be closed.
	Storage storage.Storage
	// Owner is whose chat it is in storage. The default is [LocalOwner].
	Owner string

	// FollowAgents selects the children to read. The default is none or, with
	// Storage, all.
	FollowAgents observe.Predicate
	// Budget limits the requests for children. By default every working child has a
	// live stream, and so do 128 quiet ones.
	Budget *observe.Budget
	// MaxChildren limits the descendants that are read. The default is 4,096.
	MaxChildren int
	// FollowWhile, once the root has caught up, closes its stream by returning
	// false. Unsettled commands keep it open, and a command, Resume, Follow or a
	// first Observe opens it again. Children go on. The default always follows.
	FollowWhile func(*view.View) bool

	// NoOptimistic hides a message until the server has taken it in, or it is
	// unconfirmed or has failed.
	NoOptimistic bool
	// Prewarm calls [Store.Prewarm] when the store is first observed, and after each
	// NewSession or Reset while it is. A pool and Load do not use it.
	Prewarm bool
	// PrepareSend may change each message before it is sent. A command that it makes
	// with the context that it is given goes before the message.
	PrepareSend func(context.Context, client.Message) (client.Message, error)

	// OnEvent gets each new event of the root, those of catching up included.
	OnEvent func(event.Event)
	// OnError gets failures of messages, of reading, of storage and of live turns, and
	// panics in your subscribers, callbacks and predicates.
	OnError func(error)
	// OnFinish gets the snapshot right after each turn that settles live.
	OnFinish func(*Snapshot)
	// OnSessionChange gets the cursor when the session is created, advances or is
	// dropped.
	OnSessionChange func(client.Cursor)

	// Logger, if set, is told of panics, and when storage begins to fail.
	Logger *slog.Logger
}
