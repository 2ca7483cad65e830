package storagetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evestore/evestore/storage"
)

func (s suite) summary() {
	write := func(position int, summary storage.Summary) storage.Summary {
		batch := root(0, position)
		batch.Summary = summary
		s.write(chat, batch)
		return s.read(chat).Chat.Summary
	}
	first := storage.Summary{Title: "First", ActiveAt: epoch.Add(time.Hour), Working: true}
	equal(s, "at first", write(2, first), first)
	equal(s, "from a writer that is behind", write(1, storage.Summary{ActiveAt: epoch, Ended: true}), first)
	got := write(2, storage.Summary{Title: "Second", ActiveAt: epoch, NeedsAnswer: true})
	equal(s, "the title and the time stay", got, storage.Summary{Title: "First", ActiveAt: first.ActiveAt, NeedsAnswer: true})
	s.check(s.db.Rename(s.Context(), chat, "Named"))
	equal(s, "renamed", write(3, first).Title, "Named")
}

func (s suite) pages() {
	const count = storage.DefaultLimit + 5
	for i := range count {
		batch := root(0, 1)
		batch.Summary.ActiveAt = epoch.Add(time.Duration(i*7%count/3) * time.Second) // three to a time
		s.write(storage.Key{Owner: "alice", ID: fmt.Sprint(i)}, batch)
	}
	equal(s, "the default page", len(s.list("alice")), storage.DefaultLimit)
	var all []storage.Chat
	seen := map[string]bool{}
	opts := storage.ListOptions{Limit: 5}
	for pages := 1; ; pages++ {
		page, err := s.db.List(s.Context(), "alice", opts)
		s.check(err)
		equal(s, "a page's size", len(page.Chats), opts.Limit)
		all = append(all, page.Chats...)
		opts.After = page.Next
		if page.Next == "" || pages > count {
			break
		}
	}
	for _, chat := range all {
		seen[chat.ID] = true
	}
	equal(s, "chats", [2]int{len(all), len(seen)}, [2]int{count, count})
	equal(s, "in order", slices.IsSortedFunc(all, func(a, b storage.Chat) int { return b.ActiveAt.Compare(a.ActiveAt) }), true)
}

func (s suite) owners() {
	s.write(chat, root(0, 3))
	before := s.read(chat)
	for _, owner := range []string{"bob", "Alice", "alice ", "%", "' OR ''='"} {
		other := storage.Key{Owner: owner, ID: chat.ID}
		s.absent(other, storage.ErrNotFound)
		equal(s, "the list", s.list(owner), nil)
		s.write(other, root(0, 1))
		equal(s, "the same session under another owner", s.read(other).Streams[0].Position, 1)
		s.check(s.db.Delete(s.Context(), other))
	}
	equal(s, "content", s.read(chat), before)
}

func (s suite) deletion() {
	batch := root(0, 3)
	batch.Streams = append(batch.Streams, storage.Stream{Path: []string{"a"}, Position: 1, Chunks: []storage.Chunk{lines(0, 1)}})
	batch.Messages = []storage.Message{{ID: "a", Data: []byte("text")}}
	batch.Summary.Title = "Secret"
	batch.Unfinished = true
	s.write(chat, batch)
	s.check(s.db.Delete(s.Context(), chat))
	s.absent(chat, storage.ErrDeleted)
	s.is("Write", s.writeErr(chat, batch), storage.ErrDeleted)
	equal(s, "the list", s.list(chat.Owner), nil)
	equal(s, "claimed", s.claim("one", time.Hour), nil)

	revived := root(0, 1)
	revived.Revive = true
	want := storage.Chat{ID: chat.ID, Summary: revived.Summary, Revision: s.write(chat, revived)}
	equal(s, "revived", s.read(chat), &storage.Content{Chat: want, Streams: revived.Streams})
}

func (s suite) drafts() {
	draft := storage.Key{Owner: chat.Owner, ID: "draft"}
	first := root(0, 0)
	first.Summary.Title = "Named"
	first.Messages = []storage.Message{{ID: "a", Data: []byte("text"), Lease: storage.Lease{Holder: "one", Until: epoch}}}
	s.write(draft, first)
	next := root(0, 2)
	next.Summary.Title = "From the message"
	next.Replaces = draft.ID
	s.write(chat, next)
	s.write(chat, next)

	content := s.read(draft)
	equal(s, "content", content, s.read(chat))
	equal(s, "the id and the title", [2]string{content.Chat.ID, content.Chat.Title}, [2]string{chat.ID, "Named"})
	equal(s, "messages", content.Messages, first.Messages)
	s.write(draft, root(0, 0))
	equal(s, "the list", s.list(chat.Owner), []string{chat.ID})
	next.Messages = first.Messages
	s.write(storage.Key{Owner: chat.Owner, ID: "rival"}, next)
	equal(s, "messages, once a rival has them", s.read(draft).Messages, nil)
	s.check(s.db.Delete(s.Context(), draft))
	s.absent(chat, storage.ErrDeleted)

	next.Replaces = "never stored"
	s.write(storage.Key{Owner: chat.Owner, ID: "second"}, next)
	equal(s, "a draft that was never stored", s.read(storage.Key{Owner: chat.Owner, ID: next.Replaces}).Chat.ID, "second")

	draft.ID = "deleted"
	s.write(draft, first)
	s.check(s.db.Delete(s.Context(), draft))
	next.Replaces = draft.ID
	s.is("a draft that was deleted", s.writeErr(storage.Key{Owner: chat.Owner, ID: "third"}, next), storage.ErrDeleted)
}

func (s suite) claim(holder string, length time.Duration) []storage.Key {
	s.Helper()
	keys, err := s.db.Claim(s.Context(), storage.Lease{Holder: holder, Until: time.Now().Add(length)})
	s.check(err)
	return keys
}

func (s suite) leases() {
	write := func(holder string, unfinished bool) {
		batch := root(0, 1)
		batch.Unfinished = unfinished
		batch.Lease = storage.Lease{Holder: holder, Until: time.Now().Add(time.Hour)}
		batch.Messages = []storage.Message{{ID: holder, Data: []byte("text"), Lease: batch.Lease}}
		s.write(chat, batch)
	}
	write("one", true)
	write("two", true)
	equal(s, "while it is held", s.claim("two", time.Hour), nil)
	equal(s, "given up", s.claim("one", -time.Minute), []storage.Key{chat})
	for _, m := range s.read(chat).Messages {
		equal(s, "the message of "+m.ID+" is held", m.Lease.Until.After(time.Now()), m.ID == "two")
	}
	equal(s, "picked up", s.claim("two", time.Hour), []storage.Key{chat})
	equal(s, "its old holder", s.claim("one", time.Hour), nil)
	write("one", false)
	equal(s, "finished", s.claim("two", time.Hour), nil)

	batch := root(0, 1)
	batch.Unfinished = true
	s.write(chat, batch)
	equal(s, "written without a lease", s.claim("two", time.Hour), []storage.Key{chat})
}

func (s suite) arguments() {
	s.write(chat, root(0, 1))
	for _, text := range []string{"", "a\x00", "\xff", strings.Repeat("x", storage.MaxText+1)} {
		s.is("an owner", s.writeErr(storage.Key{Owner: text, ID: "id"}, root(0, 1)), storage.ErrInvalid)
		s.is("an id", s.writeErr(storage.Key{Owner: "alice", ID: text}, root(0, 1)), storage.ErrInvalid)
		s.is("a title", s.db.Rename(s.Context(), chat, text), storage.ErrInvalid)
		s.absent(storage.Key{Owner: "alice", ID: text}, storage.ErrNotFound)
	}
	_, err := s.db.List(s.Context(), "alice", storage.ListOptions{After: "?"})
	s.is("a cursor", err, storage.ErrInvalid)
	_, err = s.db.Stat(s.Context(), storage.Key{Owner: "alice", ID: "unknown"})
	equal(s, "an unknown chat counts as deleted", errors.Is(err, storage.ErrDeleted), false)
}
