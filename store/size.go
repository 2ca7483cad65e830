package store

import (
	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/reducer"
)

// What a pool's store holds beside its conversations, as measured: for itself, and for
// the reader and the reducer of each child. A keeper adds its own records of them.
const (
	storeOverhead, childOverhead = 5000, 1600
	keeperOverhead, keptOverhead = 2000, 200
)

// size estimates the bytes of memory that a store holds while it is idle.
func (s *Store) size() int {
	snap := s.Snapshot()
	trees := treeSizes{counted: map[*reducer.Conversation]bool{}}
	trees.add(snap.conversation)
	children := len(trees.counted)
	size := storeOverhead + trees.bytes + children*childOverhead + s.unsentBytes()
	if snap.kept {
		size += keeperOverhead + children*keptOverhead
	}
	return size
}

// treeSizes counts a child once, however many links lead to it.
type treeSizes struct {
	counted map[*reducer.Conversation]bool
	bytes   int
}

func (t *treeSizes) add(c *reducer.Conversation) {
	t.bytes += c.Size()
	for agent := range c.Agents() {
		child := agent.Observation.Conversation
		if child.View().Position() > 0 && !t.counted[child] {
			t.counted[child] = true
			t.add(child)
		}
	}
}

// unsentBytes is the size of the failed messages, which are kept whole for Retry.
func (s *Store) unsentBytes() (size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, cmd := range s.chat.queue.commands {
		size += max(messageBytes(cmd.given), messageBytes(cmd.outgoing)) // they share what PrepareSend left alone
	}
	return size
}

func messageBytes(m client.Message) (size int) {
	for _, part := range m.Parts {
		switch part := part.(type) {
		case client.TextPart:
			size += len(part)
		case client.FilePart:
			size += len(part.Data) + len(part.URL)
		}
	}
	return size
}
