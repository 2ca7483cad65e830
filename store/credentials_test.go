package store_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
)

// A token is a string that tests change under requests.
type token struct{ value atomic.Value }

func newToken(text string) *token {
	t := new(token)
	t.set(text)
	return t
}

func (t *token) set(text string) { t.value.Store(text) }

func (t *token) get(context.Context) (string, error) { return t.value.Load().(string), nil }

// admit lets in the bearer of any of the token's words.
func (t *token) admit(r *http.Request) (string, bool) {
	for valid := range strings.FieldsSeq(t.value.Load().(string)) {
		if r.Header.Get("Authorization") == "Bearer "+valid {
			return "alice", true
		}
	}
	return "", false
}

func withToken(text, token string) client.Message {
	m := client.Text(text)
	m.Header = http.Header{"Authorization": {"Bearer " + token}}
	return m
}

func TestNewTokenRevivesTheWholeTree(t *testing.T) {
	for _, way := range []string{"Resume", "Observe", "Acquire"} {
		for _, rootToo := range []bool{true, false} {
			valid := newToken("old")
			opts := evetest.Options{Authorize: func(r *http.Request) (string, bool) {
				user, ok := valid.admit(r)
				return user, ok || !rootToo && !strings.Contains(r.URL.Path, "descendants")
			}}
			bubble(t, "subagent-nested", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
				mine := newToken("old")
				pool := store.NewPool(c, &store.PoolOptions{Store: *wholeTree})
				defer pool.Close()
				s, _ := acquire(t, pool, store.Caller{ID: "alice", Auth: client.Bearer(mine.get)}, "root")
				time.Sleep(time.Second)
				valid.set("new")
				time.Sleep(2 * time.Minute)
				Equal(t, "with the old token", children(s.Snapshot()), map[string]int{"unavailable unauthorized": 3})

				switch way {
				case "Resume":
					mine.set("new")
					Check(s.Resume(t.Context()))
				case "Observe":
					mine.set("new")
					s.Observe()
				case "Acquire":
					acquire(t, pool, caller("alice", "new"), "root")
				}
				Equal(t, "after "+way, children(Wait(t, s, store.TreeCaughtUp)), map[string]int{"caught-up": 3})
				Equal(t, "the root", standingOf(s), live)
			})
		}
	}
}

func TestClientsNewTokenWinsOverTheLastMessages(t *testing.T) {
	valid := newToken("old")
	bubble(t, "plain", evetest.Options{Authorize: valid.admit}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c.With(client.Bearer(valid.get)), store.Options{SessionID: "root", OnError: func(err error) { t.Error(err) }})
		Must(s.Send(t.Context(), withToken("hello", "old")))
		time.Sleep(time.Second)
		valid.set("new")
		time.Sleep(2 * time.Minute)
		Equal(t, "the store", standingOf(s), live)
	})
}

func TestNewestAcquireWins(t *testing.T) {
	valid := newToken("first slow new")
	var used log[string]
	opts := evetest.Options{Authorize: func(r *http.Request) (string, bool) {
		used.add(r.Header.Get("Authorization"))
		return valid.admit(r)
	}}
	bubble(t, "plain", opts, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		pool := store.NewPool(c, nil)
		defer pool.Close()
		s, _ := acquire(t, pool, caller("alice", "first"), "root")
		Must(s.Send(t.Context(), withToken("hello", "first")))
		time.AfterFunc(time.Second, func() { acquire(t, pool, caller("alice", "new"), "root") })
		acquire(t, pool, store.Caller{ID: "alice", Auth: client.Bearer(func(context.Context) (string, error) {
			time.Sleep(2 * time.Second)
			return "slow", nil
		})}, "root")
		before := len(used.all())
		time.Sleep(time.Minute)
		Equal(t, "the next lease", used.all()[before:], []string{"Bearer new"})
	})
}

func TestRefusalOfAReplacedTokenDoesNotCount(t *testing.T) {
	valid := newToken("old")
	bubble(t, "plain", evetest.Options{Authorize: valid.admit, Latency: time.Second}, func(t *testing.T, _ *evetest.Server, c *client.Client) {
		s := Observe(t, c.With(client.Bearer(valid.get)), *wholeTree)
		time.Sleep(time.Second / 2)
		valid.set("new")
		Check(s.Resume(t.Context()))
	})
}
