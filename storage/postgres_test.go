//go:build postgres

package storage_test

import (
	"database/sql"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realpg"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
)

var postgres *realpg.Server

func TestMain(m *testing.M) {
	if os.Getenv(victimVariable)+os.Getenv(paceVariable) == "" {
		postgres = Must(realpg.Start())
		defer func() { Check(postgres.Close()) }()
		openDB = func(tb testing.TB) *storage.DB {
			tb.Helper()
			return Must(storage.Postgres(Context(tb), connect(tb, Must(postgres.NewURL()))))
		}
	}
	m.Run()
}

func connect(tb testing.TB, url string) *sql.DB {
	tb.Helper()
	db := Must(sql.Open("pgx", url))
	tb.Cleanup(func() { Check(db.Close()) })
	return db
}

func TestPostgresRestartLosesNothing(t *testing.T) {
	db := openDB(t)
	_, c := Serve(t, evetest.Options{Pace: time.Millisecond})
	s := store.New(c, &store.Options{Storage: db})
	Send(t, s, "nest weather")
	Check(postgres.Crash())
	Send(t, s, "fanout 3 slow 20")
	Wait(t, s, failsToSave)
	Must(s.End(Context(t), ""))
	Check(postgres.Resume())
	want := Wait(t, s, isSaved)
	Check(s.Close())
	got := store.New(nil, &store.Options{Storage: db, SessionID: want.ChatID()})
	Check(got.Close())
	Equal(t, "the chat", archiveOf(got.Snapshot()), archiveOf(want))
}

func TestPostgresInstancesStartTogether(t *testing.T) {
	url := Must(postgres.NewURL())
	var starting sync.WaitGroup
	for range 8 {
		db := connect(t, url)
		starting.Go(func() { Is(t, Err(storage.Postgres(Context(t), db)), nil) })
	}
	starting.Wait()
}

func TestPostgresVersionOneOpens(t *testing.T) {
	db := connect(t, Must(postgres.NewURL()))
	Must(db.ExecContext(Context(t), string(Must(os.ReadFile("testdata/version1.sql")))))
	checkFixture(t, Must(storage.Postgres(Context(t), db)))
}

func TestPostgresThatIsNewerOrDamaged(t *testing.T) {
	for change, want := range harms {
		db := connect(t, Must(postgres.NewURL()))
		Must(db.ExecContext(Context(t), string(Must(os.ReadFile("testdata/version1.sql")))+change))
		revisions := func() (sum int) {
			Check(db.QueryRowContext(Context(t), `SELECT SUM(revision) FROM evestore_chats`).Scan(&sum))
			return sum
		}
		before := revisions()
		opened, err := storage.Postgres(Context(t), db)
		if err == nil {
			err = useFixture(t, opened)
		}
		Is(t, err, want)
		Equal(t, change+": writes", revisions(), before)
	}
}

func TestPostgresServesManyChatsOnFewConnections(t *testing.T) {
	db := openDB(t)
	_, c := Serve(t, evetest.Options{})
	pool := store.NewPool(c, &store.PoolOptions{Store: store.Options{Storage: db}})
	var starting sync.WaitGroup
	for i := range 300 { // the server admits 100 connections
		starting.Go(func() { Must(pool.Start(Context(t), alice, client.Text(fmt.Sprint("say ", i)))) })
	}
	starting.Wait()
	Check(pool.Close())
	chats := Must(db.List(Context(t), alice.ID, storage.ListOptions{Limit: 1000})).Chats
	Equal(t, "chats", len(chats), 300)
	Equal(t, "a title", strings.HasPrefix(chats[0].Title, "say "), true)
}
