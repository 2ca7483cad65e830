package storagetest

import (
	"strings"
	"sync"

	"github.com/evestore/evestore/storage"
)

func (s suite) roundTrip() {
	odd := storage.Chunk{Position: 7, Text: []byte("\x00\xff'\"\\\r\n")}
	large := storage.Chunk{Position: 9, Text: []byte(strings.Repeat("x", 9<<20) + "\n")}
	long := strings.Repeat("child", 2000)
	batch := root(0, 3)
	batch.Streams = append(batch.Streams,
		storage.Stream{Path: []string{"a"}, Key: `["local","a"]`, Position: 12, Chunks: []storage.Chunk{lines(0, 2), odd, large}},
		storage.Stream{Path: []string{"a", long}, Position: 1, Chunks: []storage.Chunk{lines(0, 1)}},
		storage.Stream{Path: []string{"a", long, "\x00"}, Gap: "expired"},
	)
	batch.Summary = storage.Summary{Title: "Été", ActiveAt: epoch, Working: true, NeedsAnswer: true, Ended: true}
	batch.Unfinished = true
	revision := s.write(chat, batch)

	want := storage.Chat{ID: chat.ID, Summary: batch.Summary, Revision: revision}
	equal(s, "content", s.read(chat), &storage.Content{Chat: want, Unfinished: true, Streams: batch.Streams})
	got, err := s.db.Stat(s.Context(), chat)
	s.check(err)
	equal(s, "Stat", got, want)
	equal(s, "the next revision", s.write(chat, root(3, 4)), revision+1)
}

func (s suite) overlap() {
	for _, span := range [][2]int{{0, 4}, {0, 4}, {2, 7}, {0, 3}, {7, 9}, {0, 10}} {
		s.write(chat, root(span[0], span[1]))
	}
	stream := s.read(chat).Streams[0]
	equal(s, "position", stream.Position, 10)
	equal(s, "lines", textOf(stream), string(lines(0, 10).Text))
}

func (s suite) race() {
	const end = 60
	var writers sync.WaitGroup
	for step := 1; step <= 4; step++ {
		writers.Go(func() {
			for from := 0; from < end; from += step {
				s.is("Write", s.writeErr(chat, root(from, from+step)), nil)
			}
		})
	}
	writers.Wait()
	equal(s, "lines", textOf(s.read(chat).Streams[0]), string(lines(0, end).Text))
	equal(s, "list", s.list(chat.Owner), []string{chat.ID})
}

func (s suite) hole() {
	s.is("a new chat", s.writeErr(chat, root(1, 2)), storage.ErrBehind)
	s.absent(chat, storage.ErrNotFound)
	s.write(chat, root(0, 2))
	before := s.read(chat)
	batch := root(2, 5)
	batch.Streams = append(batch.Streams, storage.Stream{Path: []string{"a"}, From: 1, Position: 2})
	s.is("a child", s.writeErr(chat, batch), storage.ErrBehind)
	equal(s, "content", s.read(chat), before)
}

func (s suite) previews() {
	preview := func(from, to, number int) storage.Chunk {
		chunk := lines(from, to)
		chunk.Preview = number
		return chunk
	}
	write := func(from, to int, open []int, chunks ...storage.Chunk) {
		batch := root(from, to)
		batch.Streams[0].Chunks = chunks
		batch.Streams[0].Previews = open
		s.write(chat, batch)
	}
	write(0, 4, []int{2, 4}, lines(0, 1), preview(1, 3, 2), preview(3, 4, 4))
	write(4, 6, []int{2, 4}, preview(4, 5, 2), preview(5, 6, 4))
	equal(s, "while they are open", textOf(s.read(chat).Streams[0]), string(lines(0, 6).Text))
	write(6, 7, []int{4}, lines(6, 7))
	write(0, 4, []int{2}, lines(0, 1), preview(1, 3, 2)) // a writer that is behind
	equal(s, "afterwards", s.read(chat).Streams[0].Chunks, []storage.Chunk{lines(0, 1), preview(3, 4, 4), preview(5, 6, 4), lines(6, 7)})
}

func (s suite) readFrom() {
	s.write(chat, root(0, 3))
	s.write(chat, root(3, 6))
	s.write(chat, root(6, 9))
	for have := range 11 {
		content, err := s.db.Read(s.Context(), chat, func([]string) int { return have })
		s.check(err)
		equal(s, "position", content.Streams[0].Position, 9)
		if text := textOf(content.Streams[0]); !strings.HasSuffix(text, string(lines(have, 9).Text)) {
			s.Errorf("from %d: %q", have, text)
		}
	}
}

func (s suite) gaps() {
	write := func(position int, key, gap string) storage.Stream {
		batch := root(0, 1)
		batch.Streams = append(batch.Streams, storage.Stream{Path: []string{"a"}, Key: key, Position: position, Gap: gap})
		s.write(chat, batch)
		return s.read(chat).Streams[1]
	}
	equal(s, "recorded", write(2, "key", "expired").Gap, "expired")
	equal(s, "from a writer that is behind", write(1, "", "").Gap, "expired")
	equal(s, "filled", write(3, "", ""), storage.Stream{Path: []string{"a"}, Key: "key", Position: 3})
	equal(s, "recorded by a writer that is behind", write(2, "", "expired").Gap, "")
}

func (s suite) messages() {
	sending := storage.Message{ID: "a", Data: []byte("sending"), Lease: storage.Lease{Holder: "one", Until: epoch}}
	failed := storage.Message{ID: "a", Data: []byte("failed\x00")}
	other := storage.Message{ID: "b", Data: []byte("other")}
	write := func(position int, settled []string, messages ...storage.Message) []storage.Message {
		batch := root(0, position)
		batch.Messages = messages
		batch.Settled = settled
		s.write(chat, batch)
		return s.read(chat).Messages
	}
	equal(s, "added", write(2, nil, sending), []storage.Message{sending})
	equal(s, "replaced by a writer that is behind", write(1, nil, failed), []storage.Message{failed})
	equal(s, "settled", write(2, []string{"a", "unknown"}, other), []storage.Message{other})
}
