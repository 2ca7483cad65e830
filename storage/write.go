package storage

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Write is [Storage.Write].
func (d *DB) Write(ctx context.Context, key Key, batch *Batch) (revision int64, err error) {
	if err := key.Check(); err != nil {
		return 0, err
	}
	if len(batch.Streams) == 0 || len(batch.Streams[0].Path) > 0 {
		return 0, fmt.Errorf("%w: the batch does not begin with the root", ErrInvalid)
	}
	if err := checkText("title", cmp.Or(batch.Summary.Title, "none")); err != nil {
		return 0, err
	}
	err = d.update(ctx, func(t transaction) error {
		c, err := t.chatToWrite(key, batch)
		if err != nil {
			return err
		}
		c.Revision++
		revision = c.Revision
		return t.write(c, batch)
	})
	if err != nil {
		return 0, err
	}
	return revision, nil
}

// chatToWrite finds or makes a chat and locks it, so that its writers take turns.
func (t transaction) chatToWrite(key Key, batch *Batch) (chatRow, error) {
	// Like find, this locks a chat that is replaced before the one that replaces it.
	draft, err := t.draftOf(key, batch)
	if err != nil {
		return chatRow{}, err
	}
	c, err := t.find(key, t.forUpdate)
	switch {
	case errors.Is(err, ErrDeleted) && batch.Revive:
		err = nil
	case errors.Is(err, ErrDeleted):
	case errors.Is(err, ErrNotFound):
		c, err = t.insertChat(key)
	}
	if err == nil && draft.state == replaced && draft.replacedBy != c.ID {
		return c, t.withdraw(Key{Owner: key.Owner, ID: draft.replacedBy}, batch)
	}
	if err != nil || draft.state != listed {
		return c, err
	}
	c.Title = cmp.Or(draft.Title, c.Title)
	return c, t.replace(draft, c)
}

// draftOf returns the chat that a batch replaces, or the zero row.
func (t transaction) draftOf(key Key, batch *Batch) (chatRow, error) {
	if batch.Replaces == "" || batch.Replaces == key.ID {
		return chatRow{}, nil
	}
	key.ID = batch.Replaces
	draft, err := t.chatAt(key, t.forUpdate)
	if errors.Is(err, ErrNotFound) {
		// It was never stored, and its id must lead here all the same.
		draft, err = t.insertChat(key)
	}
	if err == nil && draft.state == deleted {
		return chatRow{}, ErrDeleted
	}
	return draft, err
}

func (t transaction) insertChat(key Key) (chatRow, error) {
	err := t.exec(`INSERT INTO evestore_chats (owner, id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, key.Owner, key.ID)
	if err != nil {
		return chatRow{}, err
	}
	return t.find(key, t.forUpdate)
}

func (t transaction) replace(draft, c chatRow) error {
	for _, table := range []string{"evestore_messages", "evestore_senders"} {
		err := t.exec(`UPDATE `+table+` SET chat = $2 WHERE chat = $1
			AND id NOT IN (SELECT id FROM `+table+` WHERE chat = $2)`, draft.number, c.number)
		if err != nil {
			return err
		}
	}
	return t.unlist(draft, replaced, c.ID)
}

// withdraw takes a batch's messages out of the other chat that their draft has become.
func (t transaction) withdraw(other Key, batch *Batch) error {
	c, err := t.chatAt(other, "")
	for _, m := range batch.Messages {
		err = cmp.Or(err, t.removeMessage(c.number, m.ID))
	}
	for _, id := range batch.Settled {
		err = cmp.Or(err, t.removeMessage(c.number, id))
	}
	return err
}

func (t transaction) write(c chatRow, batch *Batch) error {
	old := c
	for i, stream := range batch.Streams {
		stale, err := t.writeStream(c.number, stream)
		if err != nil {
			return err
		}
		if i == 0 && !stale {
			c.summarize(batch)
		}
	}
	if err := t.writeMessages(c.number, batch); err != nil {
		return err
	}
	if c.Summary == old.Summary && c.holder == old.holder && c.state == listed && batch.Replaces == "" {
		// This leaves the indexes alone.
		return t.exec(`UPDATE evestore_chats SET revision = $2, held_until = $3 WHERE number = $1`, c.number, c.Revision, c.heldUntil)
	}
	return t.exec(`UPDATE evestore_chats SET state = 'listed', revision = $2, title = $3, active_at = $4,
		working = $5, needs_answer = $6, ended = $7, holder = $8, held_until = $9 WHERE number = $1`,
		c.number, c.Revision, c.Title, c.ActiveAt.UnixMilli(), c.Working, c.NeedsAnswer, c.Ended, c.holder, c.heldUntil)
}

func (c *chatRow) summarize(batch *Batch) {
	old := c.Summary
	c.Summary = batch.Summary
	c.Title = cmp.Or(old.Title, c.Title)
	if old.ActiveAt.After(c.ActiveAt) {
		c.ActiveAt = old.ActiveAt
	}
	switch {
	case !batch.Unfinished:
		c.holder = sql.NullString{}
	case !c.holder.Valid, c.holder.String == batch.Lease.Holder, c.heldUntil < time.Now().UnixMilli():
		c.holder = sql.NullString{String: batch.Lease.Holder, Valid: true}
		c.heldUntil = batch.Lease.Until.UnixMilli()
	}
}

func (t transaction) writeMessages(chat int64, batch *Batch) error {
	for _, id := range batch.Settled {
		if err := t.removeMessage(chat, id); err != nil {
			return err
		}
	}
	for _, m := range batch.Messages {
		if err := t.putMessage(chat, m); err != nil {
			return err
		}
	}
	return nil
}

func (t transaction) removeMessage(chat int64, id string) error {
	if err := t.exec(`DELETE FROM evestore_messages WHERE chat = $1 AND id = $2`, chat, id); err != nil {
		return err
	}
	return t.exec(`DELETE FROM evestore_senders WHERE chat = $1 AND id = $2`, chat, id)
}

func (t transaction) putMessage(chat int64, m Message) error {
	if err := t.removeMessage(chat, m.ID); err != nil {
		return err
	}
	err := t.exec(`INSERT INTO evestore_messages (chat, id, data) VALUES ($1, $2, $3)`, chat, m.ID, m.Data)
	if err != nil || m.Lease.Holder == "" {
		return err
	}
	return t.exec(`INSERT INTO evestore_senders (chat, id, holder, held_until) VALUES ($1, $2, $3, $4)`,
		chat, m.ID, m.Lease.Holder, m.Lease.Until.UnixMilli())
}
