package trace

import "github.com/evestore/evestore/reducer"

// Of returns the span of a conversation's session. Its ID is empty, since a stream
// does not name its own session.
func Of(c *reducer.Conversation) *Span { return new(Follower).Follow("", c) }

// A Follower makes the traces of successive states of a conversation. The zero value
// is ready. It is for one goroutine at a time.
type Follower struct {
	root *session
}

// Follow returns what [Of] does, with the root's spans in the named session. It shares
// with the last result every span in which nothing happened, and takes time in
// proportion to the change. Given another session or an earlier state, it starts again.
func (f *Follower) Follow(sessionID string, c *reducer.Conversation) *Span {
	if f.root == nil || f.root.id != sessionID || !f.root.continuedBy(c) {
		f.root = newSession(sessionID, "")
	}
	return f.root.advance(c)
}
