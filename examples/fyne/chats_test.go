package main

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
)

// demoArchive is the name under which earlier releases kept the demo's chat.
const demoArchive = "e3b0c44298fc1c14.archive"

var me = store.Caller{ID: store.LocalOwner}

func listOf(ctx context.Context, c *chats) []storage.Chat {
	return Must(c.pool.Chats(ctx, me, storage.ListOptions{})).Chats
}

func TestEarlierChatIsImportedOnceAndGoesOn(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		_, agent := Serve(t, evetest.Options{})
		old := store.New(agent, nil)
		Send(t, old, "hello")
		Check(old.Snapshot().SaveArchive(filepath.Join(dir, demoArchive)))

		for _, text := range []string{"after the import", "after a restart"} {
			c := Must(openChats(ctx, dir, "", ""))
			Check(c.warning)
			s, release, err := c.pool.Acquire(ctx, me, listOf(ctx, c)[0].ID)
			Check(err)
			Equal(t, "the reply", Must(s.Run(ctx, client.Text(text), nil)).Reply, "You said: "+text)
			Equal(t, "the first message", s.Snapshot().Messages().At(0).Text(), "hello")
			release()
			Check(c.close())
		}

		c := Must(openChats(ctx, dir, "", ""))
		Check(c.pool.Delete(ctx, me, listOf(ctx, c)[0].ID))
		Check(c.close())
		c = Must(openChats(ctx, dir, "", ""))
		Equal(t, "chats after it was deleted", len(listOf(ctx, c)), 0)
		Check(c.close())
	})
}

func TestUnreadableArchiveIsReportedAndKept(t *testing.T) {
	dir := t.TempDir()
	Check(os.WriteFile(filepath.Join(dir, demoArchive), []byte("not an archive"), 0o600))
	c := Must(openChats(t.Context(), dir, "", ""))
	Is(t, c.warning, store.ErrArchiveDamaged)
	Check(c.close())
	Equal(t, "the file", string(Must(os.ReadFile(filepath.Join(dir, demoArchive+".unreadable")))), "not an archive")
}

func TestEachAgentHasItsOwnChats(t *testing.T) {
	dir := t.TempDir()
	for _, url := range []string{"", "http://127.0.0.1:1"} {
		c := Must(openChats(t.Context(), dir, url, ""))
		Equal(t, "chats", len(listOf(t.Context(), c)), 0)
		Must(c.pool.Create(t.Context(), me, "Mine"))
		Check(c.close())
	}
}
