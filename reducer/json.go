package reducer

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/selectors"
	"github.com/evestore/evestore/view"
)

// The wire types have the shapes of eve's TypeScript types. They nest directly,
// so that a tree of any depth is written in one pass.

// A wirePart is the JSON form of one part.
type wirePart interface{ isWirePart() }

type wireText struct {
	Type      string    `json:"type"`
	ID        string    `json:"id,omitzero"`
	Text      string    `json:"text"`
	State     TextState `json:"state,omitzero"`
	StepIndex *int      `json:"stepIndex,omitzero"`
}

type wireFile struct {
	Type      string                `json:"type"`
	MediaType string                `json:"mediaType,omitzero"`
	Filename  string                `json:"filename,omitzero"`
	Size      event.Optional[int64] `json:"size,omitzero"`
	URL       string                `json:"url,omitzero"`
}

type wireTool struct {
	Type         string            `json:"type"`
	CallID       string            `json:"callId"`
	Kind         event.CallKind    `json:"kind"`
	Name         string            `json:"name"`
	Label        string            `json:"label"`
	State        view.CallState    `json:"state"`
	StepIndex    int               `json:"stepIndex"`
	Hidden       bool              `json:"hidden,omitzero"`
	ParentCallID string            `json:"parentCallId,omitzero"`
	InputText    *string           `json:"inputText,omitzero"`
	Input        event.JSON        `json:"input,omitzero"`
	Output       event.JSON        `json:"output,omitzero"`
	Error        event.ErrorInfo   `json:"error,omitzero"`
	Interaction  *view.Interaction `json:"interaction,omitzero"`
}

type wireInteraction struct {
	Type string `json:"type"`
	*view.Interaction
}

func (*wireText) isWirePart()        {}
func (*wireFile) isWirePart()        {}
func (*wireTool) isWirePart()        {}
func (*wireInteraction) isWirePart() {}

func (p TextPart) wire() wirePart      { return p.wireAs(p.Type()) }
func (p ReasoningPart) wire() wirePart { return TextPart(p).wireAs(p.Type()) }

func (p TextPart) wireAs(kind string) wirePart {
	w := &wireText{Type: kind, ID: p.ID, Text: p.Text, State: p.State}
	if p.StepIndex.Valid {
		w.StepIndex = new(p.StepIndex.Value)
	}
	return w
}

func (p FilePart) wire() wirePart { return &wireFile{p.Type(), p.MediaType, p.Filename, p.Size, p.URL} }

func (p ToolPart) wire() wirePart {
	w := &wireTool{
		p.Type(), p.CallID, p.Kind, p.Name, p.Label, p.State, p.StepIndex, p.Hidden, p.ParentCallID,
		nil, p.Input, p.Output, p.Error, p.interaction,
	}
	if p.State == view.CallStreaming {
		w.InputText = new(p.InputText)
	}
	return w
}

func (p InteractionPart) wire() wirePart { return &wireInteraction{p.Type(), p.interaction} }

type wireMessage struct {
	ID       string     `json:"id"`
	Role     Role       `json:"role"`
	Metadata Metadata   `json:"metadata"`
	Parts    []wirePart `json:"parts"`
}

func (m *Message) wire() wireMessage {
	w := wireMessage{m.id, m.role, m.Metadata(), make([]wirePart, m.parts.Len())}
	for i, part := range m.parts.All() {
		w.Parts[i] = part.wire()
	}
	return w
}

type wireAgent struct {
	SessionID   string          `json:"sessionId"`
	Name        string          `json:"name"`
	Owner       event.Ref       `json:"owner"`
	CallID      string          `json:"callId,omitzero"`
	TurnID      string          `json:"turnId,omitzero"`
	TaskID      string          `json:"taskId,omitzero"`
	Observation wireObservation `json:"observation"`
}

type wireObservation struct {
	Status       ObservationStatus `json:"status"`
	Reason       Reason            `json:"reason,omitzero"`
	Key          string            `json:"key,omitzero"`
	Position     *int              `json:"position,omitzero"`
	CaughtUp     *bool             `json:"caughtUp,omitzero"`
	Conversation *wireConversation `json:"conversation,omitzero"`
}

// A shape says how much is written of each conversation in a tree.
type shape int

const (
	bare shape = iota
	withSelectors
)

func (a Agent) wire(as shape) wireAgent {
	return wireAgent{
		SessionID:   a.SessionID,
		Name:        a.Name,
		Owner:       a.Owner,
		CallID:      a.CallID,
		TurnID:      a.TurnID,
		TaskID:      a.TaskID,
		Observation: a.Observation.wire(as),
	}
}

func (o Observation) wire(as shape) wireObservation {
	w := wireObservation{Status: o.Status, Reason: o.Reason}
	if o.Status != NotFollowed && o.Conversation != nil {
		w.Key = o.Key
		w.Position = new(o.Position())
		w.CaughtUp = new(o.CaughtUp)
		w.Conversation = o.Conversation.wire(as)
	}
	return w
}

type wireConversation struct {
	Messages wireMessages `json:"messages"`
	Agents   wireAgents   `json:"agents"`
	*selectors.Present
	TurnFailures map[string]event.ErrorInfo `json:"turnFailures,omitzero"`
}

func (c *Conversation) wire(as shape) *wireConversation {
	w := &wireConversation{Messages: wireMessages(c.messages), Agents: wireAgents{of: c, as: as}}
	if as == withSelectors {
		w.Present = new(selectors.Of(c.View()))
		w.TurnFailures = selectors.TurnFailures(c.View())
	}
	return w
}

type wireMessages List[*Message]

func (w wireMessages) MarshalJSONTo(out *jsontext.Encoder) error {
	err := out.WriteToken(jsontext.BeginArray)
	for _, m := range w.items.All() {
		if err != nil {
			return err
		}
		err = json.MarshalEncode(out, new(m.wire()))
	}
	return cmp.Or(err, out.WriteToken(jsontext.EndArray))
}

// wireAgents keeps the order in which the agents were opened.
type wireAgents struct {
	of *Conversation
	as shape
}

func (w wireAgents) MarshalJSONTo(out *jsontext.Encoder) error {
	err := out.WriteToken(jsontext.BeginObject)
	for agent := range w.of.Agents() {
		if err != nil {
			return err
		}
		err = cmp.Or(out.WriteToken(jsontext.String(agent.SessionID)), json.MarshalEncode(out, new(agent.wire(w.as))))
	}
	return cmp.Or(err, out.WriteToken(jsontext.EndObject))
}

// MarshalJSON writes the messages and agents of eve's ConversationState.
func (c *Conversation) MarshalJSON() ([]byte, error) { return c.marshal(bare) }

// MarshalWithSelectors is MarshalJSON with more members, for the session and each child:
// openInteractions, activity, usage, activeTurn, failure and turnFailures.
func (c *Conversation) MarshalWithSelectors() ([]byte, error) { return c.marshal(withSelectors) }

func (c *Conversation) marshal(as shape) ([]byte, error) {
	return jsonout.Append(make([]byte, 0, c.roomForJSON()), c.wire(as))
}

// roomForJSON leaves out what surrounds the text of each delta, which is most of it.
func (c *Conversation) roomForJSON() int {
	room := 1024
	for _, text := range c.history.facts.All() {
		room += len(text)
	}
	for _, preview := range c.tables().Previews.All() {
		room += len(preview.Text) + len(preview.Text)/8
	}
	return room
}

// MarshalJSON writes the list as an array.
func (l List[T]) MarshalJSON() ([]byte, error) {
	items := make([]T, l.Len())
	for i, item := range l.All() {
		items[i] = item
	}
	return jsonout.Marshal(items)
}

// MarshalJSON writes the shape of eve's EveMessage, which has no time or sender.
func (m *Message) MarshalJSON() ([]byte, error) {
	return jsonout.Append(make([]byte, 0, m.roomForJSON()), m.wire())
}

func (m *Message) roomForJSON() int {
	const frame = 192 // the names and ids of a message or a part
	room := frame
	for _, part := range m.parts.All() {
		text, _ := cutText(part)
		call, _ := part.(ToolPart)
		room += frame + len(text) + len(text)/8 + len(call.Input) + len(call.Output)
	}
	return room
}

// MarshalJSON writes the shape of eve's ConversationAgentSession.
func (a Agent) MarshalJSON() ([]byte, error) { return jsonout.Marshal(a.wire(bare)) }

// MarshalWithSelectors writes the agent as [Conversation.MarshalWithSelectors] does.
func (a Agent) MarshalWithSelectors() ([]byte, error) { return jsonout.Marshal(a.wire(withSelectors)) }

// MarshalJSON writes the shape of eve's AgentObservation.
func (o Observation) MarshalJSON() ([]byte, error) { return jsonout.Marshal(o.wire(bare)) }

// MarshalJSON writes the shape of eve's EveMessagePart.
func (p TextPart) MarshalJSON() ([]byte, error) { return jsonout.Marshal(p.wire()) }

// MarshalJSON writes the shape of eve's EveMessagePart.
func (p ReasoningPart) MarshalJSON() ([]byte, error) { return jsonout.Marshal(p.wire()) }

// MarshalJSON writes the shape of eve's EveMessagePart.
func (p FilePart) MarshalJSON() ([]byte, error) { return jsonout.Marshal(p.wire()) }

// MarshalJSON writes the shape of eve's EveToolPart.
func (p ToolPart) MarshalJSON() ([]byte, error) { return jsonout.Marshal(p.wire()) }

// MarshalJSON writes the shape of eve's EveInteractionPart.
func (p InteractionPart) MarshalJSON() ([]byte, error) { return jsonout.Marshal(p.wire()) }
