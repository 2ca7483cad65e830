package evefyne_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/storage/sqlite"
	"github.com/evestore/evestore/store"
	evefyne "github.com/evestore/evestore/ui/fyne"
)

var me = store.Caller{ID: store.LocalOwner}

// opensChats returns how to quit.
func (u *user) opensChats(path string, width float32) (pool *store.Pool, quit func()) {
	db := Must(sqlite.Open(u.tb.Context(), path))
	pool = store.NewPool(u.client, &store.PoolOptions{Store: store.Options{Storage: db}})
	chats := evefyne.NewChats(pool, me, nil)
	u.show(chats, width)
	return pool, func() {
		chats.Hide()
		Check(pool.Close())
		Check(db.Close())
	}
}

func titles(tb testing.TB, pool *store.Pool) (all []string) {
	tb.Helper()
	for _, chat := range Must(pool.Chats(tb.Context(), me, storage.ListOptions{})).Chats {
		all = append(all, chat.Title)
	}
	return all
}

func (u *user) tapsInList(label string) {
	u.tb.Helper()
	u.wait(time.Second)
	for _, s := range u.sights() {
		if textOf(s) == label {
			u.tapsAt(s.at.AddXY(2, 2))
			return
		}
	}
	u.tb.Fatalf("the list has no %q:%s", label, u.screen())
}

func TestSwitchingChatsInMidReply(t *testing.T) {
	opts := evetest.Options{Pace: time.Second, Agent: func(turn *evetest.Turn) { turn.Say(turn.Message + " begins, goes on and ends.") }}
	withUser(t, opts, func(u *user) {
		pool, quit := u.opensChats(filepath.Join(t.TempDir(), "chats.db"), 1000)
		defer quit()
		u.sees("What should the agent do?")
		u.says("First")
		u.sees("First begins")
		u.types("a draft")
		u.tapsInList("New chat")
		u.sees("What should the agent do?")
		u.tapsInList("New chat")
		u.doesNotSee("a draft")
		u.says("Second")
		u.sees("Second begins, goes on and ends.")
		Equal(u.tb, "the other reply shows", strings.Contains(u.screen(), "First begins"), false)
		u.tapsInList("First")
		u.sees("First begins, goes on and ends.", "a draft")
		u.wait(5 * time.Second)
		Equal(u.tb, "chats", titles(u.tb, pool), []string{"Second", "First"})
	})
}

func TestChatsOutliveTheAppAndTheAgent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chats.db")
	withUser(t, evetest.Options{Development: true}, func(u *user) {
		_, quit := u.opensChats(path, 360)
		u.sees("What should the agent do?")
		u.says("approval")
		u.sees("Deny")
		quit()

		pool, quit := u.opensChats(path, 360)
		defer quit()
		u.taps("Approve")
		u.sees("Approved")
		u.wait(5 * time.Second)
		u.server.Forget(Must(pool.Chats(u.tb.Context(), me, storage.ListOptions{})).Chats[0].ID)
		u.types("too late")
		u.sees("the agent no longer", "Approved")
		u.checkFits()
		u.taps("New chat")
		u.sees("What should the agent do?", "too late")
	})
}

func TestRenameAndDelete(t *testing.T) {
	withUser(t, evetest.Options{}, func(u *user) {
		pool, quit := u.opensChats(filepath.Join(t.TempDir(), "chats.db"), 1000)
		defer quit()
		u.sees("What should the agent do?")
		u.says("hello")
		u.sees("You said: hello")
		u.wait(time.Second)

		u.buttonsWith(theme.MoreVerticalIcon())[0].Tapped(nil)
		u.taps("Rename")
		u.fields()[0].SetText("Greeting")
		u.fields()[0].TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
		u.waitFor("the title in the list and above the chat", func() bool { return strings.Count(u.screen(), "Greeting") == 2 })

		u.buttonsWith(theme.MoreVerticalIcon())[0].Tapped(nil)
		u.taps("Delete")
		u.sees("Delete this chat for good")
		u.taps("Delete")
		u.sees("What should the agent do?")
		u.doesNotSee("Greeting")
		Equal(u.tb, "chats", titles(u.tb, pool), []string{""})
	})
}

func TestPoolWithoutStorageSaysSo(t *testing.T) {
	withUser(t, evetest.Options{}, func(u *user) {
		pool := store.NewPool(u.client, nil)
		defer pool.Close()
		u.show(evefyne.NewChats(pool, me, nil), 500)
		u.sees("The list of chats cannot be reached.")
	})
}
