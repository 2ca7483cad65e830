package storage_test

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
)

// victimVariable has the server's URL and the file, for the process that is killed.
const victimVariable = "EVESTORE_TEST_VICTIM"

// paceVariable has the pause between words, for the process that is a benchmark's server.
const paceVariable = "EVESTORE_TEST_PACE"

// A report is what a snapshot showed when it said that all of it was saved.
type report struct {
	ChatID    string
	Sent      []string
	Positions map[string]int
}

func reportOf(snap *store.Snapshot) report {
	r := report{ChatID: snap.ChatID(), Positions: map[string]int{snap.Cursor().SessionID: snap.View().Position()}}
	for _, agent := range snap.Walk() {
		r.Positions[agent.SessionID] = agent.Observation.Position()
	}
	for _, m := range snap.Messages().All() {
		if m.Role() == reducer.User {
			r.Sent = append(r.Sent, m.Text())
		}
	}
	return r
}

// beVictim chats and saves as fast as it can, until it is killed.
func beVictim(t *testing.T, url, path string) {
	s := store.New(Must(client.New(url, nil)), &store.Options{Storage: openFile(t, path)})
	go func() {
		for i := 0; ; i++ {
			Send(t, s, fmt.Sprint([]string{"slow ", "delegate slow ", "weather "}[i%3], i+3))
		}
	}()
	out := json.NewEncoder(os.Stdout)
	for snap := range s.Watch(Context(t)) {
		Check(s.Flush(Context(t)))
		if snap.ChatID() != "" {
			Check(out.Encode(reportOf(snap)))
		}
	}
}

// killVictim returns its last report.
func killVictim(t *testing.T, setting string, dice *rand.Rand) (last report) {
	victim := exec.CommandContext(Context(t), os.Args[0], "-test.run=^TestKilledProcess")
	victim.Env = append(os.Environ(), victimVariable+"="+setting)
	victim.Stderr = os.Stderr
	reports := bufio.NewScanner(Must(victim.StdoutPipe()))
	Check(victim.Start())
	kill := func() { _ = victim.Process.Kill() }
	after := dice.IntN(30)
	if after == 0 { // while it opens the file
		time.AfterFunc(time.Duration(dice.IntN(20_000))*time.Microsecond, kill)
	}
	for count := 1; reports.Scan(); count++ {
		var next report
		if json.Unmarshal(reports.Bytes(), &next) == nil {
			last = next
		}
		if count == after {
			time.AfterFunc(time.Duration(dice.IntN(3000))*time.Microsecond, kill)
		}
	}
	if err := victim.Wait(); victim.ProcessState.ExitCode() == 0 || victim.ProcessState.ExitCode() == 2 {
		t.Fatalf("the process was not killed: %v", err)
	}
	return last
}

func TestKilledProcessLosesNothingThatWasSaved(t *testing.T) {
	if url, path, isVictim := strings.Cut(os.Getenv(victimVariable), " "); isVictim {
		beVictim(t, url, path)
		return
	}
	server := evetest.NewServer(&evetest.Options{Pace: 300 * time.Microsecond})
	defer server.Close()
	dir := t.TempDir()
	runs := 200
	if testing.Short() {
		runs /= 10
	}
	for seed := range uint64(runs) {
		path := filepath.Join(dir, fmt.Sprint(seed/20, ".db"))
		want := killVictim(t, server.URL+" "+path, rand.New(rand.NewPCG(seed, 0)))
		db := Must(sqlite.Open(Context(t), path)) // which checks every page
		s := store.New(nil, &store.Options{Storage: db, SessionID: want.ChatID})
		Check(s.Flush(Context(t)))
		Check(s.Close())
		Check(db.Close())

		got := reportOf(s.Snapshot())
		for id, position := range want.Positions {
			if got.Positions[id] < position {
				t.Errorf("seed %d: %s has %d lines, and had %d", seed, id, got.Positions[id], position)
			}
		}
		if !strings.HasPrefix(strings.Join(got.Sent, "\n"), strings.Join(want.Sent, "\n")) {
			t.Errorf("seed %d: it has the messages %q, and had %q", seed, got.Sent, want.Sent)
		}
		for _, agent := range s.Snapshot().Walk() {
			lines := server.Session(agent.SessionID).Lines()[:agent.Observation.Position()]
			SameJSON(t, fmt.Sprint("seed ", seed, ": a child"), agent.Observation.Conversation.Messages(), Fold(lines).Messages())
		}
	}
}

func TestFullDiskLosesNothing(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		file := Must(sql.Open("sqlite", filepath.Join(w.TempDir(), "small.db")))
		file.SetMaxOpenConns(1) // the limit below is a connection's
		w.db = Must(storage.SQLite(w.Context(), file))
		w.Cleanup(func() { Check(file.Close()) })
		s := w.open(w.client, w.db, "")
		id := Send(w, s, "say one").SessionID

		Must(file.ExecContext(w.Context(), `PRAGMA max_page_count = 1`))
		Send(w, s, "fanout 8 nest weather")
		saved, _ := Wait(w, s, failsToSave).Saved()
		Equal(w.T, saved.Err.Error(), strings.Contains(saved.Err.Error(), "disk is full"), true)

		Must(file.ExecContext(w.Context(), `PRAGMA max_page_count = 100000`))
		time.Sleep(time.Minute)
		Equal(w.T, "the chat", archiveOf(w.stored(id)), w.onServer(id))
	})
}
