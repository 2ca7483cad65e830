package reducer

import (
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
)

// A Chapter is a session's messages from one clear to the next.
type Chapter struct {
	Messages []*Message
	// ClearedAt is zero for the last chapter.
	ClearedAt time.Time
}

// History returns every message that the session has had, for audits: also those
// before a clear, and those of turns that the agent has since gone back on. Turns
// are in the order in which they began. It folds the lines again.
func (c *Conversation) History() []Chapter {
	var r Reducer
	chapters := []Chapter{{}}
	var ends []int // for each clear, how many turns had begun
	for line := range c.history.lines(event.Checkpoint{}, c.view.Position()) {
		r.Apply(*line)
		if at, cleared := clearIn(line); cleared {
			chapters[len(ends)].ClearedAt = at
			chapters = append(chapters, Chapter{})
			ends = append(ends, r.folder.Turns.Len())
		}
	}
	chapter := 0
	for i, turn := range r.Conversation().tables().Turns.All() {
		for chapter < len(ends) && i >= ends[chapter] {
			chapter++
		}
		chapters[chapter].Messages = r.layout.appendMessages(chapters[chapter].Messages, turn.ID)
	}
	return chapters
}

func clearIn(line *event.Line) (at time.Time, cleared bool) {
	for _, e := range line.Events {
		settled, ok := e.Data.(event.ContextSettled)
		if ok && settled.Kind == "clear" && settled.Outcome == event.Completed {
			return e.Meta.At.Time(), true
		}
	}
	return time.Time{}, false
}

// appendMessages appends those of a turn, whether or not it is in the conversation.
func (l *layout) appendMessages(messages []*Message, turnID string) []*Message {
	turn := *l.turn(turnID)
	turn.place = 1
	var alone layout
	alone.putTurn(persist.NewEdit(), &turn)
	for _, m := range alone.messages.All() {
		messages = append(messages, m)
	}
	return messages
}
