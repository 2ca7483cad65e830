//go:build eve

package conformance

import (
	"bufio"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/internal/realpg"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

// instanceVariable has the URLs of the agent and the database, for the instance that is killed.
const instanceVariable = "EVESTORE_TEST_INSTANCE"

func credentialsOf(owner string) client.Auth { return client.Headers(as(owner)) }

func newInstance(t *testing.T, agentURL, databaseURL string) *store.Pool {
	t.Helper()
	db := Must(storage.Postgres(Context(t), Must(sql.Open("pgx", databaseURL))))
	pool := store.NewPool(Must(client.New(agentURL, nil)), &store.PoolOptions{Store: store.Options{Storage: db}, Credentials: credentialsOf})
	t.Cleanup(func() { Check(errors.Join(pool.Close(), db.Close())) })
	return pool
}

func TestInstanceKilledInMidTurn(t *testing.T) {
	alice := store.Caller{ID: "alice", Auth: credentialsOf("alice")}
	if agentURL, databaseURL, isVictim := strings.Cut(os.Getenv(instanceVariable), " "); isVictim {
		fmt.Println(Must(newInstance(t, agentURL, databaseURL).Start(Context(t), alice, client.Text("nest (slow 100)"))))
		<-Context(t).Done()
		return
	}
	own := Must(realeve.Start(realeve.Production))
	defer own.Close()
	postgres := Must(realpg.Start())
	t.Cleanup(func() { Check(postgres.Close()) })
	url := Must(postgres.NewURL())
	survivor := newInstance(t, own.URL, url)
	db := Must(storage.Postgres(Context(t), Must(sql.Open("pgx", url))))
	defer db.Close()

	victim := exec.CommandContext(Context(t), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), instanceVariable+"="+own.URL+" "+url)
	out := bufio.NewReader(Must(victim.StdoutPipe()))
	Check(victim.Start())
	id := strings.TrimSpace(Must(out.ReadString('\n')))
	stored := func() *store.Snapshot {
		s := store.New(nil, &store.Options{Storage: db, Owner: alice.ID, SessionID: id})
		Check(s.Close())
		return s.Snapshot()
	}
	for ticks, ctx := time.Tick(100*time.Millisecond), Context(t); !strings.Contains(deepestText(stored()), "quick brown"); <-ticks {
		Check(ctx.Err())
	}
	Check(victim.Process.Kill())
	_ = victim.Wait() // it reports the signal
	Equal(t, "it was killed in mid-turn", stored().Status(), store.Busy)

	for page, err := range survivor.WatchChats(Context(t), alice, storage.ListOptions{}) {
		if !Must(page, err).Chats[0].Working {
			break
		}
	}
	want := Must(store.Load(Context(t), Must(client.New(own.URL, nil)), &store.Options{SessionID: id, FollowAgents: observe.All}))
	SameJSON(t, "finished with no viewer", messagesOf(stored()), messagesOf(want))
	Equal(t, "sessions", len(messagesOf(want)), 4)

	restarted := newInstance(t, own.URL, url)
	s, release, err := restarted.Acquire(Context(t), alice, id)
	Check(err)
	Must(s.End(Context(t), ""))
	release()
	for reader := Must(client.New(own.URL, nil)).Attach(client.Cursor{SessionID: id}); err == nil; {
		_, err = reader.Len(Context(t))
	}
	Is(t, err, client.ErrExpired)

	for _, pool := range []*store.Pool{survivor, restarted, newInstance(t, own.URL, url)} {
		s, release, err := pool.Acquire(Context(t), alice, id)
		Check(err)
		snap := Wait(t, s, store.TreeCaughtUp)
		release()
		gone, _ := snap.Gone()
		Equal(t, "gone", gone, observe.Gone{Reason: observe.HistoryDeleted, SawEnd: true})
		SameJSON(t, "messages", messagesOf(snap), messagesOf(want))
		for _, agent := range snap.Walk() {
			Equal(t, agent.Name+": status", agent.Observation.Status, reducer.CaughtUp)
			Equal(t, agent.Name+": session", agent.Observation.Conversation.View().Session().Status, view.StatusEnded)
		}
	}
}

func messagesOf(snap *store.Snapshot) [][]string {
	all := [][]string{Texts(snap.Conversation())}
	for _, agent := range snap.Walk() {
		all = append(all, Texts(agent.Observation.Conversation))
	}
	return all
}

func deepestText(snap *store.Snapshot) string {
	all := messagesOf(snap)
	return strings.Join(all[len(all)-1], "\n")
}

// BenchmarkReopen opens a chat of about 6,000 lines from the real server, and from SQLite.
func BenchmarkReopen(b *testing.B) {
	c := Must(client.New(agent.URL, nil))
	db := Must(sqlite.Open(Context(b), filepath.Join(b.TempDir(), "chats.db")))
	defer db.Close()
	s := store.New(c, &store.Options{Storage: db})
	for s.Snapshot().View().Position() < 6000 {
		Send(b, s, "weather")
		Send(b, s, "flood 300")
	}
	Check(s.Close())
	id := s.Snapshot().ChatID()
	b.Log(s.Snapshot().View().Position(), "lines")
	b.Run("server", func(b *testing.B) {
		for b.Loop() {
			Must(store.Load(b.Context(), c, &store.Options{SessionID: id}))
		}
	})
	b.Run("storage", func(b *testing.B) {
		for b.Loop() {
			Check(store.New(nil, &store.Options{SessionID: id, Storage: db}).Close())
		}
	})
}
