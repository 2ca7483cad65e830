package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
)

// A capture is a chat as one pass finds it.
type capture struct {
	noted
	key      storage.Key
	draftID  string
	changes  int
	revision int64
	// exists means that there is something to keep. A mistyped session id has nothing.
	exists bool
	// readOnly is a store that can have nothing to add.
	readOnly bool
	imports  bool
	// selected means that every child which is to be read is being read.
	selected bool
	outbox   outbox
}

// pass is the timer's function.
func (k *keeper) pass() {
	var loads bool
	var watched *capture
	var halt error
	k.chat.update(func() {
		k.timer = nil
		k.begun++
		k.urgency = unasked
		k.dueAt = time.Time{}
		// Only storage says what becomes of another instance's message.
		loads = k.needsLoad || k.chat.queue.some(isElsewhere)
		if k.isWatchedAtWork() && k.err == nil {
			watched = new(k.capture())
		}
		if k.halted() {
			halt = k.err
		}
	})
	err := halt
	if err == nil && (loads || watched != nil && k.isBehind(*watched)) {
		err = k.load()
	}
	err = k.save(err)
	if errors.Is(err, storage.ErrBehind) {
		k.chat.update(func() { clear(k.messages) }) // they may be lost too
		err = k.save(k.load())
	}
	k.chat.update(func() { k.finishPass(err) })
}

// isBehind reports whether another instance has written, as it does for a message that
// the stream will show only when a turn takes it in.
func (k *keeper) isBehind(now capture) bool {
	ctx, cancel := context.WithTimeout(k.ctx, lookUpPatience)
	defer cancel()
	chat, err := k.chat.store.opts.Storage.Stat(ctx, now.key)
	return err == nil && chat.Revision > now.revision // a write will report any failure
}

const loadPatience = time.Minute

// load gives the chat all that storage has and it lacks.
func (k *keeper) load() error {
	c := k.chat
	var now capture
	c.update(func() {
		k.needsLoad = false
		now = k.capture()
	})
	if isDraft(k.ledger.id) { // storage does not know the session yet
		now.key.ID = k.ledger.id
	}
	ctx, cancel := context.WithTimeout(k.ctx, loadPatience)
	defer cancel()
	content, err := c.store.opts.Storage.Read(ctx, now.key, func(path []string) int { return positionAt(now.conversation, path) })
	if errors.Is(err, storage.ErrNotFound) && (now.imports || !errors.Is(err, storage.ErrDeleted)) {
		content = new(storage.Content)
		err = nil
	}
	if err == nil {
		err = k.restore(content)
	}
	if err != nil {
		c.update(func() { k.needsLoad = true })
	}
	return err
}

func (k *keeper) restore(content *storage.Content) error {
	c := k.chat
	messages, err := decodeMessages(content.Messages)
	if err != nil {
		return err
	}
	if !k.adoptSession(content.Chat.ID) {
		return nil
	}
	for _, stream := range content.Streams {
		if err := c.tree.Restore(keptOf(stream)); err != nil {
			return fmt.Errorf("%w: %w", storage.ErrDamaged, err)
		}
	}
	k.ledger.reset(content)
	c.update(func() {
		c.exchange()
		if k.revision == 0 {
			c.err = cmp.Or(c.err, recordedFailure(c.view()))
		}
		if content.Chat.ID == "" {
			clear(k.messages)
		}
		k.revision = content.Chat.Revision
		k.position = k.ledger.streams[""].position
		k.restoreMessages(messages)
		k.change(routine)
	})
	return nil
}

// adoptSession gives a draft the session that another instance has made for it. It
// reports false if that is not this chat's, or may not be: while the store's own first
// message is on its way, only the server can say.
func (k *keeper) adoptSession(id string) (isOwn bool) {
	c := k.chat
	c.update(func() {
		isOwn = id == "" || id == c.id() || isDraft(id)
		creating := c.queue.some(func(cmd *command) bool { return cmd.job != nil && cmd.state != waiting })
		switch {
		case isOwn:
		case c.hasSession() || creating:
			k.needsLoad = true
		default:
			c.setSession(client.Cursor{SessionID: id}, observe.Existing)
			isOwn = true
		}
	})
	return isOwn
}

func (k *keeper) capture() capture {
	c := k.chat
	s := c.store
	now := capture{
		noted:    k.noted,
		key:      storage.Key{Owner: cmp.Or(s.opts.Owner, LocalOwner), ID: c.id()},
		draftID:  c.draftID,
		changes:  k.changes,
		revision: k.revision,
		readOnly: s.client == nil && !k.imports && !s.hasEvents,
		imports:  k.imports,
		selected: c.demand().Observed && c.read.TreeCaughtUp,
		outbox:   k.outbox(),
	}
	now.exists = k.revision > 0 || c.view().Position() > 0 || c.origin == observe.Created || len(now.outbox.changed) > 0
	return now
}

// save surveys the chat in any case, and writes unless loading has failed.
func (k *keeper) save(loadErr error) error {
	c := k.chat
	var now capture
	c.update(func() {
		now = k.capture()
		if !k.needsLoad && k.urgency != awaited {
			k.urgency = unasked
			k.dueAt = time.Time{}
		}
	})
	k.survey.update(&now)
	batch, err := k.ledger.batch(&now, &k.survey)
	c.update(func() {
		k.surveyed = now.changes
		k.attendance.busy = k.survey.business(&now)
		k.backlog = backlogOf(batch)
		if batch != nil && loadErr == nil {
			k.doubtMessages(now.outbox)
		}
	})
	if err := cmp.Or(loadErr, err); err != nil {
		return err
	}
	var revision int64
	if batch != nil {
		revision, err = k.write(now.key, batch)
		if err != nil {
			return err
		}
	}
	k.ledger.record(&now, batch)
	c.update(func() {
		k.saved = now.changes
		k.backlog = backlog{}
		if batch != nil {
			k.recordWrite(&now, batch, revision)
		}
	})
	return nil
}

// A write has this long, and a second more for each megabyte.
const writePatience = 10 * time.Second

func (k *keeper) write(key storage.Key, batch *storage.Batch) (revision int64, err error) {
	s := k.chat.store
	ctx, cancel := context.WithTimeout(k.ctx, writePatience+time.Duration(backlogOf(batch).bytes)*time.Microsecond)
	defer cancel()
	batch.Lease = s.lease()
	for i, m := range batch.Messages {
		if m.Lease.Holder != "" {
			batch.Messages[i].Lease = batch.Lease
		}
	}
	revision, err = s.opts.Storage.Write(ctx, key, batch)
	if err == nil && s.entry != nil && k.ledger.changesList(batch) {
		s.entry.pool.lists.announce(key.Owner)
	}
	return revision, err
}

func (k *keeper) recordWrite(now *capture, batch *storage.Batch, revision int64) {
	k.imports = false
	k.position = k.ledger.streams[""].position
	k.recordMessages(now.outbox)
	if revision == k.revision+1 {
		k.revision = revision
		return
	}
	// Another instance writes too. While both are reading, that one has nothing new.
	hasGap := slices.ContainsFunc(batch.Streams, func(s storage.Stream) bool { return s.Gap != "" })
	if hasGap || !batch.Unfinished || isDraft(now.key.ID) {
		k.needsLoad = true
		k.hurry(prompt)
	}
}

// refresh loads what other instances have written, if the chat is at another
// revision, and waits for any load that is due.
func (k *keeper) refresh(ctx context.Context, revision int64) error {
	loads := false
	k.chat.update(func() {
		k.needsLoad = k.needsLoad || revision > k.revision
		loads = k.needsLoad || k.ended == 0
	})
	if !loads {
		return nil
	}
	return k.flush(ctx)
}
