package observe

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

// commit is the one way in for lines, from whichever request or archive. It only
// folds them, and returns how many were new. What follows from them waits for review.
func (n *node) commit(lines []event.Line) (added int) {
	t := n.tree
	for i := range lines {
		line := &lines[i]
		if !n.reducer.Apply(*line) {
			continue
		}
		added++
		n.interrupted = false
		t.needsReview(n)
		if n == t.root {
			t.record(line)
		}
	}
	return added
}

func (t *Tree) record(line *event.Line) {
	phase := t.root.reader.phase
	if t.opts.KeepEvents && phase.Reading() {
		t.journal.addEvents(line.Events)
	}
	if phase != Live || line.Kind != event.LineCommit {
		return
	}
	turnSettled := t.journal.addMilestones(line.Events)
	if turnSettled && t.opts.KeepTurns {
		t.journal.states = append(t.journal.states, t.capture())
	}
}

// setInterrupted closes, or opens again, all that a session had left open.
func (n *node) setInterrupted(interrupted bool) {
	if n.interrupted != interrupted {
		n.interrupted = interrupted
		n.reducer.SetGone(interrupted)
		n.tree.needsReview(n)
	}
}

func (t *Tree) needsReview(n *node) {
	if !n.unreviewed {
		n.unreviewed = true
		t.unreviewed = append(t.unreviewed, n)
	}
}

func (t *Tree) reviewAll() {
	// A review may add more.
	for next := 0; next != len(t.unreviewed); next++ {
		t.unreviewed[next].review()
	}
	clear(t.unreviewed)
	t.unreviewed = t.unreviewed[:0]
}

// review acts on a session's new lines: the children that it has opened or hinted
// at, whether it is working, and whether it has ended.
func (n *node) review() {
	if !n.unreviewed {
		return
	}
	n.unreviewed = false
	old := n.seen
	n.seen = n.reducer.Conversation().View()
	for _, change := range n.seen.LinksSince(old) {
		n.updateLink(change)
	}
	n.tree.startDeciding()
	n.markDirty()

	if n.seen.Session().Status == view.StatusEnded {
		n.reader.end()
		return
	}
	n.reader.policy.review()
}
