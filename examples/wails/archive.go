package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/store"
)

// An archiveFile is the path of the last chat with one agent.
type archiveFile string

// archiveFor hashes the address, which may hold secrets and is no file name.
func archiveFor(dir, address string) archiveFile {
	sum := sha256.Sum256([]byte(address))
	return archiveFile(filepath.Join(dir, fmt.Sprintf("%x.archive", sum[:12])))
}

// restore returns the saved chat, or an error that is [fs.ErrNotExist] if there is
// none. A file that is no usable archive is moved aside, since it would block saving.
func (a archiveFile) restore(c *client.Client, opts *store.Options) (*store.Store, error) {
	file, err := os.Open(string(a))
	if err != nil {
		return nil, err
	}
	s, err := store.Restore(c, file, opts)
	file.Close()
	if errors.Is(err, store.ErrArchiveDamaged) || errors.Is(err, store.ErrArchiveVersion) {
		aside := string(a) + ".unreadable"
		if renameErr := os.Rename(string(a), aside); renameErr != nil {
			return nil, errors.Join(err, renameErr)
		}
		return nil, fmt.Errorf("%w (the file is kept as %s)", err, aside)
	}
	return s, err
}

func (a archiveFile) save(snap *store.Snapshot) error {
	if snap.Cursor().SessionID == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(a)), 0o700); err != nil {
		return err
	}
	err := snap.SaveArchive(string(a))
	if errors.Is(err, store.ErrArchiveSession) {
		// Another window saved its chat here. This one is now the last.
		if err = a.remove(); err == nil {
			err = snap.SaveArchive(string(a))
		}
	}
	return err
}

func (a archiveFile) remove() error {
	if err := os.Remove(string(a)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
