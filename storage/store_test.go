package storage_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/patch"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func isSaved(snap *store.Snapshot) bool {
	saved, _ := snap.Saved()
	return saved.All
}

func failsToSave(snap *store.Snapshot) bool {
	saved, _ := snap.Saved()
	return saved.Err != nil
}

// stopAndReopen reads a recording that grows by a line each second, with a new store
// for each second. It returns the last snapshot of each.
func (w world) stopAndReopen(lines int) (cuts []*store.Snapshot) {
	for i := range lines {
		s := w.open(w.client, w.db, "root")
		Wait(w.T, s, store.TreeCaughtUp)
		synctest.Wait()
		Check(s.Close())
		cuts = append(cuts, s.Snapshot())
		Equal(w.T, fmt.Sprint("reopened at ", i), archiveOf(w.stored("root")), archiveOf(s.Snapshot()))
		time.Sleep(time.Second)
	}
	return cuts
}

func TestStopReopenAndResumeEqualsOneRead(t *testing.T) {
	for i, rec := range Recordings() {
		if testing.Short() && i%10 != 0 {
			continue
		}
		t.Run(rec.Name, func(t *testing.T) {
			inWorld(t, evetest.Options{}, func(w world) {
				w.server.Play("root", rec.Recording, time.Second)
				lines := len(rec.Root)
				for _, child := range rec.Children {
					lines += len(child)
				}
				live := Observe(w, w.client, store.Options{SessionID: "root", FollowAgents: observe.All})
				time.Sleep(time.Second / 2)
				cuts := w.stopAndReopen(lines + 1)
				want := live.Snapshot()
				Equal(w.T, "stopped at every line", archiveOf(w.stored("root")), archiveOf(want))

				for i, cut := range cuts {
					opts := &store.Options{Storage: w.db, Owner: fmt.Sprint("cut ", i), SessionID: "root"}
					Check(Must(store.Restore(nil, strings.NewReader(archiveOf(cut)), opts)).Close())
					s := store.New(w.client, opts)
					release := s.Observe()
					SameJSON(w, fmt.Sprint("resumed from ", i), Wait(w, s, store.TreeCaughtUp).Conversation(), want.Conversation())
					release()
					Check(s.Close())
					s = store.New(nil, opts)
					Check(s.Close())
					Equal(w.T, fmt.Sprint("kept from ", i), archiveOf(s.Snapshot()), archiveOf(want))
				}
			})
		})
	}
}

func TestRandomStreamsAreKeptWhole(t *testing.T) {
	for seed := range uint64(10) {
		inWorld(t, evetest.Options{}, func(w world) {
			lines := Random(seed, 200)
			if seed%2 == 1 {
				lines = Broken(seed, 200)
			}
			session := w.server.AddSession("root")
			none := func(observe.Child) bool { return false }
			read := 0
			for some := range slices.Chunk(lines, int(seed)+3) {
				session.Append(some...)
				read += len(some)
				snap := Must(store.Load(w.Context(), w.client, &store.Options{Storage: w.db, Owner: alice.ID, SessionID: "root", FollowAgents: none}))
				SameJSON(w, fmt.Sprint("seed ", seed, " at ", read), w.stored("root").Messages(), Fold(lines[:snap.View().Position()]).Messages())
			}
		})
	}
}

func TestWorkingChatIsKeptThoughNobodyLooks(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		s := w.open(w.client, w.db, "")
		id := Must(s.Send(w.Context(), client.Text("nest slow 40"))).SessionID
		time.Sleep(3 * time.Second)
		Equal(w.T, "working", w.chats()[0].Working, true)
		Equal(w.T, "the open reply is stored", strings.Contains(archiveOf(w.stored(id)), "content.delta"), true)

		s.NewSession()
		time.Sleep(time.Minute)
		Equal(w.T, "streams", w.server.Stats().OpenStreams, 0)
		Equal(w.T, "working", w.chats()[0].Working, false)
		Equal(w.T, "the chat", archiveOf(w.stored(id)), w.onServer(id))
		for _, stream := range Must(w.db.Read(w.Context(), storage.Key{Owner: alice.ID, ID: id}, nil)).Streams {
			for _, chunk := range stream.Chunks {
				Equal(w.T, "a delta is left", strings.Contains(string(chunk.Text), "content.delta"), false)
			}
		}
	})
}

func TestChatThatWaitsForAPersonIsQuiet(t *testing.T) {
	for _, rec := range Recordings() {
		inWorld(t, evetest.Options{}, func(w world) {
			w.server.Play("root", rec.Recording, 0)
			s := w.open(w.client, w.db, "root")
			Wait(w, s, store.TreeCaughtUp)
			time.Sleep(time.Minute)
			asks := s.Snapshot().View().OpenInteractions(view.InteractionFilter{})
			Equal(w.T, rec.Name+": needs an answer", w.chats()[0].NeedsAnswer, len(asks) > 0)
			Equal(w.T, rec.Name+": it is read", w.server.Stats().OpenStreams > 0, w.chats()[0].Working)
		})
	}
	inWorld(t, evetest.Options{}, func(w world) {
		Send(w, w.open(w.client, w.db, ""), "nest approval")
		time.Sleep(time.Minute)
		chat := w.chats()[0]
		Equal(w.T, "summary", chat.Summary, storage.Summary{Title: "nest approval", ActiveAt: chat.ActiveAt, NeedsAnswer: true})
		Equal(w.T, "streams", w.server.Stats().OpenStreams, 0)
	})
}

func TestOpeningAChatWritesNothing(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		first := w.open(w.client, w.db, "")
		id := Send(w, first, "nest weather").SessionID
		time.Sleep(time.Hour)
		db := &flaky{Storage: w.db}
		s := w.open(w.client, db, id)
		defer s.Observe()()
		time.Sleep(time.Minute)
		Equal(w.T, "saved", isSaved(s.Snapshot()), true)
		Equal(w.T, "reads and writes", [2]int64{db.reads.Load(), db.writes.Load()}, [2]int64{1, 0})

		unknown := w.open(w.client, db, "mistyped")
		Is(w, unknown.Resume(w.Context()), client.ErrNotActive)
		Check(unknown.Close())
		Equal(w.T, "chats", len(w.chats()), 1)
	})
}

func TestDeltasAreWrittenInBatches(t *testing.T) {
	inWorld(t, evetest.Options{Pace: 10 * time.Millisecond}, func(w world) {
		db := &flaky{Storage: w.db}
		began := time.Now()
		Send(w, w.open(w.client, db, ""), "slow 1000")
		if writes := db.writes.Load(); writes > int64(time.Since(began)/time.Second)+6 {
			w.Errorf("%d writes in %v", writes, time.Since(began))
		}
	})
}

func TestStorageFailureNeverStopsTheChat(t *testing.T) {
	for name, fault := range map[string]func(*flaky) *atomic.Bool{
		"down":          func(f *flaky) *atomic.Bool { return &f.down },
		"hangs":         func(f *flaky) *atomic.Bool { return &f.hangs },
		"loses replies": func(f *flaky) *atomic.Bool { return &f.losesReplies },
	} {
		inWorld(t, evetest.Options{}, func(w world) {
			db := &flaky{Storage: w.db}
			fault(db).Store(true)
			var reported atomic.Int64
			s := store.New(w.client, &store.Options{Storage: db, Owner: alice.ID, OnError: func(error) { reported.Add(1) }})
			defer s.Close()
			began := time.Now()
			id := Send(w, s, "say one").SessionID
			Equal(w.T, name+": the first reply came promptly", time.Since(began) < 2*time.Second, true)
			Send(w, s, "nest weather")
			before := Wait(w, s, failsToSave)
			Equal(w.T, name+": the chat's own error", before.Err(), nil)
			Equal(w.T, name+": Flush fails", s.Flush(w.Context()) != nil, true)
			Must(s.End(w.Context(), ""))
			want := w.onServer(id)
			w.server.Session(id).Expire()

			fault(db).Store(false)
			time.Sleep(time.Minute)
			saved, _ := s.Snapshot().Saved()
			Equal(w.T, name+": saved", saved, store.Saved{Position: s.Snapshot().View().Position(), All: true})
			Equal(w.T, name+": the chat", archiveOf(w.stored(id)), want)
			Equal(w.T, name+": messages", Texts(w.stored(id).Conversation()), Texts(s.Snapshot().Conversation()))
			Equal(w.T, name+": reports", reported.Load(), 1)
			Equal(w.T, name+": the patch says so", strings.Contains(string(Must(patch.Between(before, s.Snapshot()))), `"all":true`), true)
			Equal(w.T, name+": chats", len(w.chats()), 1)
		})
	}
}

func TestChatOpensWhileStorageIsDown(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		first := w.open(w.client, w.db, "")
		id := Send(w, first, "delegate weather").SessionID
		time.Sleep(time.Minute)
		w.server.Session(first.Snapshot().View().Children()[0].SessionID).Expire()

		db := &flaky{Storage: w.db}
		db.down.Store(true)
		s := w.open(w.client, db, id)
		Send(w, s, "say two")
		db.down.Store(false)
		time.Sleep(time.Minute)
		Equal(w.T, "messages", Texts(w.stored(id).Conversation()), Texts(s.Snapshot().Conversation()))
		for _, agent := range s.Snapshot().Walk() {
			Equal(w.T, "the child comes from storage", agent.Observation.Conversation.Messages().Len(), 2)
		}
	})
}

func TestDatabasePutBackFromABackup(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		db := &flaky{Storage: openDB(w)}
		s := w.open(w.client, db, "")
		id := Send(w, s, "nest weather").SessionID
		time.Sleep(time.Minute)
		synctest.Wait()
		db.Storage = w.db
		Send(w, s, "say two")
		time.Sleep(time.Minute)
		Equal(w.T, "the chat", archiveOf(w.stored(id)), w.onServer(id))
	})
}

func TestCloseReturnsWhatItCouldNotSave(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		db := &flaky{Storage: w.db}
		s := w.open(w.client, db, "")
		Send(w, s, "say one")
		Check(s.Flush(w.Context()))
		db.down.Store(true)
		saved := s.Snapshot().View().Position()
		Send(w, s, "say two")
		err := s.Close()
		Is(w, err, store.ErrUnsaved, errDown)
		Equal(w.T, err.Error(), strings.Contains(err.Error(), fmt.Sprint(s.Snapshot().View().Position()-saved, " lines")), true)
		Equal(w.T, "a second Close", s.Close(), nil)
		Is(w, store.New(w.client, nil).Flush(w.Context()), store.ErrNoStorage)
	})
}

// expireOnEnd deletes each history as its session ends, as a production server does.
func (w world) expireOnEnd(snap *store.Snapshot) {
	ids := []string{snap.ChatID()}
	for _, agent := range snap.Walk() {
		ids = append(ids, agent.SessionID)
	}
	go func() {
		root := w.server.Session(ids[0])
		for !strings.Contains(Text(root.Lines()), "session.ended") {
			time.Sleep(time.Millisecond)
		}
		for _, id := range ids {
			w.server.Session(id).Expire()
		}
	}()
}

func TestEndAndResetReadTheTreeFirst(t *testing.T) {
	for name, end := range map[string]func(context.Context, *store.Store) error{
		"End":   func(ctx context.Context, s *store.Store) error { return Err(s.End(ctx, "")) },
		"Reset": func(ctx context.Context, s *store.Store) error { return s.Reset(ctx) },
	} {
		inWorld(t, evetest.Options{Latency: 20 * time.Millisecond}, func(w world) {
			other := Observe(w, w.client, store.Options{FollowAgents: observe.All})
			id := Send(w, other, "nest fanout 3").SessionID
			w.expireOnEnd(Wait(w, other, store.TreeCaughtUp))

			db := &flaky{Storage: w.db}
			Check(end(w.Context(), w.open(w.client, db, id)))
			db.down.Store(true) // all is saved by the time that it returns
			time.Sleep(time.Minute)
			Equal(w.T, name, archiveOf(w.stored(id)), archiveOf(other.Snapshot()))
			Equal(w.T, name+": ended", w.chats()[0].Ended, true)
		})
	}
}

func TestSessionThatCannotBeReadIsNotEnded(t *testing.T) {
	opts := evetest.Options{Fault: func(r *http.Request, _ string) (fault evetest.Fault) {
		if r.Method == http.MethodGet {
			fault = evetest.Fault{Kind: evetest.Page, Status: http.StatusBadGateway}
		}
		return fault
	}}
	inWorld(t, opts, func(w world) {
		session := w.server.Play("root", Load("plain").Recording, 0)
		Is(w, Err(w.open(w.client, w.db, "root").End(w.Context(), "")), client.ErrGaveUp)
		Equal(w.T, "ended", strings.Contains(Text(session.Lines()), "session.ended"), false)
	})
}

func statuses(snap *store.Snapshot) (all []string) {
	for _, agent := range snap.Walk() {
		all = append(all, fmt.Sprint(agent.Observation.Status, " ", agent.Observation.Reason))
	}
	return all
}

func TestGapsAreRecorded(t *testing.T) {
	var refused atomic.Value
	refused.Store("")
	opts := evetest.Options{Fault: func(_ *http.Request, id string) (fault evetest.Fault) {
		if id != "" && id == refused.Load() {
			fault = evetest.Fault{Kind: evetest.Refuse, Status: http.StatusForbidden}
		}
		return fault
	}}
	inWorld(t, opts, func(w world) {
		other := Observe(w, w.client, store.Options{})
		id := Send(w, other, "fanout 4").SessionID
		children := other.Snapshot().View().Children()
		w.server.Session(children[0].SessionID).Expire()
		refused.Store(children[1].SessionID)
		live := Must(store.Load(w.Context(), w.client, &store.Options{Storage: w.db, Owner: alice.ID, SessionID: id, MaxChildren: 3}))

		want := []string{"unavailable expired", "unavailable unauthorized", "interrupted detached", "not-followed session-limit"}
		Equal(w.T, "from storage", statuses(w.stored(id)), want)
		Equal(w.T, "from an archive", statuses(Must(store.Restore(nil, strings.NewReader(archiveOf(live)), nil)).Snapshot()), want)

		refused.Store("")
		Must(store.Load(w.Context(), w.client, &store.Options{Storage: w.db, Owner: alice.ID, SessionID: id}))
		want = []string{"unavailable expired", "interrupted detached", "interrupted detached", "interrupted detached"}
		Equal(w.T, "once they can be read", statuses(w.stored(id)), want)
	})
}

func TestChatOpensAfterTheServerHasDeletedIt(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		first := w.open(w.client, w.db, "")
		id := Send(w, first, "approval").SessionID
		Check(first.Close())
		w.server.Session(id).Expire()

		snap := Must(store.Load(w.Context(), w.client, &store.Options{Storage: w.db, Owner: alice.ID, SessionID: id}))
		for what, snap := range map[string]*store.Snapshot{"online": snap, "offline": w.stored(id)} {
			gone, _ := snap.Gone()
			Equal(w.T, what, gone, observe.Gone{Reason: observe.HistoryDeleted})
			Equal(w.T, what+": messages", snap.Messages().Len(), 2)
			Equal(w.T, what+": open requests", len(snap.View().OpenInteractions(view.InteractionFilter{})), 0)
		}
		chat := w.chats()[0]
		Equal(w.T, "summary", chat.Summary, storage.Summary{Title: "approval", ActiveAt: chat.ActiveAt, Ended: true})
	})
}

func TestHistoryCrossesClearAndEnd(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		s := w.open(w.client, w.db, "")
		id := Send(w, s, "say one").SessionID
		Must(Must(s.Clear(w.Context())).Result(w.Context()))
		Send(w, s, "say two")
		Send(w, s, "say three")
		Must(s.End(w.Context(), ""))

		var got [][]string
		for _, chapter := range w.stored(id).Conversation().History() {
			texts := []string{fmt.Sprint("cleared: ", !chapter.ClearedAt.IsZero())}
			for _, m := range chapter.Messages {
				texts = append(texts, m.Text())
			}
			got = append(got, texts)
		}
		Equal(w.T, "history", got, [][]string{{"cleared: true", "say one", "one"}, {"cleared: false", "say two", "two", "say three", "three"}})
	})
}

func TestFailedMessageStaysWhereItFailed(t *testing.T) {
	var refusing atomic.Bool
	opts := evetest.Options{Fault: func(r *http.Request, _ string) (fault evetest.Fault) {
		if refusing.Load() && r.Method == http.MethodPost {
			fault = evetest.Fault{Kind: evetest.Refuse, Status: http.StatusForbidden}
		}
		return fault
	}}
	inWorld(t, opts, func(w world) {
		prefix := func(_ context.Context, m client.Message) (client.Message, error) {
			m.Parts[0] = "say " + m.Parts[0].(client.TextPart)
			return m, nil
		}
		opts := store.Options{Storage: w.db, Owner: alice.ID, PrepareSend: prefix}
		first := store.New(w.client, &opts)
		opts.SessionID = Send(w, first, "one").SessionID
		refusing.Store(true)
		file := client.FilePart{MediaType: "text/csv", Filename: "a.csv", Data: []byte("a,b\n")}
		Is(w, Err(first.Send(w.Context(), client.Text("two", file))), client.ErrUnauthorized)
		refusing.Store(false)
		Send(w, first, "three")
		Check(first.Close())

		s := Observe(w, w.client, opts)
		Equal(w.T, "reopened", Texts(s.Snapshot().Conversation()), Texts(first.Snapshot().Conversation()))
		Must(Must(s.Retry(w.Context(), s.Snapshot().Messages().At(2).ID())).Result(w.Context()))
		Check(s.Flush(w.Context()))
		stored := w.stored(opts.SessionID)
		Equal(w.T, "retried", Texts(stored.Conversation())[4:], []string{"user: say two", "assistant: two"})
		Equal(w.T, "its file", stored.Messages().At(4).Parts().Last().(reducer.FilePart).Size, event.Some(int64(4)))
	})
}
