package storage

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"
)

// Read is [Storage.Read].
func (d *DB) Read(ctx context.Context, key Key, have func(path []string) int) (*Content, error) {
	content := new(Content)
	err := d.view(ctx, func(t transaction) error {
		c, err := t.find(key, "")
		if err != nil {
			return err
		}
		content.Chat = c.Chat
		content.Unfinished = c.holder.Valid
		content.Streams, err = t.readStreams(c.number, have)
		if err != nil {
			return err
		}
		content.Messages, err = t.readMessages(c.number)
		return err
	})
	if err != nil {
		return nil, err
	}
	return content, nil
}

func (t transaction) readStreams(chat int64, have func(path []string) int) ([]Stream, error) {
	var rows []streamRow
	err := t.rows(func(row *sql.Rows) error {
		var s streamRow
		err := s.scan(row)
		rows = append(rows, s)
		return err
	}, selectStreams+`WHERE chat = $1`, chat)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, func(a, b streamRow) int {
		return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), slices.Compare(a.Path, b.Path))
	})
	if len(rows) == 0 || len(rows[0].Path) > 0 {
		return nil, fmt.Errorf("%w: the chat's root is missing", ErrDamaged)
	}
	streams := make([]Stream, len(rows))
	for i, s := range rows {
		from := 0
		if have != nil {
			from = have(s.Path)
		}
		if from < s.Position {
			s.Chunks, err = t.readChunks(s, from)
		}
		if err != nil {
			return nil, err
		}
		s.Previews = nil
		streams[i] = s.Stream
	}
	return streams, nil
}

// readChunks begins with the chunk that may hold the line from.
func (t transaction) readChunks(s streamRow, from int) ([]Chunk, error) {
	var chunks []Chunk
	var size int64
	err := t.rows(func(row *sql.Rows) error {
		var c Chunk
		var checksum int64
		if err := row.Scan(&c.Position, &c.Preview, &checksum, &c.Text); err != nil {
			return err
		}
		if checksum != c.checksum() {
			return fmt.Errorf("%w: the lines from %d on do not match their checksum", ErrDamaged, c.Position)
		}
		if c.Preview == 0 {
			size += int64(len(c.Text))
		}
		chunks = append(chunks, c)
		return nil
	}, `SELECT position, preview, crc32c, text FROM evestore_chunks WHERE chat = $1 AND stream = $2 AND position >= (
		SELECT COALESCE(MAX(position), 0) FROM evestore_chunks WHERE chat = $1 AND stream = $2 AND position <= $3)
		ORDER BY position`, s.chat, s.id, from)
	if err == nil && from == 0 && size != s.size {
		return nil, fmt.Errorf("%w: a session has %d bytes of lines and should have %d", ErrDamaged, size, s.size)
	}
	return chunks, err
}

func (t transaction) readMessages(chat int64) ([]Message, error) {
	var messages []Message
	err := t.rows(func(row *sql.Rows) error {
		var m Message
		var holder sql.NullString
		var until sql.NullInt64
		err := row.Scan(&m.ID, &m.Data, &holder, &until)
		if holder.Valid {
			m.Lease = Lease{Holder: holder.String, Until: time.UnixMilli(until.Int64).UTC()}
		}
		messages = append(messages, m)
		return err
	}, `SELECT id, data, holder, held_until FROM evestore_messages LEFT JOIN evestore_senders USING (chat, id)
		WHERE chat = $1 ORDER BY id`, chat)
	return messages, err
}
