package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
)

// chats is all that is kept of one agent.
type chats struct {
	pool *store.Pool
	db   *storage.DB
	demo *evetest.Server // nil with a real agent
	// warning is what went wrong with an earlier release's chat.
	warning error
}

// openChats opens the chats with the agent at url or, if that is empty, with a demo agent.
func openChats(ctx context.Context, dir, url, token string) (*chats, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	digest := sha256.Sum256([]byte(url)) // a URL may hold secrets, and is no file name
	name := filepath.Join(dir, fmt.Sprintf("%x", digest[:8]))
	db, err := sqlite.Open(ctx, name+".db")
	if err != nil {
		return nil, err
	}
	c := &chats{db: db, warning: importArchive(db, name+".archive")}
	opts := &client.Options{Auth: client.Bearer(token)}
	if url == "" {
		c.demo = evetest.NewServer(&evetest.Options{Pace: 50 * time.Millisecond, InMemory: true})
		c.warning = errors.Join(c.warning, remind(ctx, c.demo, db))
		url = c.demo.URL
		opts = &client.Options{HTTPClient: c.demo.HTTPClient()}
	}
	agent, err := client.New(url, opts)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	c.pool = store.NewPool(agent, &store.PoolOptions{Store: store.Options{Storage: db}})
	return c, nil
}

func (c *chats) close() error {
	err := c.pool.Close()
	if c.demo != nil {
		c.demo.Close()
	}
	return errors.Join(err, c.db.Close())
}

// importArchive takes in the one chat that earlier releases kept. The file is renamed,
// so that a chat which is deleted does not come back.
func importArchive(db storage.Storage, path string) error {
	s, err := store.RestoreFile(nil, path, &store.Options{Storage: db})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, store.ErrArchiveDamaged), errors.Is(err, store.ErrArchiveVersion):
		aside := path + ".unreadable"
		return errors.Join(fmt.Errorf("the saved chat cannot be read, and is kept as %s: %w", aside, err), os.Rename(path, aside))
	case err != nil:
		return err // the next start tries again
	}
	if err := s.Close(); err != nil {
		return err
	}
	return os.Rename(path, path+".imported")
}

// remind gives the demo agent, which forgets everything at exit, the chats to go on with.
func remind(ctx context.Context, demo *evetest.Server, db storage.Storage) error {
	page, err := db.List(ctx, store.LocalOwner, storage.ListOptions{Limit: storage.MaxLimit})
	for _, chat := range page.Chats {
		s := store.New(nil, &store.Options{SessionID: chat.ID, Storage: db})
		snap := s.Snapshot()
		err = errors.Join(err, s.Close(), demo.Restore(chat.ID, snap.Conversation()))
		for _, agent := range snap.Walk() {
			err = errors.Join(err, demo.Restore(agent.SessionID, agent.Observation.Conversation))
		}
	}
	return err
}
