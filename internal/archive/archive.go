// Package archive reads and writes the file format that docs/servers.md describes.
package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"unicode/utf8"

	"github.com/evestore/evestore/internal/saved"
)

// What can be wrong with an archive.
var (
	ErrDamaged = errors.New("store: damaged archive")
	ErrVersion = errors.New("store: unsupported archive version")
	ErrSession = errors.New("store: archive of another session")
)

const version = 1

// An Archive is the sessions of one tree, parents first.
type Archive struct {
	SessionID string
	Sessions  []Session
}

// A Session is one stream. Read fills in Text; Write takes Lines if it is set.
type Session struct {
	Path     []string `json:"path"`
	Key      string   `json:"key,omitzero"`
	Position int      `json:"position"`
	Gap      string   `json:"gap,omitzero"`
	// Unchecked means that the writer does not know whether there is a gap.
	Unchecked bool        `json:"-"`
	Lines     io.WriterTo `json:"-"`
	Text      []byte      `json:"-"`
}

// A record frames the streams. No stored line has a string named $eve, so none
// can pass for a record.
type record struct {
	Kind      string `json:"$eve"`
	Version   int    `json:"version,omitzero"`
	SessionID string `json:"sessionId,omitzero"`
	*Session
	Checksum string `json:"crc32c,omitzero"`
}

const (
	recordPrefix = `{"$eve":"archive`
	kindStart    = "archive"
	kindSession  = "archive.session"
	kindEnd      = "archive.end"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(sum uint32) string { return fmt.Sprintf("%08x", sum) }

// Write writes the archive.
func (a Archive) Write(w io.Writer) error {
	buffered, sum := bufio.NewWriter(w), crc32.New(castagnoli)
	out := io.MultiWriter(buffered, sum)
	records := json.NewEncoder(out)
	err := records.Encode(record{Kind: kindStart, Version: version, SessionID: a.SessionID})
	for _, session := range a.Sessions {
		lines := session.Lines
		if lines == nil {
			lines = bytes.NewReader(session.Text)
		}
		if err = cmp.Or(err, records.Encode(record{Kind: kindSession, Session: &session})); err == nil {
			_, err = lines.WriteTo(out)
		}
	}
	if err != nil {
		return err
	}
	return cmp.Or(records.Encode(record{Kind: kindEnd, Checksum: checksum(sum.Sum32())}), buffered.Flush())
}

// Read reads and verifies a whole archive. If sessionID is set, it must be that
// session's.
func Read(r io.Reader, sessionID string) (a Archive, err error) {
	in := bufio.NewReader(saved.Text(r))
	start, header, err := readStart(in)
	if err != nil {
		return a, err
	}
	if a.SessionID = start.SessionID; sessionID != "" && sessionID != a.SessionID {
		return a, fmt.Errorf("%w: it holds %q, not %q", ErrSession, a.SessionID, sessionID)
	}
	data, err := io.ReadAll(in)
	if err != nil {
		return a, err
	}
	// Lines are moved up over blank lines and carriage returns, which editors and
	// version control add, so that body is what was written.
	body, from, ended := data[:0], 0, false
	for line := range bytes.Lines(data) {
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if ended {
			return a, fmt.Errorf("%w: %w", ErrDamaged, saved.Reject(line, errors.New("text follows its end")))
		}
		var rec record
		if bytes.HasPrefix(line, []byte(recordPrefix)) && json.Unmarshal(line, &rec) == nil && len(a.Sessions) > 0 {
			a.Sessions[len(a.Sessions)-1].Text = body[from:]
		}
		if rec.Kind == kindEnd {
			if rec.Checksum != checksum(crc32.Update(crc32.Checksum(header, castagnoli), castagnoli, body)) {
				return a, altered(body)
			}
			ended = true
			continue
		}
		body = append(append(body, line...), '\n')
		if rec.Kind == kindSession && rec.Session != nil {
			a.Sessions, from = append(a.Sessions, *rec.Session), len(body)
		}
	}
	if !ended {
		return a, fmt.Errorf("%w: it is truncated", ErrDamaged)
	}
	return a, nil
}

func altered(body []byte) error {
	if !utf8.Valid(body) {
		return fmt.Errorf("%w: it is not UTF-8, and its checksum does not match", ErrDamaged)
	}
	return fmt.Errorf("%w: its checksum does not match", ErrDamaged)
}

// readStart returns the first record, and its line as it was written.
func readStart(in *bufio.Reader) (start record, line []byte, err error) {
	var written []byte
	for len(line) == 0 && err == nil {
		written, err = in.ReadSlice('\n')
		line = bytes.TrimSpace(written)
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return start, nil, err
	}
	_ = json.Unmarshal(line, &start) // a later version may give its fields other types
	switch {
	case start.Kind == kindStart && start.Version == 0:
		return start, nil, saved.Reject(line, ErrVersion)
	case start.Kind == kindStart && start.Version != version:
		return start, nil, fmt.Errorf("%w: it has version %d, and this release reads %d", ErrVersion, start.Version, version)
	case start.Kind != kindStart || start.SessionID == "":
		return start, nil, fmt.Errorf("%w: %w", ErrDamaged, identify(bytes.Clone(written), in))
	}
	return start, append(bytes.Clone(line), '\n'), nil
}
