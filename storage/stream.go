package storage

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// A streamRow is a row of evestore_streams.
type streamRow struct {
	Stream
	chat int64
	id   []byte
	size int64
}

const selectStreams = `SELECT chat, id, path, observation_key, position, gap, previews, size FROM evestore_streams `

func (s *streamRow) scan(row *sql.Rows) error {
	var path, previews []byte
	err := row.Scan(&s.chat, &s.id, &path, &s.Key, &s.Position, &s.Gap, &previews, &s.size)
	if err != nil {
		return err
	}
	err = errors.Join(json.Unmarshal(path, &s.Path), json.Unmarshal(previews, &s.Previews))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

func jsonArray[T string | int](values []T) string {
	text, _ := json.Marshal(append([]T{}, values...)) // strings and numbers always marshal
	return string(text)
}

func streamID(path string) []byte {
	sum := sha256.Sum256([]byte(path))
	return sum[:12]
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum is of the text, and begins from the position so that it covers that too.
func (c Chunk) checksum() int64 {
	return int64(crc32.Update(uint32(c.Position), castagnoli, c.Text))
}

// from returns the chunk without its lines before a position.
func (c Chunk) from(position int) Chunk {
	for c.Position < position && len(c.Text) > 0 {
		_, c.Text, _ = bytes.Cut(c.Text, []byte("\n"))
		c.Position++
	}
	return c
}

// writeStream reports whether the stored stream was further on.
func (t transaction) writeStream(chat int64, s Stream) (stale bool, err error) {
	path := jsonArray(s.Path)
	id := streamID(path)
	stored := streamRow{chat: chat, id: id}
	err = t.row(stored.scan, selectStreams+`WHERE chat = $1 AND id = $2`, chat, id)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return false, err
	}
	if stored.Position < s.From {
		return false, ErrBehind
	}
	if stored.Position > s.Position {
		return true, nil
	}
	if err := t.removePreviews(stored, s.Previews); err != nil {
		return false, err
	}
	added, err := t.appendChunks(stored, s.Chunks)
	if err != nil {
		return false, err
	}
	return false, t.exec(`INSERT INTO evestore_streams (chat, id, path, observation_key, position, gap, previews, size)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (chat, id) DO UPDATE
		SET observation_key = $4, position = $5, gap = $6, previews = $7, size = $8`,
		chat, id, path, []byte(cmp.Or(s.Key, stored.Key)), s.Position, s.Gap, jsonArray(s.Previews), stored.size+added)
}

func (t transaction) removePreviews(stored streamRow, open []int) error {
	open = slices.Sorted(slices.Values(open))
	for _, preview := range stored.Previews {
		if _, isOpen := slices.BinarySearch(open, preview); isOpen {
			continue
		}
		err := t.exec(`DELETE FROM evestore_chunks WHERE chat = $1 AND stream = $2 AND preview = $3 AND preview <> 0`,
			stored.chat, stored.id, preview)
		if err != nil {
			return err
		}
	}
	return nil
}

// chunksPerStatement saves round trips to a server.
const chunksPerStatement = 16

// appendChunks returns how many bytes it added for good.
func (t transaction) appendChunks(stored streamRow, chunks []Chunk) (added int64, err error) {
	for some := range slices.Chunk(chunks, chunksPerStatement) {
		var rows []string
		args := []any{stored.chat, stored.id}
		for _, c := range some {
			c = c.from(stored.Position)
			if len(c.Text) == 0 {
				continue
			}
			if c.Preview == 0 {
				added += int64(len(c.Text))
			}
			n := len(args)
			rows = append(rows, fmt.Sprintf("($1, $2, $%d, $%d, $%d, $%d)", n+1, n+2, n+3, n+4))
			args = append(args, c.Position, c.Preview, c.checksum(), c.Text)
		}
		if len(rows) == 0 {
			continue
		}
		err := t.exec(`INSERT INTO evestore_chunks (chat, stream, position, preview, crc32c, text) VALUES `+strings.Join(rows, ", "), args...)
		if err != nil {
			return 0, err
		}
	}
	return added, nil
}
