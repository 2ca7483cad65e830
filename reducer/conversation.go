package reducer

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
	"github.com/evestore/evestore/internal/title"
	"github.com/evestore/evestore/view"
)

// A Conversation is one session after some whole lines, with what is known of
// its descendants. The zero value is empty.
type Conversation struct {
	view         view.View
	messages     List[*Message]
	observations persist.Map[int, *Observation] // by row of the child
	history      history
}

var empty Conversation

// Of returns the conversation that saved events show.
func Of(events ...event.Event) (*Conversation, error) {
	var r Reducer
	err := r.Replay(events)
	return r.Conversation(), err
}

// View returns the session's state, for selectors.
func (c *Conversation) View() *view.View { return &c.view }

// Messages returns the messages since the last clear, oldest first.
func (c *Conversation) Messages() List[*Message] { return c.messages }

// Title returns the beginning of the first thing that a person said, as one short line.
func (c *Conversation) Title() string {
	for _, m := range c.messages.All() {
		if m.role != User {
			continue
		}
		text := m.Text()
		if file, ok := m.parts.Last().(FilePart); ok && text == "" {
			text = file.Filename
		}
		if short := title.Short(text); short != "" {
			return short
		}
	}
	return ""
}

// Continues reports whether c is old, or a later state that the same [Reducer] made.
// Every conversation continues one without lines.
func (c *Conversation) Continues(old *Conversation) bool {
	before := old.tables()
	now := c.tables()
	if before.Position == 0 {
		return true
	}
	return c.history.lineage == old.history.lineage && now.Position >= before.Position && now.Folded() >= before.Folded()
}

func (c *Conversation) tables() *fold.Tables { return fold.TablesOf(&c.view) }
