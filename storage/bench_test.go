package storage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
)

func serveLines(b *testing.B, opts *evetest.Options, lines []string) *client.Client {
	b.Helper()
	server := evetest.NewServer(opts)
	b.Cleanup(server.Close)
	server.AddSession("root").Append(lines...)
	return Must(client.New(server.URL, nil))
}

// BenchmarkKeepTurn sends a message, waits for the reply, and waits until that is saved.
func BenchmarkKeepTurn(b *testing.B) {
	stores := map[int]*store.Store{}
	for _, turns := range []int{10, 10_000} {
		stores[turns] = Observe(b, serveLines(b, nil, Turns(turns).Lines), store.Options{SessionID: "root", Storage: openDB(b)})
		Send(b, stores[turns], "hello")
		Check(stores[turns].Flush(b.Context()))
	}
	for _, turns := range []int{10, 10_000} {
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			for b.Loop() {
				Send(b, stores[turns], "hello")
				Check(stores[turns].Flush(b.Context()))
			}
		})
	}
}

func BenchmarkReopen(b *testing.B) {
	for _, shape := range []struct {
		name string
		rec  evetest.Recording
	}{
		{"turns/100", evetest.Recording{Root: Turns(100).Lines}},
		{"turns/1000", evetest.Recording{Root: Turns(1000).Lines}},
		{"children/200", Tree(200, 1)},
		{"children/2000", Tree(2000, 1)},
	} {
		server, c := Serve(b, evetest.Options{})
		server.Play("root", shape.rec, 0)
		opts := &store.Options{SessionID: "root", Storage: openDB(b)}
		archive := archiveOf(Must(store.Load(b.Context(), c, opts)))
		server.Close()
		b.Run(shape.name+"/archive", func(b *testing.B) {
			for b.Loop() {
				Must(store.Restore(nil, strings.NewReader(archive), nil))
			}
		})
		b.Run(shape.name+"/storage", func(b *testing.B) {
			for b.Loop() {
				Check(store.New(nil, opts).Close())
			}
		})
	}
}

// BenchmarkList reads a page from the middle of one owner's list.
func BenchmarkList(b *testing.B) {
	for _, chats := range []int{100, 100_000} {
		db := openDB(b)
		for i := range chats {
			summary := storage.Summary{Title: fmt.Sprint("Chat ", i), ActiveAt: time.Unix(int64(i*7919%chats), 0)}
			Must(db.Write(b.Context(), storage.Key{Owner: alice.ID, ID: fmt.Sprint(i)}, &storage.Batch{Streams: []storage.Stream{{}}, Summary: summary}))
		}
		opts := storage.ListOptions{Limit: 25}
		for range chats / 2 / opts.Limit {
			opts.After = Must(db.List(b.Context(), alice.ID, opts)).Next
		}
		b.Run(fmt.Sprint(chats), func(b *testing.B) {
			for b.Loop() {
				Must(db.List(b.Context(), alice.ID, opts))
			}
		})
	}
}
