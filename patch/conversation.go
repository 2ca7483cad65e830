package patch

import (
	"github.com/evestore/evestore/internal/ops"
	"github.com/evestore/evestore/internal/selectors"
	"github.com/evestore/evestore/reducer"
)

func updateConversation(w *ops.Writer, old, now *reducer.Conversation, changes reducer.Changes) {
	updateMessages(w, changes.Messages)
	for _, change := range changes.Agents {
		updateAgent(w, change)
	}
	was := old.View()
	is := now.View()
	if is.SameFacts(was) {
		return
	}
	updatePresent(w, was, is)
	w.In(func() {
		for _, turnID := range is.FailuresChanged(was) {
			ops.Optional(w, turnID, selectors.TurnFailure(was, turnID), selectors.TurnFailure(is, turnID))
		}
	}, "turnFailures")
}

// An agent has the JSON that it has in a snapshot's.
type agent reducer.Agent

func (a agent) MarshalJSON() ([]byte, error) { return reducer.Agent(a).MarshalWithSelectors() }

func updateAgent(w *ops.Writer, c reducer.AgentChange) {
	old := c.Old.Observation
	now := c.New.Observation
	relinked := c.Old
	relinked.Observation = now
	switch {
	case c.Kind == reducer.Removed:
		w.Delete("agents", c.Old.SessionID)
	case relinked != c.New || old.Status == reducer.NotFollowed || now.Status == reducer.NotFollowed:
		ops.Set(w, agent(c.New), "agents", c.New.SessionID)
	default:
		w.In(func() {
			ops.Optional(w, "status", old.Status, now.Status)
			ops.Optional(w, "reason", old.Reason, now.Reason)
			ops.Optional(w, "key", old.Key, now.Key)
			ops.Required(w, "position", old.Position(), now.Position())
			ops.Required(w, "caughtUp", old.CaughtUp, now.CaughtUp)
			w.In(func() { updateConversation(w, old.Conversation, now.Conversation, c.Changes) }, "conversation")
		}, "agents", c.New.SessionID, "observation")
	}
}

func updateMessages(w *ops.Writer, changes []reducer.MessageChange) {
	for _, c := range changes {
		switch c.Kind {
		case reducer.Added:
			ops.Insert(w, "messages", c.Index, c.New)
		case reducer.Removed:
			w.Remove("messages", c.Index)
		case reducer.Changed:
			w.At("messages", c.Index, func() { updateMessage(w, c) })
		}
	}
}

func updateMessage(w *ops.Writer, message reducer.MessageChange) {
	ops.Required(w, "role", message.Old.Role(), message.New.Role())
	ops.Required(w, "metadata", message.Old.Metadata(), message.New.Metadata())
	for _, c := range message.Parts {
		switch c.Kind {
		case reducer.Added:
			ops.Insert(w, "parts", c.Index, c.New)
		case reducer.Removed:
			w.Remove("parts", c.Index)
		case reducer.Changed:
			w.At("parts", c.Index, func() { updatePart(w, c) })
		}
	}
}

func updatePart(w *ops.Writer, c reducer.PartChange) {
	_, isCall := c.New.(reducer.ToolPart)
	switch {
	case c.Appended == "":
		ops.Members(w, c.Old, c.New)
	case isCall:
		w.Append("inputText", c.Appended)
	default:
		w.Append("text", c.Appended)
	}
}
