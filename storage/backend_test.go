package storage_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/storage/storagetest"
	"github.com/evestore/evestore/store"
)

// The tests run on SQLite or, with -tags postgres, on PostgreSQL.
var openDB = func(tb testing.TB) *storage.DB {
	tb.Helper()
	return openFile(tb, filepath.Join(tb.TempDir(), "chats.db"))
}

func openFile(tb testing.TB, path string) *storage.DB {
	tb.Helper()
	db := Must(sqlite.Open(Context(tb), path))
	tb.Cleanup(func() { Check(db.Close()) })
	return db
}

func TestConformance(t *testing.T) {
	storagetest.Run(t, func(t *testing.T) storage.Storage { return openDB(t) })
}

var errDown = errors.New("the database is down")

// A flaky is one instance's way to the database.
type flaky struct {
	storage.Storage
	down, hangs, losesReplies atomic.Bool
	writes, reads             atomic.Int64
}

func (f *flaky) reach(ctx context.Context) error {
	if f.hangs.Load() {
		<-ctx.Done()
		return ctx.Err()
	}
	if f.down.Load() {
		return errDown
	}
	return nil
}

func (f *flaky) Write(ctx context.Context, key storage.Key, batch *storage.Batch) (int64, error) {
	if err := f.reach(ctx); err != nil {
		return 0, err
	}
	f.writes.Add(1)
	revision, err := f.Storage.Write(ctx, key, batch)
	if f.losesReplies.Load() {
		return 0, errDown
	}
	return revision, err
}

func (f *flaky) Read(ctx context.Context, key storage.Key, have func([]string) int) (*storage.Content, error) {
	if err := f.reach(ctx); err != nil {
		return nil, err
	}
	f.reads.Add(1)
	return f.Storage.Read(ctx, key, have)
}

func (f *flaky) Stat(ctx context.Context, key storage.Key) (storage.Chat, error) {
	if err := f.reach(ctx); err != nil {
		return storage.Chat{}, err
	}
	return f.Storage.Stat(ctx, key)
}

func (f *flaky) List(ctx context.Context, owner string, opts storage.ListOptions) (storage.Page, error) {
	if err := f.reach(ctx); err != nil {
		return storage.Page{}, err
	}
	return f.Storage.List(ctx, owner, opts)
}

func (f *flaky) Claim(ctx context.Context, lease storage.Lease) ([]storage.Key, error) {
	if err := f.reach(ctx); err != nil {
		return nil, err
	}
	return f.Storage.Claim(ctx, lease)
}

// A world is a server and a database under synctest.
type world struct {
	*testing.T
	server *evetest.Server
	client *client.Client
	db     *storage.DB
}

var alice = store.Caller{ID: "alice"}

func inWorld(t *testing.T, opts evetest.Options, test func(world)) {
	t.Helper()
	if opts.Pace == 0 {
		opts.Pace = 100 * time.Millisecond
	}
	synctest.Test(t, func(t *testing.T) {
		w := world{T: t, db: openDB(t)}
		w.server, w.client = Serve(t, opts)
		test(w)
	})
}

// open returns a store of alice's that ends with the test.
func (w world) open(c *client.Client, db storage.Storage, id string) *store.Store {
	s := store.New(c, &store.Options{Storage: db, Owner: alice.ID, SessionID: id})
	w.Cleanup(func() { _ = s.Close() })
	return s
}

// stored returns a chat as a program without a network finds it.
func (w world) stored(id string) *store.Snapshot {
	s := w.open(nil, w.db, id)
	Check(s.Close())
	saved, _ := s.Snapshot().Saved()
	Check(saved.Err)
	return s.Snapshot()
}

// An instance is a pool that can be killed.
type instance struct {
	*store.Pool
	db *flaky
}

func (w world) instance(c *client.Client, opts store.PoolOptions) instance {
	db := &flaky{Storage: w.db}
	opts.Store.Storage = db
	pool := store.NewPool(c, &opts)
	w.Cleanup(func() { _ = pool.Close() })
	return instance{Pool: pool, db: db}
}

// kill stops it without a last word to the database.
func (i instance) kill() {
	i.db.down.Store(true)
	_ = i.Close()
}

func (w world) acquire(i instance, id string) *store.Snapshot {
	s, release, err := i.Acquire(w.Context(), alice, id)
	Check(err)
	defer release()
	return s.Snapshot()
}

func (w world) chats() []storage.Chat {
	return Must(w.db.List(w.Context(), alice.ID, storage.ListOptions{})).Chats
}

func archiveOf(snap *store.Snapshot) string {
	var out strings.Builder
	Check(snap.WriteArchive(&out))
	return out.String()
}

// onServer returns the archive of all that the server has of a chat.
func (w world) onServer(id string) string {
	return archiveOf(Must(store.Load(w.Context(), w.client, &store.Options{SessionID: id, FollowAgents: observe.All})))
}
