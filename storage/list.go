package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"
)

// A chatRow is a row of evestore_chats.
type chatRow struct {
	Chat
	number     int64
	state      chatState
	replacedBy string
	holder     sql.NullString
	heldUntil  int64
}

type chatState string

const (
	listed   chatState = "listed"
	deleted  chatState = "deleted"
	replaced chatState = "replaced"
)

const selectChats = `SELECT number, id, state, replaced_by, revision, title, active_at, working, needs_answer, ended,
	holder, held_until FROM evestore_chats `

func (c *chatRow) scan(row *sql.Rows) error {
	var activeAt int64
	err := row.Scan(&c.number, &c.ID, &c.state, &c.replacedBy, &c.Revision, &c.Title, &activeAt,
		&c.Working, &c.NeedsAnswer, &c.Ended, &c.holder, &c.heldUntil)
	c.ActiveAt = time.UnixMilli(activeAt).UTC()
	return err
}

// chatAt returns the key's own row. lock is "" or the dialect's forUpdate.
func (t transaction) chatAt(key Key, lock string) (chatRow, error) {
	var c chatRow
	err := t.row(c.scan, selectChats+`WHERE owner = $1 AND id = $2`+lock, key.Owner, key.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return c, ErrNotFound
	}
	return c, err
}

// find returns the chat that a key leads to. With [ErrDeleted] it returns the row too.
func (t transaction) find(key Key, lock string) (chatRow, error) {
	if key.Check() != nil {
		return chatRow{}, ErrNotFound
	}
	c, err := t.chatAt(key, lock)
	if err == nil && c.state == replaced {
		key.ID = c.replacedBy
		c, err = t.chatAt(key, lock)
	}
	if err == nil && c.state != listed {
		return c, ErrDeleted
	}
	return c, err
}

// Stat is [Storage.Stat].
func (d *DB) Stat(ctx context.Context, key Key) (Chat, error) {
	var c chatRow
	err := d.view(ctx, func(t transaction) (err error) {
		c, err = t.find(key, "")
		return err
	})
	if err != nil {
		return Chat{}, err
	}
	return c.Chat, nil
}

// A place in a list is the time and the number of the chat before it.
const placeFormat = "%d_%d"

// List is [Storage.List].
func (d *DB) List(ctx context.Context, owner string, opts ListOptions) (Page, error) {
	if err := checkText("owner", owner); err != nil {
		return Page{}, err
	}
	limit := min(opts.Limit, MaxLimit)
	if limit <= 0 {
		limit = DefaultLimit
	}
	var activeAt, number int64 = math.MaxInt64, 0
	if opts.After != "" {
		if _, err := fmt.Sscanf(opts.After, placeFormat, &activeAt, &number); err != nil {
			return Page{}, fmt.Errorf("%w: %.40q is not the Next of a page", ErrInvalid, opts.After)
		}
	}
	page := Page{Chats: []Chat{}}
	var last chatRow
	add := func(row *sql.Rows) (err error) {
		if len(page.Chats) == limit {
			page.Next = fmt.Sprintf(placeFormat, last.ActiveAt.UnixMilli(), last.number)
			return nil
		}
		err = last.scan(row)
		page.Chats = append(page.Chats, last.Chat)
		return err
	}
	err := d.view(ctx, func(t transaction) error {
		return t.rows(add, selectChats+`WHERE state = 'listed' AND owner = $1 AND (active_at, number) < ($2, $3)
			ORDER BY active_at DESC, number DESC LIMIT $4`, owner, activeAt, number, limit+1)
	})
	if err != nil {
		return Page{}, err
	}
	return page, nil
}

// Rename is [Storage.Rename].
func (d *DB) Rename(ctx context.Context, key Key, title string) error {
	if err := checkText("title", title); err != nil {
		return err
	}
	return d.update(ctx, func(t transaction) error {
		c, err := t.find(key, t.forUpdate)
		if err != nil {
			return err
		}
		return t.exec(`UPDATE evestore_chats SET title = $2 WHERE number = $1`, c.number, title)
	})
}

// Delete is [Storage.Delete].
func (d *DB) Delete(ctx context.Context, key Key) error {
	return d.update(ctx, func(t transaction) error {
		c, err := t.find(key, t.forUpdate)
		if err != nil {
			return err
		}
		return t.unlist(c, deleted, "")
	})
}

// unlist leaves nothing of a chat but its key.
func (t transaction) unlist(c chatRow, state chatState, replacedBy string) error {
	for _, table := range []string{"evestore_chunks", "evestore_streams", "evestore_messages", "evestore_senders"} {
		if err := t.exec(`DELETE FROM `+table+` WHERE chat = $1`, c.number); err != nil {
			return err
		}
	}
	return t.exec(`UPDATE evestore_chats SET state = $2, replaced_by = $3, title = '', active_at = 0,
		working = FALSE, needs_answer = FALSE, ended = FALSE, holder = NULL WHERE number = $1`, c.number, string(state), replacedBy)
}

// Claim is [Storage.Claim].
func (d *DB) Claim(ctx context.Context, lease Lease) ([]Key, error) {
	var keys []Key
	add := func(row *sql.Rows) error {
		var key Key
		err := row.Scan(&key.Owner, &key.ID)
		keys = append(keys, key)
		return err
	}
	until := lease.Until.UnixMilli()
	err := d.update(ctx, func(t transaction) error {
		// A row that is locked is being written, which renews it too.
		err := t.rows(add, `UPDATE evestore_chats SET holder = $1, held_until = $2 WHERE number IN (
			SELECT number FROM evestore_chats WHERE holder IS NOT NULL AND (holder = $1 OR held_until < $3)`+t.skipLocked+`)
			RETURNING owner, id`, lease.Holder, until, time.Now().UnixMilli())
		if err != nil {
			return err
		}
		return t.exec(`UPDATE evestore_senders SET held_until = $2 WHERE (chat, id) IN (
			SELECT chat, id FROM evestore_senders WHERE holder = $1`+t.skipLocked+`)`, lease.Holder, until)
	})
	if err != nil {
		return nil, err
	}
	return keys, nil
}
