package store

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/archive"
	"github.com/evestore/evestore/observe"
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
		o := agent.Observation
		if o.Position() > 0 {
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
	o.SessionID = a.SessionID
	s := build(c, &o, standalone)
	for _, session := range a.Sessions {
		if err := restoreSession(s.chat.tree, session); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrArchiveDamaged, err)
		}
	}
	s.start(nil)
	return s, nil
}

func restoreSession(tree *observe.Tree, session archive.Session) error {
	lines := event.Reader{MaxLine: len(session.Text)}.Batches(bytes.NewReader(session.Text))
	position, err := tree.Restore(session.Path, session.Key, lines)
	if err != nil {
		return err
	}
	if position != session.Position {
		return fmt.Errorf("a session has %d lines and should have %d", position, session.Position)
	}
	return nil
}
