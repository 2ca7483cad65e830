package storage_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func TestPoolKeepsChatsWhoseTabsHaveClosed(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		pool := w.instance(w.client, store.PoolOptions{MaxIdle: 1})
		for i := range 3 {
			Must(pool.Start(w.Context(), alice, client.Text(fmt.Sprint("nest slow 3", i))))
		}
		time.Sleep(time.Minute)
		Equal(w.T, "streams", w.server.Stats().OpenStreams, 0)
		Equal(w.T, "chats", len(w.chats()), 3)
		for _, chat := range w.chats() {
			Equal(w.T, chat.Title, archiveOf(w.stored(chat.ID)), w.onServer(chat.ID))
		}
	})
}

func byToken(r *http.Request) (user string, ok bool) {
	user, ok = strings.CutPrefix(r.Header.Get("Authorization"), "Bearer token of ")
	return user, ok
}

func tokenOf(owner string) client.Auth { return client.Bearer("token of " + owner) }

func TestAnotherInstancePicksAChatUp(t *testing.T) {
	for name, stop := range map[string]func(instance){"killed": instance.kill, "closed": func(i instance) { Check(i.Close()) }} {
		inWorld(t, evetest.Options{Authorize: byToken}, func(w world) {
			first := w.instance(w.client, store.PoolOptions{})
			second := w.instance(w.client, store.PoolOptions{Credentials: tokenOf})
			id := Must(first.Start(w.Context(), store.Caller{ID: alice.ID, Auth: tokenOf(alice.ID)}, client.Text("nest slow 300")))
			time.Sleep(15 * time.Second)
			Equal(w.T, name+": reads by the other while the first is well", second.db.reads.Load(), 0)
			stop(first)
			time.Sleep(6 * time.Second)
			Equal(w.T, name+": streams soon afterwards", w.server.Stats().LiveStreams, 4)
			time.Sleep(3 * time.Minute)
			Equal(w.T, name+": streams at the end", w.server.Stats().OpenStreams, 0)
			Equal(w.T, name+": working", w.chats()[0].Working, false)
			w.client = w.client.With(tokenOf(alice.ID))
			Equal(w.T, name, archiveOf(w.stored(id)), w.onServer(id))
		})
	}
}

func TestCallersTokenRunsOutWhileNobodyLooks(t *testing.T) {
	expiry := time.Date(2000, 1, 1, 0, 0, 5, 0, time.UTC)
	authorize := func(r *http.Request) (string, bool) {
		user, _ := byToken(r)
		return "alice", user == "alice" || user == "alice, briefly" && time.Now().Before(expiry)
	}
	inWorld(t, evetest.Options{Authorize: authorize, Lease: 10 * time.Second}, func(w world) {
		pool := w.instance(w.client, store.PoolOptions{Credentials: tokenOf})
		id := Must(pool.Start(w.Context(), store.Caller{ID: alice.ID, Auth: tokenOf("alice, briefly")}, client.Text("nest slow 300")))
		time.Sleep(3 * time.Minute)
		w.client = w.client.With(tokenOf(alice.ID))
		Equal(w.T, "the chat", archiveOf(w.stored(id)), w.onServer(id))
	})
}

func TestWarmStoreLearnsWhatAnotherInstanceKept(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		first := w.instance(w.client, store.PoolOptions{})
		second := w.instance(w.client, store.PoolOptions{})
		id := Must(first.Start(w.Context(), alice, client.Text("say one")))
		time.Sleep(time.Minute)

		s, release, err := second.Acquire(w.Context(), alice, id)
		Check(err)
		Send(w, s, "nest weather")
		w.expireOnEnd(Wait(w, s, store.TreeCaughtUp))
		Must(s.End(w.Context(), ""))
		release()
		time.Sleep(time.Minute)

		for _, pool := range []instance{first, second, w.instance(w.client, store.PoolOptions{})} {
			snap := w.acquire(pool, id)
			gone, _ := snap.Gone()
			Equal(w.T, "its end was seen", gone.SawEnd, true)
			Equal(w.T, "the error", snap.Err(), nil)
			Equal(w.T, "messages", snap.Messages().Len(), 4)
			Equal(w.T, "children", statuses(snap), slices.Repeat([]string{"caught-up "}, 3))
		}
	})
}

func TestTwoInstancesWriteOneChat(t *testing.T) {
	inWorld(t, evetest.Options{Latency: 30 * time.Millisecond}, func(w world) {
		pools := []instance{w.instance(w.client, store.PoolOptions{}), w.instance(w.client, store.PoolOptions{})}
		id := Must(pools[0].Start(w.Context(), alice, client.Text("slow 20")))
		var stores []*store.Store
		for _, pool := range pools {
			s, release, err := pool.Acquire(w.Context(), alice, id)
			Check(err)
			defer release()
			stores = append(stores, s)
			time.Sleep(300 * time.Millisecond)
		}
		for i := range 6 {
			Send(w, stores[i%2], "fanout 2 slow 25")
		}
		time.Sleep(time.Minute)
		Equal(w.T, "the chat", archiveOf(w.stored(id)), w.onServer(id))
		for _, s := range stores {
			Equal(w.T, "messages", Texts(s.Snapshot().Conversation()), Texts(w.stored(id).Conversation()))
			Equal(w.T, "saved", isSaved(s.Snapshot()), true)
		}
	})
}

// A recorder is an agent that notes who sent what.
type recorder struct {
	mu  sync.Mutex
	ran []string
}

func (r *recorder) agent(turn *evetest.Turn) {
	r.mu.Lock()
	r.ran = append(r.ran, turn.User+": "+turn.Message+string(turn.ClientContext))
	r.mu.Unlock()
	evetest.Demo(turn)
}

func (r *recorder) all() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ran)
}

// cutOff returns a client whose commands get no reply while cut is set. They reach
// the server only if arrive is true.
func (w world) cutOff(cut *atomic.Bool, arrive bool) *client.Client {
	next := w.server.HTTPClient().Transport
	return Must(client.New(w.server.URL, &client.Options{HTTPClient: &http.Client{Transport: Transport(func(r *http.Request) (*http.Response, error) {
		if !cut.Load() || r.Method != http.MethodPost {
			return next.RoundTrip(r)
		}
		if arrive {
			res, err := next.RoundTrip(r)
			if err != nil || res.StatusCode == http.StatusBadRequest {
				return res, err
			}
			Check(res.Body.Close())
		}
		<-r.Context().Done()
		return nil, r.Context().Err()
	})}}))
}

func TestMessagesOnTheirWayOutliveTheirInstance(t *testing.T) {
	caller := store.Caller{ID: alice.ID, Auth: tokenOf(alice.ID)}
	for _, arrive := range []bool{false, true} {
		for _, earlier := range []string{"", "say zero"} {
			var r recorder
			inWorld(t, evetest.Options{Agent: r.agent, Authorize: byToken}, func(w world) {
				var cut atomic.Bool
				first := w.instance(w.cutOff(&cut, arrive), store.PoolOptions{})
				id := Must(first.Create(w.Context(), caller, ""))
				s, release, err := first.Acquire(w.Context(), caller, id)
				Check(err)
				defer release()
				want := []string{`alice: say one{"page":9007199254740993}`, "alice: say two"}
				if earlier != "" {
					Send(w, s, earlier)
					want = slices.Insert(want, 0, "alice: "+earlier)
				}
				cut.Store(true)
				one := client.Text("say one")
				one.ClientContext = event.JSON(`{"page":9007199254740993}`)
				for _, m := range []client.Message{one, client.Text("say two")} {
					go func() { _, _ = s.Send(w.Context(), m) }()
					time.Sleep(time.Second)
				}
				content := Must(w.db.Read(w.Context(), storage.Key{Owner: alice.ID, ID: id}, nil))
				Equal(w.T, "credentials are stored", strings.Contains(fmt.Sprintf("%s", content.Messages), "token of"), false)
				first.kill()

				w.instance(w.client, store.PoolOptions{Credentials: tokenOf})
				time.Sleep(time.Minute)
				what := fmt.Sprint("arrive ", arrive, ", after ", earlier)
				Equal(w.T, what, r.all(), want)
				Equal(w.T, what+": chats", len(w.chats()), 1)
				Equal(w.T, what+": messages", Texts(w.stored(id).Conversation())[2*len(want)-4:],
					[]string{"user: say one", "assistant: one", "user: say two", "assistant: two"})
			})
		}
	}
}

func TestAnonymousFirstMessageIsNotRepeated(t *testing.T) {
	var r recorder
	inWorld(t, evetest.Options{Agent: r.agent, Authorize: func(*http.Request) (string, bool) { return "", true }}, func(w world) {
		var cut atomic.Bool
		cut.Store(true)
		first := w.instance(w.cutOff(&cut, true), store.PoolOptions{})
		go func() { _, _ = first.Start(w.Context(), alice, client.Text("say one")) }()
		time.Sleep(time.Second)
		first.kill()
		second := w.instance(w.client, store.PoolOptions{})
		time.Sleep(time.Minute)
		Equal(w.T, "ran", r.all(), []string{": say one"})
		Equal(w.T, "messages", Texts(w.acquire(second, w.chats()[0].ID).Conversation()), []string{"user: say one (unconfirmed)"})
		time.Sleep(time.Minute)
		Equal(w.T, "ran in the end", len(r.all()), 1)
		Equal(w.T, "working", w.chats()[0].Working, false)

		third := w.instance(w.client, store.PoolOptions{})
		visit := func(through instance) int64 {
			w.acquire(through, w.chats()[0].ID)
			time.Sleep(time.Minute)
			return w.chats()[0].Revision
		}
		revision := visit(third)
		Equal(w.T, "an instance that gave up does not write again", []int64{visit(second), visit(third)}, []int64{revision, revision})
	})
}

func TestPersonsMessageIsNotSentAsTheService(t *testing.T) {
	var r recorder
	inWorld(t, evetest.Options{Agent: r.agent, Authorize: byToken}, func(w world) {
		var cut atomic.Bool
		cut.Store(true)
		caller := store.Caller{ID: alice.ID, Auth: tokenOf(alice.ID)}
		first := w.instance(w.cutOff(&cut, false), store.PoolOptions{})
		go func() { _, _ = first.Start(w.Context(), caller, client.Text("say one")) }()
		time.Sleep(time.Second)
		first.kill()
		second := w.instance(w.client.With(tokenOf("the service")), store.PoolOptions{})
		time.Sleep(time.Minute)
		Equal(w.T, "ran", r.all(), nil)

		_, release, err := second.Acquire(w.Context(), caller, w.chats()[0].ID)
		Must(release, err)()
		time.Sleep(time.Minute)
		Equal(w.T, "ran once she is back", r.all(), []string{"alice: say one"})
	})
}

func hasUnconfirmed(snap *store.Snapshot) bool {
	return snap.Messages().Last().Metadata().Status == reducer.Unconfirmed
}

func TestMessageOfALiveInstanceIsOnlyShownElsewhere(t *testing.T) {
	var r recorder
	inWorld(t, evetest.Options{Agent: r.agent}, func(w world) {
		var cut atomic.Bool
		first := w.instance(w.cutOff(&cut, false), store.PoolOptions{})
		id := Must(first.Start(w.Context(), alice, client.Text("say one")))
		s, release, err := first.Acquire(w.Context(), alice, id)
		Check(err)
		defer release()
		cut.Store(true)
		go func() { _, _ = s.Send(w.Context(), client.Text("say two")) }()
		time.Sleep(3 * time.Second)

		other, release, err := w.instance(w.client, store.PoolOptions{}).Acquire(w.Context(), alice, id)
		Check(err)
		defer release()
		time.Sleep(15 * time.Second)
		Equal(w.T, "elsewhere", Texts(other.Snapshot().Conversation())[2:], []string{"user: say two (submitted)"})
		Check(s.Discard(Wait(w, s, hasUnconfirmed).Messages().Last().ID()))
		time.Sleep(5 * time.Second)
		Equal(w.T, "discarded", other.Snapshot().Messages().Len(), 2)
		Equal(w.T, "ran", r.all(), []string{"alice: say one"})
	})
}

func TestStartWithOneKeyGivesOneChat(t *testing.T) {
	var r recorder
	inWorld(t, evetest.Options{Agent: r.agent, Authorize: func(*http.Request) (string, bool) { return "", true }}, func(w world) {
		m := client.Text("say one")
		m.IdempotencyKey = "form 1"
		first := w.instance(w.client, store.PoolOptions{})
		ids := make([]string, 4)
		var starting sync.WaitGroup
		for i := range 3 {
			starting.Go(func() { ids[i] = Must(first.Start(w.Context(), alice, m)) })
		}
		starting.Wait()
		ids[3] = Must(w.instance(w.client, store.PoolOptions{}).Start(w.Context(), alice, m))
		time.Sleep(time.Minute)
		Equal(w.T, "ids", slices.Compact(ids), []string{w.chats()[0].ID})
		Equal(w.T, "ran", len(r.all()), 1)
	})
}

func TestPoolChecksCredentialsBeforeStorage(t *testing.T) {
	inWorld(t, evetest.Options{Authorize: byToken}, func(w world) {
		caller := store.Caller{ID: alice.ID, Auth: tokenOf(alice.ID)}
		id := Must(w.instance(w.client, store.PoolOptions{}).Start(w.Context(), caller, client.Text("say one")))
		time.Sleep(time.Minute)
		acquire := func(c *client.Client, auth client.Auth) error {
			s, release, err := w.instance(c, store.PoolOptions{}).Acquire(w.Context(), store.Caller{ID: alice.ID, Auth: auth}, id)
			if err == nil {
				Equal(w.T, "messages", s.Snapshot().Messages().Len(), 2)
				release()
			}
			return err
		}
		offline := Must(client.New(w.server.URL, &client.Options{HTTPClient: Offline(w.server.HTTPClient().Transport, time.Now().Add(time.Hour))}))
		Is(w, acquire(w.client, client.Bearer("revoked")), client.ErrUnauthorized)
		Is(w, acquire(offline, caller.Auth), client.ErrGaveUp)
		began := time.Now()
		Is(w, acquire(offline, nil), nil)
		Equal(w.T, "the wait for a desktop app that is offline", time.Since(began), 0)

		for _, lose := range []func(){w.server.Session(id).Expire, func() { w.server.Forget(id) }} {
			lose()
			Is(w, acquire(w.client, client.Bearer("revoked")), client.ErrUnauthorized)
			Is(w, acquire(w.client, caller.Auth), nil)
		}
	})
}

func TestPoolServesWhileStorageIsDown(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		pool := w.instance(w.client, store.PoolOptions{MaxIdle: 1})
		pool.db.down.Store(true)
		var ids []string
		for range 3 {
			ids = append(ids, Must(pool.Start(w.Context(), alice, client.Text("delegate weather"))))
			time.Sleep(time.Minute)
		}
		for _, id := range ids {
			Equal(w.T, "owns", Must(pool.Owns(w.Context(), alice, id)), true)
			Equal(w.T, "messages", w.acquire(pool, id).Messages().Len(), 2)
			w.server.Session(id).Expire()
		}
		Is(w, Err(pool.Owns(w.Context(), alice, "another")), errDown)
		pool.db.down.Store(false)
		time.Sleep(time.Minute)
		for _, id := range ids {
			Equal(w.T, "stored messages", w.stored(id).Messages().Len(), 2)
		}
	})
}

func TestListOfChats(t *testing.T) {
	inWorld(t, evetest.Options{}, func(w world) {
		ctx := w.Context()
		pool := w.instance(w.client, store.PoolOptions{})
		other := w.instance(w.client, store.PoolOptions{})
		var shown atomic.Value
		go func() {
			for page, err := range pool.WatchChats(ctx, alice, storage.ListOptions{}) {
				var rows []string
				for _, chat := range page.Chats {
					rows = append(rows, chat.Title+map[bool]string{true: " (working)"}[chat.Working]+map[bool]string{true: " (asks)"}[chat.NeedsAnswer])
				}
				shown.Store(strings.Join(rows, ", ") + map[bool]string{true: "failed"}[err != nil])
			}
		}()
		shows := func(after time.Duration, want string) {
			w.Helper()
			time.Sleep(after)
			synctest.Wait()
			Equal(w.T, "the list", shown.Load().(string), want)
		}
		empty := Must(pool.Create(ctx, alice, " Plans "))
		shows(0, "Plans")
		Equal(w.T, "requests", w.server.Stats().Requests, 0)
		time.Sleep(time.Second)
		asking := Must(pool.Start(ctx, alice, client.Text("approval \x00\n "+strings.Repeat("x", 100))))
		Check(pool.Rename(ctx, alice, asking, "Deploy"))
		shows(2*time.Second, "Deploy (asks), Plans")

		s, release, err := other.Acquire(ctx, alice, empty)
		Check(err)
		Must(s.Send(ctx, client.Text("slow 100")))
		release()
		shows(4*time.Second, "Plans (working), Deploy (asks)")
		Equal(w.T, "the draft's id still leads there", w.acquire(pool, empty).ChatID(), s.Snapshot().ChatID())
		Equal(w.T, "open requests", len(w.acquire(pool, asking).View().OpenInteractions(view.InteractionFilter{})), 1)

		bob := store.Caller{ID: "bob"}
		Equal(w.T, "owners", [2]bool{Must(pool.Owns(ctx, alice, empty)), Must(pool.Owns(ctx, bob, empty))}, [2]bool{true, false})
		Is(w, errors.Join(pool.Delete(ctx, bob, asking), pool.Rename(ctx, bob, asking, "Mine")), storage.ErrNotFound)
		Equal(w.T, "bob's chats", Must(pool.Chats(ctx, bob, storage.ListOptions{})).Chats, []storage.Chat{})

		Check(pool.Delete(ctx, alice, empty)) // the other instance is still writing it
		shows(time.Minute, "Deploy (asks)")
		Equal(w.T, "its session has ended", strings.Contains(Text(w.server.Session(s.Snapshot().ChatID()).Lines()), "session.ended"), true)
		for _, pool := range []instance{pool, other} {
			_, _, err = pool.Acquire(ctx, alice, s.Snapshot().ChatID())
			Is(w, err, storage.ErrDeleted)
			Equal(w.T, "owns a deleted chat", Must(pool.Owns(ctx, alice, empty)), false)
		}
		pool.db.down.Store(true)
		shows(4*time.Second, "failed")
		pool.db.down.Store(false)
		shows(4*time.Second, "Deploy (asks)")
		Check(errors.Join(pool.Close(), other.Close()))
	})
}
