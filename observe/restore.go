package observe

import (
	"fmt"
	"iter"

	"github.com/evestore/evestore/event"
)

// Replay gives the root saved events, before any reading.
func (t *Tree) Replay(events []event.Event) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.needsReview(t.root)
	return t.root.reducer.Replay(events)
}

// Restore gives a session lines that were read before, so that reading continues
// from there. The path is the one that [reducer.Conversation.Walk] gives, and is
// empty for the root. Parents come first. It returns the position after the lines.
func (t *Tree) Restore(path []string, key string, batches iter.Seq2[[]event.Line, error]) (position int, err error) {
	n, err := t.nodeAt(path, key)
	if err != nil {
		return 0, err
	}
	for lines, err := range batches {
		if err != nil {
			return 0, err
		}
		position = lines[len(lines)-1].Next.Position
		if n != nil {
			t.mu.Lock()
			n.commit(lines)
			t.mu.Unlock()
		}
	}
	return position, nil
}

// nodeAt finds or makes the node at a path. It is nil if the path has a cycle.
func (t *Tree) nodeAt(path []string, key string) (*node, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := t.root
	for i, id := range path {
		n.review()
		l := n.linksByID[id]
		last := i == len(path)-1
		if l == nil || l.to == nil && !l.cycle && !last {
			return nil, fmt.Errorf("no session opened the child %q", id)
		}
		if l.to == nil && !l.cycle {
			t.addNode(l)
			if key != "" {
				t.identify(l.to, key)
			}
		}
		if l.cycle {
			return nil, nil
		}
		n = l.to
	}
	return n, nil
}
