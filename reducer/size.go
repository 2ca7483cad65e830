package reducer

import (
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
	"github.com/evestore/evestore/view"
)

// Size estimates the bytes of memory that the session holds, without its children.
func (c *Conversation) Size() int {
	t := c.tables()
	size := persist.SizeOf[Conversation]() + c.history.size() + t.Size()
	size += t.Turns.Len() * (persist.SizeOf[turnLayout]() + persist.SizeOf[group]() + turnOverhead)
	size += t.Deliveries.Len() * persist.SizeOf[group]()
	// The layout keeps the messages that a clear has hidden, too.
	messages := max(c.messages.Len(), t.Deliveries.Len()+t.Turns.Len())
	imported := max(messages-2*t.Deliveries.Len(), 0)
	size += messages * (persist.SizeOf[Message]() + messageOverhead)
	size += (t.Deliveries.Len() + imported) * (persist.SizeOf[rareMessage]() + persist.SizeOf[TextPart]())
	size += imported * (persist.SizeOf[event.ImportedMessage]() + persist.SizeOf[event.UserPart]())
	size += (t.Parts.Len() + t.Previews.Len()) * (persist.SizeOf[TextPart]() + partOverhead)
	size += t.Calls.Len() * (persist.SizeOf[ToolPart]() + partOverhead)
	size += t.Interactions.Len() * persist.SizeOf[view.Interaction]()
	return size + c.observations.Size() + c.observations.Len()*persist.SizeOf[Observation]()
}

// What ids, maps and lists add to each, as measured.
const turnOverhead, messageOverhead, partOverhead = 160, 64, 32

func (h *history) size() int {
	size := (h.bytes+h.copied)*17/16 + h.facts.Size()
	for _, lines := range h.progress.All() {
		size += cap(lines) * persist.SizeOf[storedLine]()
	}
	return size
}

// copiedBytes estimates the text of a commit that cannot be a slice of its line,
// because it has escapes. A call's input and output stay as they were written.
func copiedBytes(line *event.Line, text string) (size int) {
	if !strings.Contains(text, `\`) {
		return 0
	}
	for i := range line.Events {
		e := &line.Events[i]
		var verbatim event.JSON
		switch data := e.Data.(type) {
		case event.CallRequested:
			verbatim = data.Input
		case event.CallSettled:
			verbatim = data.Output
		}
		size += unescapedLen(string(e.Raw)) - unescapedLen(string(verbatim))
	}
	return size
}

// unescapedLen is 0 for text without escapes.
func unescapedLen(text string) int {
	escapes := strings.Count(text, `\`)
	if escapes == 0 {
		return 0
	}
	return len(text) - escapes
}
