// Package storagetest checks that a back end keeps the contract of [storage.Storage].
package storagetest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evestore/evestore/storage"
)

// Run runs the suite as subtests. open returns a storage that is empty, for one of them.
func Run(t *testing.T, open func(*testing.T) storage.Storage) {
	t.Helper()
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"a chat reads back as it was written", suite.roundTrip},
		{"writes that repeat or overlap count once", suite.overlap},
		{"writers of one chat need no leader", suite.race},
		{"a hole is refused, and the batch with it", suite.hole},
		{"finished previews go", suite.previews},
		{"a read may begin at a position", suite.readFrom},
		{"a gap lasts until it is filled", suite.gaps},
		{"messages are replaced and settled", suite.messages},
		{"the summary follows the furthest writer", suite.summary},
		{"the list has pages, newest first", suite.pages},
		{"every call is bound to its owner", suite.owners},
		{"a deleted chat stays deleted", suite.deletion},
		{"a draft leads to the chat that replaced it", suite.drafts},
		{"unfinished chats pass from holder to holder", suite.leases},
		{"bad arguments are refused", suite.arguments},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(suite{T: t, db: open(t)}) })
	}
}

type suite struct {
	*testing.T
	db storage.Storage
}

var (
	chat  = storage.Key{Owner: "alice", ID: "chat"}
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

// lines returns the chunk of the lines from one position up to another.
func lines(from, to int) storage.Chunk {
	chunk := storage.Chunk{Position: from}
	for position := from; position < to; position++ {
		chunk.Text = fmt.Appendf(chunk.Text, "line %d\n", position)
	}
	return chunk
}

// root returns a batch that has the root's lines from one position up to another.
func root(from, to int) *storage.Batch {
	stream := storage.Stream{From: from, Position: to}
	if from < to {
		stream.Chunks = []storage.Chunk{lines(from, to)}
	}
	return &storage.Batch{Streams: []storage.Stream{stream}, Summary: storage.Summary{ActiveAt: epoch}}
}

func textOf(stream storage.Stream) (text string) {
	for _, chunk := range stream.Chunks {
		text += string(chunk.Text)
	}
	return text
}

// asText spares the comparison of megabytes byte by byte.
var asText = cmp.Transformer("text", func(c storage.Chunk) string { return fmt.Sprint(c.Position, c.Preview, string(c.Text)) })

func equal[T any](s suite, what string, got, want T) {
	s.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), asText); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s suite) is(what string, err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Errorf("%s: got the error %v, want %v", what, err, want)
	}
}

func (s suite) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) write(key storage.Key, batch *storage.Batch) int64 {
	s.Helper()
	revision, err := s.db.Write(s.Context(), key, batch)
	s.check(err)
	return revision
}

func (s suite) writeErr(key storage.Key, batch *storage.Batch) error {
	_, err := s.db.Write(s.Context(), key, batch)
	return err
}

func (s suite) read(key storage.Key) *storage.Content {
	s.Helper()
	content, err := s.db.Read(s.Context(), key, nil)
	s.check(err)
	return content
}

func (s suite) list(owner string) (ids []string) {
	s.Helper()
	page, err := s.db.List(s.Context(), owner, storage.ListOptions{})
	s.check(err)
	for _, chat := range page.Chats {
		ids = append(ids, chat.ID)
	}
	return ids
}

// absent checks that no call finds a chat.
func (s suite) absent(key storage.Key, want error) {
	s.Helper()
	_, err := s.db.Read(s.Context(), key, nil)
	s.is("Read", err, want)
	_, err = s.db.Stat(s.Context(), key)
	s.is("Stat", err, want)
	s.is("Rename", s.db.Rename(s.Context(), key, "Mine"), want)
	s.is("Delete", s.db.Delete(s.Context(), key), want)
}
