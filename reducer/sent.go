package reducer

import (
	"strconv"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
	"github.com/evestore/evestore/internal/title"
	"github.com/evestore/evestore/view"
)

func userMessageID(deliveryID string) string { return deliveryID + ":user" }

// userMessage renders what a delivery sent.
func userMessage(e persist.Edit, d *fold.Delivery) *Message {
	return &Message{
		id:     userMessageID(d.ID),
		role:   User,
		status: Complete,
		turnID: d.Intake.TurnID,
		at:     d.StartedAt,
		parts:  userParts(e, d.Intake.Parts, TextDone),
		rare:   &rareMessage{sender: d.Principal, deliveryID: d.ID},
	}
}

func userParts(e persist.Edit, sent []event.UserPart, state TextState) (parts List[Part]) {
	for i, p := range sent {
		var part Part = TextPart{Text: p.Text, State: state}
		if p.Kind != event.ContentText {
			part = FilePart{MediaType: p.MediaType, Filename: p.Filename, Size: p.Size, URL: p.URL}
		}
		parts.items.Set(e, int64(i), part)
	}
	return parts
}

func importedMessages(e persist.Edit, d *fold.Delivery) []*Message {
	messages := make([]*Message, len(d.Intake.History))
	for i, old := range d.Intake.History {
		id := d.ID + ":imported:" + strconv.Itoa(i)
		messages[i] = &Message{
			id: id, role: Role(old.Role), status: Complete, at: d.StartedAt,
			parts: listOf(e, importedParts(id, old)...), rare: &rareMessage{historyID: old.ID, imported: true},
		}
	}
	return messages
}

func importedParts(messageID string, m event.ImportedMessage) (parts []Part) {
	if m.Parts == nil {
		return []Part{TextPart{Text: m.Text, State: TextDone}}
	}
	byUser := Role(m.Role) == User
	step, calledTool := 0, false // text after a tool call begins a new step
	for i, p := range m.Parts {
		switch {
		case p.Type == "text" && byUser:
			parts = append(parts, TextPart{Text: p.Text, State: TextDone})
		case p.Type == "file" && byUser:
			parts = append(parts, FilePart{p.MediaType, p.Filename, p.Size, p.URL})
		case p.Type == "text":
			if calledTool {
				step, calledTool = step+1, false
			}
			parts = append(parts, TextPart{Text: p.Text, State: TextDone, StepIndex: event.Some(step)})
		case p.Type == "tool" && !byUser:
			tool := ToolPart{
				CallID: messageID + ":tool:" + strconv.Itoa(i), Kind: event.CallTool, Name: p.Name, Label: title.Of(p.Name),
				State: view.CallCompleted, StepIndex: step, Input: p.Input, Output: p.Output,
			}
			if p.Input == "" || p.Input == "null" {
				tool.Input = "{}"
			}
			if p.Error.Valid {
				tool.State, tool.Output, tool.Error = view.CallFailed, "", event.ErrorInfo{Code: "tool_error", Message: p.Error.Value}
			}
			parts, calledTool = append(parts, tool), true
		}
	}
	return parts
}
