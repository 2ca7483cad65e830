package store

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/archive"
	"github.com/evestore/evestore/reducer"
)

// What can be wrong with an archive, for [errors.Is].
var (
	// ErrArchiveDamaged is input that is truncated, altered, or no archive at all.
	ErrArchiveDamaged = archive.ErrDamaged
	// ErrArchiveVersion is an archive that a later release wrote.
	ErrArchiveVersion = archive.ErrVersion
	// ErrArchiveSession is an archive of another session than the one named.
	ErrArchiveSession = archive.ErrSession
)

// WriteArchive writes the root and every descendant that has been read. It holds
// the streams' own lines: no credentials, and no messages still on their way.
func (s *Snapshot) WriteArchive(w io.Writer) error {
	if s.cursor.SessionID == "" {
		return ErrNoSession
	}
	return s.archive().Write(w)
}

// SaveArchive writes the archive to a file, atomically and for its owner only.
// For each session in the tree it keeps the longer of what the file and the
// snapshot hold, so a failed or expired read loses nothing. It does not replace a
// file that it cannot read as an archive of this session.
func (s *Snapshot) SaveArchive(path string) error {
	if s.cursor.SessionID == "" {
		return ErrNoSession
	}
	return s.archive().Save(path)
}

func (s *Snapshot) archive() archive.Archive {
	a := archive.Archive{SessionID: s.cursor.SessionID}
	a.Sessions = append(a.Sessions, archive.Session{Path: []string{}, Position: s.View().Position(), Lines: s.conversation})
	for path, agent := range s.Walk() {
		if o := agent.Observation; o.Position() > 0 {
			a.Sessions = append(a.Sessions, archive.Session{Path: path, Key: o.Key, Position: o.Position(), Lines: o.Conversation})
		}
	}
	return a
}

// Restore returns a store that shows an archive at once. When it is observed, each
// session is read on from its own position. opts may name the session to expect;
// its Events are not used. Without a client the store stays offline.
func Restore(c *client.Client, r io.Reader, opts *Options) (*Store, error) {
	o := *cmp.Or(opts, &Options{})
	a, err := archive.Read(r, cmp.Or(o.SessionID, o.Cursor.SessionID))
	if err != nil {
		return nil, err
	}
	o.SessionID, o.Events = a.SessionID, nil
	return build(c, &o, func(chat *chat) error {
		for _, session := range a.Sessions {
			into := chat.reducer
			if len(session.Path) > 0 {
				into = new(reducer.Reducer)
			}
			err := foldArchived(into, session)
			if err == nil {
				err = chat.tree.Restore(session.Path, session.Key, into)
			}
			if err != nil {
				return fmt.Errorf("%w: %w", ErrArchiveDamaged, err)
			}
		}
		return nil
	})
}

func foldArchived(into *reducer.Reducer, session archive.Session) error {
	deltas := 0 // in a row
	for lines, err := range (event.Reader{MaxLine: len(session.Text)}).Batches(bytes.NewReader(session.Text)) {
		if err != nil {
			return err
		}
		for _, line := range lines {
			into.Apply(line)
			if deltas++; line.Kind != event.LineProgress {
				deltas = 0
			} else if deltas%catchUpLines == 0 {
				into.Conversation() // or the deltas of a long open reply would pile up in the reducer
			}
		}
	}
	if got := into.Checkpoint().Position; got != session.Position {
		return fmt.Errorf("a session has %d lines and should have %d", got, session.Position)
	}
	return nil
}
