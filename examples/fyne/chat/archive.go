package chat

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/store"
)

// An archive is the file that holds the last chat with one agent.
//
// Its methods take the store and not a snapshot. Callbacks trail the store, so the
// snapshot of a finished turn could bring back a chat that was just left.
type archive struct {
	path string

	mu     sync.Mutex
	closed bool
}

func newArchive(dir, agentURL string) *archive {
	digest := sha256.Sum256([]byte(agentURL))
	return &archive{path: filepath.Join(dir, fmt.Sprintf("%x.archive", digest[:8]))}
}

// restore always returns a store. With an error it is empty, and the file is kept
// under another name, where it does not stand in the way of saving.
func (a *archive) restore(c *client.Client, opts *store.Options) (*store.Store, error) {
	restored, err := a.read(c, opts)
	switch {
	case err == nil:
		return restored, nil
	case errors.Is(err, fs.ErrNotExist):
		return store.New(c, opts), nil
	}
	err = errors.Join(err, os.Rename(a.path, a.path+".unreadable"))
	return store.New(c, opts), fmt.Errorf("could not restore the last chat: %w", err)
}

func (a *archive) read(c *client.Client, opts *store.Options) (*store.Store, error) {
	file, err := os.Open(a.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return store.Restore(c, file, opts)
}

func (a *archive) save(s *store.Store) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.write(s.Snapshot())
}

// replace drops the saved chat, even if the store has none to take its place.
func (a *archive) replace(s *store.Store) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := os.Remove(a.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return a.write(s.Snapshot())
}

// close saves for the last time, so that no late callback is writing at exit.
func (a *archive) close(s *store.Store) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	err := a.write(s.Snapshot())
	a.closed = true
	return err
}

func (a *archive) write(snap *store.Snapshot) error {
	if a.closed || snap.Cursor().SessionID == "" {
		return nil
	}
	err := os.MkdirAll(filepath.Dir(a.path), 0o700)
	if err == nil {
		err = snap.SaveArchive(a.path)
	}
	if errors.Is(err, store.ErrArchiveSession) { // an earlier chat, or another window's
		if err = os.Remove(a.path); err == nil {
			err = snap.SaveArchive(a.path)
		}
	}
	if err != nil {
		return fmt.Errorf("could not save the chat: %w", err)
	}
	return nil
}
