package main

import (
	"slices"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// A screen is what one browser shows of a chat. It lasts for one response.
type screen struct {
	path                   string
	snap                   *store.Snapshot
	messages, footer, stop *node
	digests                digests
}

func newScreen(path string, snap *store.Snapshot) *screen {
	s := &screen{path: path, messages: &node{id: "messages", html: execute("messages", nil)}}
	s.draw(snap, 0)
	return s
}

// draw renders the messages from an index on, and returns the nodes that they replace.
func (s *screen) draw(snap *store.Snapshot, from int) (replaced []*node) {
	replaced = slices.Clone(s.messages.children[from:])
	drawn := messageNodes(s.messages.id, snap.Conversation(), from, replaced)
	s.messages.children = append(s.messages.children[:from], drawn...)
	s.digests = s.digests[:from].extend(drawn)
	s.snap, s.footer, s.stop = snap, footerNode(s.path, snap.View()), stopNode(s.path, snap.View())
	return replaced
}

// resume returns the update for a page that another response, or instance, left at a bookmark.
func (s *screen) resume(bookmark string) update {
	u := update{Bookmark: s.digests.bookmark(), Connection: connectionOf(s.snap)}
	from := s.digests.shared(bookmark)
	u.diffChildren(s.messages.id, from, nil, s.messages.children[from:], false)
	u.diff(nil, s.footer)
	u.diff(nil, s.stop)
	return u
}

// advance moves on to a later snapshot of the same store.
func (s *screen) advance(snap *store.Snapshot) (u update, changed bool) {
	old, from := *s, firstChanged(s.snap, snap)
	replaced := s.draw(snap, from)
	u = update{Bookmark: s.digests.bookmark(), Connection: connectionOf(snap)}
	u.diffChildren(s.messages.id, from, replaced, s.messages.children[from:], true)
	u.diff(old.footer, s.footer)
	u.diff(old.stop, s.stop)
	return u, len(u.Elements) > 0 || len(u.Lists) > 0 || u.Connection != connectionOf(old.snap)
}

// firstChanged returns the index of the first message that may look different.
func firstChanged(old, now *store.Snapshot) int {
	changes := now.ChangesSince(old)
	first := old.Messages().Len()
	for _, change := range changes.Messages {
		first = min(first, change.Index)
	}
	// How a turn ended shows on its last message, which itself need not change.
	first = max(first-1, 0)
	for _, change := range changes.Agents {
		if i, ok := messageWithCall(now.Messages(), change.New.CallID); ok {
			first = min(first, i)
		}
	}
	return first
}

func messageWithCall(messages reducer.List[*reducer.Message], callID string) (index int, ok bool) {
	for i := messages.Len() - 1; i >= 0; i-- {
		for _, part := range messages.At(i).Parts().All() {
			if call, isCall := part.(reducer.ToolPart); isCall && call.CallID == callID {
				return i, true
			}
		}
	}
	return 0, false
}
