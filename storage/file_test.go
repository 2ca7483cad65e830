package storage_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
)

// The fixtures have a nested recording, a chat in mid-reply with a child that expired
// and two messages that did not arrive, a draft, and a chat that was deleted.
var nested = Load("subagent-nested")

func checkFixture(t *testing.T, db *storage.DB) {
	t.Helper()
	open := func(id string) *store.Snapshot {
		s := store.New(nil, &store.Options{Storage: db, Owner: alice.ID, SessionID: id})
		Check(errors.Join(s.Flush(Context(t)), s.Close()))
		return s.Snapshot()
	}
	chats := Must(db.List(Context(t), alice.ID, storage.ListOptions{})).Chats
	Equal(t, "chats", len(chats), 3)
	Equal(t, "titles", []string{chats[0].Title, chats[1].Title, chats[2].Title}, []string{"nest", "Plans", "delegate weather"})
	want := Must(store.RestoreFile(nil, "../store/testdata/version1.archive", nil)).Snapshot()
	Equal(t, "the recording", archiveOf(open(nested.ID)), archiveOf(want))
	Equal(t, "the draft", open(chats[1].ID).Messages().Len(), 0)
	broken := open(chats[2].ID)
	Equal(t, "the gap", statuses(broken), []string{"unavailable expired"})
	Equal(t, "messages", Texts(broken.Conversation())[2:], []string{
		"user: refused (failed)", "user: stall", "assistant: Wait for it (streaming)", "user: on its way (unconfirmed)",
	})
	Is(t, Err(db.Stat(Context(t), storage.Key{Owner: alice.ID, ID: "deleted"})), storage.ErrDeleted)
}

// useFixture chats on, and returns what storage says to that.
func useFixture(t *testing.T, db *storage.DB) error {
	t.Helper()
	server, c := Serve(t, evetest.Options{})
	server.Play(nested.ID, nested.Recording, 0)
	s := store.New(c, &store.Options{Storage: db, Owner: alice.ID, SessionID: nested.ID})
	Equal(t, "the reply", Send(t, s, "say still here").Reply, "still here")
	return s.Close()
}

var harms = map[string]error{
	`UPDATE evestore_schema SET version = 2`:                                   storage.ErrVersion,
	`UPDATE evestore_schema SET version = 2; DROP TABLE evestore_senders`:      storage.ErrVersion,
	`DELETE FROM evestore_schema`:                                              storage.ErrDamaged,
	`DROP TABLE evestore_schema`:                                               storage.ErrDamaged,
	`DROP TABLE evestore_chunks`:                                               storage.ErrDamaged,
	`DELETE FROM evestore_streams`:                                             storage.ErrDamaged,
	`DELETE FROM evestore_chunks WHERE position > 0`:                           storage.ErrDamaged,
	`UPDATE evestore_chunks SET text = 'x' WHERE position > 0`:                 storage.ErrDamaged,
	`UPDATE evestore_chunks SET position = position + 1000 WHERE position > 0`: storage.ErrDamaged,
}

func fixtureFile(t *testing.T, change func([]byte) []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "chats.db")
	Check(os.WriteFile(path, change(Must(os.ReadFile("testdata/version1.db"))), 0o600))
	return path
}

func TestVersionOneFileOpens(t *testing.T) {
	db := openFile(t, fixtureFile(t, bytes.Clone))
	checkFixture(t, db)
	Check(useFixture(t, db))
}

func TestNewerOrDamagedFileIsLeftAsItIs(t *testing.T) {
	const page = 4096
	files := map[string]error{}
	for change, want := range harms {
		path := fixtureFile(t, bytes.Clone)
		db := Must(sql.Open("sqlite", path))
		Must(db.ExecContext(Context(t), change))
		Check(db.Close())
		files[path] = want
	}
	for _, change := range []func([]byte) []byte{
		func([]byte) []byte { return []byte("\n") },
		func([]byte) []byte { return Must(os.ReadFile("../store/testdata/version1.archive")) },
		func(file []byte) []byte { return file[:len(file)/2] },
		func(file []byte) []byte { return bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")) },
		func(file []byte) []byte { return bytes.ReplaceAll(file, []byte("turn_0"), []byte("turn_9")) },
		func(file []byte) []byte {
			clear(file[5*page : 7*page])
			return file
		},
	} {
		files[fixtureFile(t, change)] = storage.ErrDamaged
	}
	for path, want := range files {
		before := Must(os.ReadFile(path))
		db, err := sqlite.Open(Context(t), path)
		if err == nil {
			err = useFixture(t, db)
			Check(db.Close())
		}
		Is(t, err, want)
		Equal(t, "unchanged after "+err.Error(), bytes.Equal(Must(os.ReadFile(path)), before), true)
		Equal(t, "files", len(Must(os.ReadDir(filepath.Dir(path)))), 1)
	}
}

func TestFileIsItsOwnersAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a #1 100% é.db")
	var opening sync.WaitGroup
	for range 4 {
		opening.Go(func() {
			db := openFile(t, path)
			Must(db.Write(Context(t), storage.Key{Owner: alice.ID, ID: "chat"}, &storage.Batch{Streams: []storage.Stream{{}}}))
		})
	}
	opening.Wait()
	for _, entry := range Must(os.ReadDir(dir)) {
		Equal(t, "the name "+entry.Name(), strings.HasPrefix(entry.Name(), filepath.Base(path)), true)
		Equal(t, "others may read "+entry.Name(), Must(entry.Info()).Mode().Perm()&0o077 != 0, runtime.GOOS == "windows")
	}
	Is(t, Err(sqlite.Open(Context(t), filepath.Join(dir, "missing", "chats.db"))), os.ErrNotExist)
}

func TestDeletedChatLeavesNoTextInTheFile(t *testing.T) {
	path := fixtureFile(t, bytes.Clone)
	db := Must(sqlite.Open(Context(t), path))
	Check(db.Delete(Context(t), storage.Key{Owner: alice.ID, ID: nested.ID}))
	Check(db.Close())
	Equal(t, "a child's text", bytes.Contains(Must(os.ReadFile(path)), []byte("intern")), false)
}
