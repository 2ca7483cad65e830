package store_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

var wholeTree = &store.Options{SessionID: "root", FollowAgents: observe.All}

func archiveOf(snap *store.Snapshot) string {
	var out strings.Builder
	Check(snap.WriteArchive(&out))
	return out.String()
}

// archivedLines returns the streams of an archive, without the records between them.
func archivedLines(snap *store.Snapshot) []string {
	return slices.DeleteFunc(strings.Split(archiveOf(snap), "\n"), func(line string) bool { return strings.HasPrefix(line, `{"$eve":"archive`) })
}

// content leaves out how the children are being read.
func content(snap *store.Snapshot) Object {
	o := Describe(snap.Conversation())
	Visit(o["agents"], func(observation Object) {
		if observation["conversation"] != nil || observation["status"] == "not-followed" {
			for _, name := range []string{"status", "reason", "caughtUp"} {
				delete(observation, name)
			}
			if observation["position"] == 0.0 {
				clear(observation)
			}
		}
	})
	return o
}

func TestArchiveThenResumeEqualsOneRead(t *testing.T) {
	for _, rec := range Recordings() {
		synctest.Test(t, func(t *testing.T) {
			server, c := Serve(t, evetest.Options{})
			server.Play("root", rec.Recording, time.Second)
			live, lines := Observe(t, c, *wholeTree), len(rec.Root)
			for _, child := range rec.Children {
				lines += len(child)
			}
			time.Sleep(time.Second / 2)
			var cuts []*store.Snapshot
			for range lines {
				cuts = append(cuts, live.Snapshot())
				time.Sleep(time.Second)
			}
			want := live.Snapshot()
			for i, cut := range cuts {
				synctest.Wait()
				requests := server.Stats().Requests
				s := Must(store.Restore(c, strings.NewReader(archiveOf(cut)), wholeTree))
				SameJSON(t, fmt.Sprint(rec.Name, " restored at ", i)+": content", content(s.Snapshot()), content(cut))
				Equal(t, fmt.Sprint(rec.Name, " restored at ", i)+": requests", server.Stats().Requests, requests)
				resumed := Wait(t, s, store.TreeCaughtUp)
				SameJSON(t, fmt.Sprint(rec.Name, " resumed from ", i)+": conversation", resumed.Conversation(), want.Conversation())
				Equal(t, fmt.Sprint(rec.Name, " resumed from ", i)+": archive", archiveOf(resumed), archiveOf(want))
			}
		})
	}
}

func TestRestoreResumesEachSessionFromItsOwnPosition(t *testing.T) {
	var starts log[string]
	opts := evetest.Options{Fault: func(r *http.Request, _ string) evetest.Fault {
		starts.add(r.URL.Query().Get("startIndex"))
		return evetest.Fault{}
	}}
	bubble(t, "subagent", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		archive := archiveOf(Must(store.Load(t.Context(), c.With(client.Bearer("secret-token")), wholeTree)))
		starts.values = nil
		Wait(t, Must(store.Restore(c, strings.NewReader(archive), wholeTree)), store.TreeCaughtUp)
		for _, start := range starts.all() {
			Equal(t, "a start past the archive", start == "20" || start == "14", true)
		}
		Equal(t, "credentials", strings.Contains(archive, "secret") || strings.Contains(archive, "127.0.0.1"), false)
	})
}

func TestVersionOneArchiveOpens(t *testing.T) {
	saved := string(Must(os.ReadFile("testdata/version1.archive")))
	want := Load("subagent-nested")
	for name, text := range map[string]string{
		"as written":       saved,
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n"),
		"blank lines":      "\n" + strings.ReplaceAll(saved, "\n", "\n\n"),
		"no final newline": strings.TrimSpace(saved),
	} {
		got := Must(store.Restore(nil, strings.NewReader(text), nil)).Snapshot()
		tree := JSON(got.Conversation())
		Visit(tree, func(o Object) {
			if o["reason"] == "detached" {
				delete(o, "reason")
				o["status"], o["caughtUp"] = "caught-up", true
			}
		})
		SameJSON(t, name+": tree", tree, want.Expected("expected-tree.json"))
		Equal(t, name+": cursor", got.Cursor(), client.Cursor{SessionID: want.ID, StreamIndex: 20})
	}
}

func TestBadArchives(t *testing.T) {
	saved := string(Must(os.ReadFile("testdata/version1.archive")))
	restore := func(text string) error { return Err(store.Restore(nil, strings.NewReader(text), nil)) }
	for at := 0; at < len(saved)-1; at += 37 {
		Is(t, restore(saved[:at]), store.ErrArchiveDamaged)
		Is(t, restore(saved[:at]+"\x01"+saved[at+1:]), store.ErrArchiveDamaged)
	}
	for _, text := range []string{saved[:strings.LastIndex(saved, `{"$eve"`)], saved + saved, Text(Load("plain").Root), strings.Repeat("x", 1<<20)} {
		Is(t, restore(text), store.ErrArchiveDamaged)
	}
	Is(t, restore(strings.Replace(saved, `"version":1`, `"version":2`, 1)), store.ErrArchiveVersion)
	Is(t, Err(store.Restore(nil, strings.NewReader(saved), wholeTree)), store.ErrArchiveSession)
}

func TestSavingNeverLosesWhatTheFileHolds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chat")
	bubble(t, "subagent-nested", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		full := Must(store.Load(t.Context(), c, wholeTree))
		Check(full.SaveArchive(path))
		check := func(what string, snap *store.Snapshot) {
			Check(snap.SaveArchive(path))
			Equal(t, what, string(Must(os.ReadFile(path))), archiveOf(full))
		}
		check("without children", Must(store.Load(t.Context(), c, &store.Options{SessionID: "root"})))
		check("shorter", store.New(nil, &store.Options{SessionID: "root", Events: Events(Load("subagent-nested").Root[:5])}).Snapshot())

		Send(t, c.Attach(full.Cursor()), "hello")
		full = Must(store.Load(t.Context(), c, wholeTree))
		server.Session(full.View().Children()[0].SessionID).Expire()
		check("a longer root and an expired child", Must(store.Load(t.Context(), c, wholeTree)))

		server.Session("root").Expire()
		failed, err := store.Load(t.Context(), c, wholeTree)
		Is(t, err, client.ErrExpired)
		check("expired", failed)
		kept, err := Must(store.Restore(c, bytes.NewReader(Must(os.ReadFile(path))), wholeTree)).Wait(t.Context(), store.TreeCaughtUp)
		Is(t, err, client.ErrExpired)
		Equal(t, "restored and expired", archivedLines(kept), archivedLines(full))
		Check(kept.SaveArchive(path))
		gone, _ := Must(store.RestoreFile(nil, path, nil)).Snapshot().Gone()
		Equal(t, "gone, as the file has it", gone.Reason, observe.HistoryDeleted)

		Is(t, store.New(nil, &store.Options{SessionID: "another"}).Snapshot().SaveArchive(path), store.ErrArchiveSession)
		Equal(t, "files", len(Must(os.ReadDir(filepath.Dir(path)))), 1)
	})
}

// Each process knows of another child, so a save that is lost shows as a missing one.
func TestProcessesThatSaveOneFileLoseNothing(t *testing.T) {
	const savers, variable = 4, "EVESTORE_TEST_SAVER"
	server, c := Serve(t, evetest.Options{})
	server.Play("root", Tree(savers*10, 1), 0)
	if number, path, isSaver := strings.Cut(os.Getenv(variable), " "); isSaver {
		children := Must(store.Load(t.Context(), c, &store.Options{SessionID: "root"})).View().Children()
		for i, child := range children {
			if fmt.Sprint(i%savers) == number {
				only := func(other observe.Child) bool { return other.SessionID == child.SessionID }
				Check(Must(store.Load(t.Context(), c, &store.Options{SessionID: "root", FollowAgents: only})).SaveArchive(path))
			}
		}
		return
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "chat")
	for _, name := range []string{".chat.123456", ".chat.lock", ".chat.notes"} { // a killed save leaves the first two
		Check(os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	var running []*exec.Cmd
	for number := range savers {
		saver := exec.CommandContext(Context(t), os.Args[0], "-test.run=^"+t.Name()+"$")
		saver.Env = append(os.Environ(), fmt.Sprint(variable, "=", number, " ", path))
		Check(saver.Start())
		running = append(running, saver)
	}
	for _, saver := range running {
		Check(saver.Wait())
	}
	got := archivedLines(Must(store.RestoreFile(nil, path, nil)).Snapshot())
	Equal(t, "lines", len(got), len(archivedLines(Must(store.Load(t.Context(), c, wholeTree)))))
	Equal(t, "files", Must(filepath.Glob(filepath.Join(dir, "*"))), []string{filepath.Join(dir, ".chat.notes"), path})
}

func TestArchiveLeavesFinishedDeltasOut(t *testing.T) {
	bubble(t, "", evetest.Options{}, func(t *testing.T, server *evetest.Server, c *client.Client) {
		lines := Turns(1000).Lines
		server.AddSession("root").Append(lines...)
		if size, raw := len(archiveOf(Must(store.Load(t.Context(), c, wholeTree)))), len(Text(lines)); size > raw*65/100 {
			t.Errorf("%d bytes of %d", size, raw)
		}
		Equal(t, "requests", server.Stats().Requests, 1)
		Equal(t, "streams", openStreams(server), 0)
	})
}
