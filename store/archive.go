package store

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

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

// WriteArchive writes the root and every descendant that has been read, and where
// there are gaps. It holds the streams' own lines: no credentials, and no messages
// still on their way.
func (s *Snapshot) WriteArchive(w io.Writer) error {
	if s.cursor.SessionID == "" {
		return ErrNoSession
	}
	return s.archive().Write(w)
}

// SaveArchive writes the archive to a file, atomically and for its owner only.
// For each session in the tree it keeps the longer of what the file and the
// snapshot hold, so a failed or expired read loses nothing. It does not replace a
// file that it cannot read as an archive of this session. Saves to one file take
// turns, also between processes.
func (s *Snapshot) SaveArchive(path string) error {
	if s.cursor.SessionID == "" {
		return ErrNoSession
	}
	return s.archive().Save(path)
}

func (s *Snapshot) archive() archive.Archive {
	a := archive.Archive{SessionID: s.cursor.SessionID}
	a.Sessions = append(a.Sessions, archive.Session{
		Path:      []string{},
		Position:  s.View().Position(),
		Gap:       string(s.gone.Reason),
		Unchecked: s.gone.Reason == "" && !s.caughtUp,
		Lines:     s.conversation,
	})
	for path, agent := range s.Walk() {
		o := agent.Observation
		gap := string(observe.GapOf(o))
		if o.Position() == 0 && gap == "" {
			continue
		}
		a.Sessions = append(a.Sessions, archive.Session{
			Path:      path,
			Key:       o.Key,
			Position:  o.Position(),
			Gap:       gap,
			Unchecked: gap == "" && !o.CaughtUp,
			Lines:     o.Conversation,
		})
	}
	return a
}

// Restore returns a store that shows an archive at once. When it is observed, each
// session is read on from its own position. opts may name the session to expect;
// its Events are not used. Without a client the store stays offline. The archive may
// have been saved again with CRLF, or as UTF-16 with a byte order mark.
//
// With opts.Storage it imports the archive, also if that chat has been deleted.
func Restore(c *client.Client, r io.Reader, opts *Options) (*Store, error) {
	o := *cmp.Or(opts, &Options{})
	a, err := archive.Read(r, cmp.Or(o.SessionID, o.Cursor.SessionID))
	if err != nil {
		return nil, err
	}
	o.SessionID = a.SessionID
	s := build(c, &o, standalone)
	for _, session := range a.Sessions {
		if o.Logger != nil && !utf8.Valid(session.Text) {
			o.Logger.Warn("store: an archive was mended", "session", a.SessionID, "path", session.Path, "error", event.ErrNotUTF8)
		}
		err := s.chat.tree.Restore(observe.Kept{
			Path:     session.Path,
			Key:      session.Key,
			Stream:   bytes.NewReader(session.Text),
			Position: session.Position,
			Gap:      session.Gap,
		})
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrArchiveDamaged, err)
		}
	}
	if s.chat.keeper != nil {
		s.chat.keeper.imports = true
	}
	s.start(nil)
	s.awaitStored()
	return s, nil
}

// RestoreFile is [Restore] from a file. That is closed again when it returns, since
// Windows lets no save replace a file that is open.
func RestoreFile(c *client.Client, path string, opts *Options) (*Store, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s, err := Restore(c, file, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}
