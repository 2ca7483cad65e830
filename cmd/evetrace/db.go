package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
)

// openDB makes the file only if there may be something to keep in it.
func (cfg *config) openDB(ctx context.Context) (*storage.DB, error) {
	_, archiveErr := os.Stat(cfg.archive)
	if cfg.url == "" && cfg.file == "" && archiveErr != nil {
		if _, err := os.Stat(cfg.db); err != nil {
			return nil, err
		}
	}
	return sqlite.Open(ctx, cfg.db)
}

// offline shows an archive, which it imports into any database, or else a chat in the
// database, which it exports to any archive.
func (cfg *config) offline(ctx context.Context) (*store.Snapshot, error) {
	s, err := cfg.openOffline(ctx)
	if err != nil {
		return nil, err
	}
	if cfg.db == "" {
		return s.Snapshot(), s.Close()
	}
	err = cmp.Or(s.Flush(ctx), s.Close())
	if err == nil && cfg.archive != "" && cfg.session != "" {
		err = s.Snapshot().SaveArchive(cfg.archive)
	}
	return s.Snapshot(), err
}

func (cfg *config) openOffline(ctx context.Context) (*store.Store, error) {
	if cfg.archive != "" {
		s, err := store.RestoreFile(nil, cfg.archive, cfg.options())
		if cfg.db == "" || cfg.session == "" || !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
	}
	_, err := cfg.storage.Stat(ctx, storage.Key{Owner: cfg.owner, ID: cfg.session})
	if err != nil {
		return nil, fmt.Errorf("%s: %q: %w", cfg.db, cfg.session, err)
	}
	return store.New(nil, cfg.options()), nil
}

// keep imports a stream that has been read from a file.
func (cfg *config) keep(c *reducer.Conversation) error {
	_, err := snapshotOf(c, cfg.options())
	return err
}

func snapshotOf(c *reducer.Conversation, opts *store.Options) (*store.Snapshot, error) {
	opts.Events = slices.Collect(c.Events(0))
	s := store.New(nil, opts)
	return s.Snapshot(), s.Close()
}

func (cfg *config) list(ctx context.Context) error {
	all := storage.Page{Chats: []storage.Chat{}}
	opts := storage.ListOptions{Limit: storage.MaxLimit}
	for {
		page, err := cfg.storage.List(ctx, cfg.owner, opts)
		if err != nil {
			return err
		}
		all.Chats = append(all.Chats, page.Chats...)
		if page.Next == "" {
			break
		}
		opts.After = page.Next
	}
	if cfg.json {
		return json.NewEncoder(cfg.stdout).Encode(all)
	}
	if len(all.Chats) == 0 {
		_, err := fmt.Fprintf(cfg.stdout, "The owner %q has no chats here. Name another with -owner.\n", cfg.owner)
		return err
	}
	table := tabwriter.NewWriter(cfg.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SESSION\tACTIVE\tSTATE\tTITLE")
	for _, chat := range all.Chats {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", oneLine(chat.ID), chat.ActiveAt.Local().Format(time.DateTime), stateOf(chat), oneLine(chat.Title))
	}
	return table.Flush()
}

func stateOf(chat storage.Chat) string {
	switch {
	case chat.Ended:
		return "ended"
	case chat.NeedsAnswer:
		return "needs an answer"
	case chat.Working:
		return "working"
	}
	return "idle"
}
