package store

import (
	"bytes"
	"slices"
	"strconv"
	"time"

	"github.com/evestore/evestore/internal/marker"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/storage"
)

// A ledger is what storage is known to have of a chat.
type ledger struct {
	// conversation is wholly stored. It is nil after a load.
	conversation *reducer.Conversation
	streams      map[string]streamMark // by pathKey
	id           string
	summary      storage.Summary
	unfinished   bool
}

type streamMark struct {
	position int
	gap      string
}

func pathKey(path []string) string {
	var key []byte
	for _, id := range path {
		key = strconv.AppendQuote(key, id)
	}
	return string(key)
}

func (l *ledger) reset(content *storage.Content) {
	*l = ledger{id: content.Chat.ID, summary: content.Chat.Summary, unfinished: content.Unfinished}
	l.mark(content.Streams)
}

func (l *ledger) mark(streams []storage.Stream) {
	if l.streams == nil {
		l.streams = map[string]streamMark{}
	}
	for _, s := range streams {
		if key := pathKey(s.Path); s.Position >= l.streams[key].position {
			l.streams[key] = streamMark{position: s.Position, gap: s.Gap}
		}
	}
}

// record follows a batch that has been written, or nil if there was no need of one.
func (l *ledger) record(now *capture, batch *storage.Batch) {
	if !now.exists {
		return
	}
	l.conversation = now.conversation
	if batch == nil {
		return
	}
	l.mark(batch.Streams)
	l.id = now.key.ID
	l.summary = batch.Summary
	l.unfinished = batch.Unfinished
}

func (l *ledger) changesList(batch *storage.Batch) bool {
	return batch.Summary != l.summary || batch.Replaces != ""
}

// batch returns what storage lacks, or nil.
func (l *ledger) batch(now *capture, s *survey) (*storage.Batch, error) {
	if !now.exists || now.readOnly {
		return nil, nil
	}
	root, changed := l.stream(nil, now.conversation, string(now.gone))
	batch := &storage.Batch{Streams: []storage.Stream{root}, Revive: now.imports, Settled: now.outbox.settled}
	walkChanged(l.conversation, now.conversation, nil, func(path []string, o reducer.Observation) {
		if child, changed := l.stream(path, o.Conversation, l.gapOf(path, o)); changed {
			child.Key = o.Key
			batch.Streams = append(batch.Streams, child)
		}
	})
	grows := changed || len(batch.Streams) > 1

	batch.Summary = l.summaryOf(now, s)
	batch.Unfinished = s.business(now) != quiet || !now.treeRead && (grows || l.unfinished)
	if now.key.ID != l.id && now.key.ID != now.draftID {
		batch.Replaces = now.draftID
	}
	var err error
	batch.Messages, err = now.outbox.encode()
	same := batch.Summary == l.summary && batch.Unfinished == l.unfinished && now.key.ID == l.id
	if same && !grows && len(batch.Messages)+len(batch.Settled) == 0 {
		return nil, err
	}
	return batch, err
}

// gapOf keeps a recorded gap until it is known to have closed.
func (l *ledger) gapOf(path []string, o reducer.Observation) string {
	gap := string(observe.GapOf(o))
	mark := l.streams[pathKey(path)]
	if gap == "" && !o.CaughtUp && o.Position() == mark.position {
		return mark.gap
	}
	return gap
}

// stream returns what storage lacks of one session, and whether that is anything.
func (l *ledger) stream(path []string, c *reducer.Conversation, gap string) (s storage.Stream, changed bool) {
	mark := l.streams[pathKey(path)]
	position := c.View().Position()
	s = storage.Stream{
		Path:     path,
		From:     min(mark.position, position),
		Position: position,
		Gap:      gap,
		Chunks:   chunksOf(c, mark.position),
		Previews: c.Previews(),
	}
	return s, position > mark.position || position == mark.position && gap != mark.gap
}

func (l *ledger) summaryOf(now *capture, s *survey) storage.Summary {
	summary := storage.Summary{
		Title:       l.summary.Title,
		ActiveAt:    l.summary.ActiveAt,
		Working:     s.business(now) == working,
		NeedsAnswer: needsAnswer(now.conversation.View()),
		Ended:       now.over,
	}
	if summary.Title == "" {
		summary.Title = titleOf(now.conversation, now.outbox)
	}
	if at := activeAt(now); at.After(summary.ActiveAt) {
		summary.ActiveAt = at
	}
	if summary.ActiveAt.IsZero() {
		summary.ActiveAt = toMillisecond(time.Now())
	}
	return summary
}

// walkChanged visits, parents first, the descendants that differ between two states.
func walkChanged(old, now *reducer.Conversation, path []string, visit func([]string, reducer.Observation)) {
	for was, is := range now.AgentsSince(old) {
		path := append(slices.Clip(path), is.SessionID)
		visit(path, is.Observation)
		walkChanged(was.Observation.Conversation, is.Observation.Conversation, path, visit)
	}
}

func positionAt(c *reducer.Conversation, path []string) int {
	for _, id := range path {
		agent, ok := c.Agent(id)
		if !ok {
			return 0
		}
		c = agent.Observation.Conversation
	}
	return c.View().Position()
}

// chunkSize ends a chunk, at the end of the line that reaches it.
const chunkSize = 256 << 10

func chunksOf(c *reducer.Conversation, from int) (chunks []storage.Chunk) {
	var last *storage.Chunk
	next := 0
	for line := range c.KeptLines(from) {
		if last == nil || line.Position != next || line.Preview != last.Preview || len(last.Text) >= chunkSize {
			chunks = append(chunks, storage.Chunk{Position: line.Position, Preview: line.Preview})
			last = &chunks[len(chunks)-1]
		}
		last.Text = append(append(last.Text, line.Text...), '\n')
		next = line.Position + 1
	}
	return chunks
}

// keptOf makes a stream of stored chunks again.
func keptOf(s storage.Stream) observe.Kept {
	const markerSize = 48
	size := markerSize
	for _, chunk := range s.Chunks {
		size += markerSize + len(chunk.Text)
	}
	text := make([]byte, 0, size)
	next := 0
	for _, chunk := range s.Chunks {
		text = append(marker.Append(text, next, chunk.Position), chunk.Text...)
		next = chunk.Position + bytes.Count(chunk.Text, []byte("\n"))
	}
	text = marker.Append(text, next, s.Position)
	return observe.Kept{Path: s.Path, Key: s.Key, Stream: bytes.NewReader(text), Position: s.Position, Gap: s.Gap}
}

// A backlog is how much a batch holds.
type backlog struct{ lines, messages, bytes int }

func backlogOf(batch *storage.Batch) (b backlog) {
	if batch == nil {
		return b
	}
	for _, s := range batch.Streams {
		b.lines += s.Position - s.From
		for _, chunk := range s.Chunks {
			b.bytes += len(chunk.Text)
		}
	}
	for _, m := range batch.Messages {
		b.messages++
		b.bytes += len(m.Data)
	}
	return b
}
