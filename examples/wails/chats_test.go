package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
)

var me = store.Caller{ID: store.LocalOwner}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func timed(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// releasedPath is where the released app kept its chat with an agent.
func releasedPath(dir, address string) string {
	sum := sha256.Sum256([]byte(address))
	return filepath.Join(dir, fmt.Sprintf("%x.archive", sum[:12]))
}

func saveArchive(t *testing.T, path string) (id string) {
	server := evetest.NewServer(&evetest.Options{InMemory: true})
	defer server.Close()
	s := store.New(must(client.New(server.URL, &client.Options{HTTPClient: server.HTTPClient()})), nil)
	must(must(s.Send(timed(t), client.Text("say kept"))).Result(timed(t)))
	check(s.Snapshot().SaveArchive(path))
	check(s.Close())
	return s.Snapshot().ChatID()
}

// during runs the app's wiring from start to exit, and returns how many chats it began with.
func during(t *testing.T, dir, url string, use func(*chats)) int {
	c := must(openChats(timed(t), dir, url, ""))
	count := len(must(c.pool.Chats(timed(t), me, storage.ListOptions{})).Chats)
	use(c)
	check(c.close())
	return count
}

func TestTheReleasedArchiveIsImportedOnce(t *testing.T) {
	dir := t.TempDir()
	id := saveArchive(t, releasedPath(dir, "demo"))
	goOn := func(c *chats) {
		s, release, err := c.pool.Acquire(timed(t), me, id)
		check(errors.Join(c.warning, err))
		defer release()
		must(must(s.Send(timed(t), client.Text("say more"))).Result(timed(t)))
		if messages := s.Snapshot().Messages(); messages.At(1).Text() != "kept" || messages.Last().Text() != "more" {
			t.Errorf("the replies are %q and %q", messages.At(1).Text(), messages.Last().Text())
		}
	}
	first := during(t, dir, "", goOn)
	second := during(t, dir, "", func(c *chats) { check(c.pool.Delete(timed(t), me, id)) })
	third := during(t, dir, "", func(*chats) {})
	if first != 1 || second != 1 || third != 0 {
		t.Errorf("the app began with %d, %d and %d chats, want 1, 1 and 0", first, second, third)
	}
}

func TestEachAgentHasItsOwnChats(t *testing.T) {
	server := evetest.NewServer(nil)
	defer server.Close()
	dir := t.TempDir()
	saveArchive(t, releasedPath(dir, server.URL))
	for url, want := range map[string]int{server.URL + "/": 1, server.URL: 1, server.URL + "/other": 0, "": 0} {
		if got := during(t, dir, url, func(*chats) {}); got != want {
			t.Errorf("%q has %d chats, want %d", url, got, want)
		}
	}
}

func TestAnUnreadableArchiveIsReportedAndKept(t *testing.T) {
	dir := t.TempDir()
	path := releasedPath(dir, "demo")
	check(os.WriteFile(path, []byte("not an archive"), 0o600))
	during(t, dir, "", func(c *chats) {
		if !errors.Is(c.warning, store.ErrArchiveDamaged) {
			t.Errorf("the warning is %v", c.warning)
		}
	})
	if kept := must(os.ReadFile(path + ".unreadable")); string(kept) != "not an archive" {
		t.Errorf("the file holds %q", kept)
	}
}
