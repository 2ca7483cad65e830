package reducer

import (
	"strings"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// Role says who wrote a message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// MessageStatus is a message's own state.
type MessageStatus string

// The states of a message.
const (
	// Submitted is on its way, or waits for a turn.
	Submitted MessageStatus = "submitted"
	// Unconfirmed may or may not have reached a turn.
	Unconfirmed MessageStatus = "unconfirmed"
	// Failed did not run.
	Failed    MessageStatus = "failed"
	Streaming MessageStatus = "streaming"
	Complete  MessageStatus = "complete"
)

// A Message is what a person sent, or what a turn produced. A message that
// arrives while a turn works splits the turn's output into two messages.
type Message struct {
	id     string
	role   Role
	status MessageStatus
	turnID string
	at     event.Timestamp
	parts  List[Part]
	rare   *rareMessage
}

type rareMessage struct {
	sender     event.Principal
	deliveryID string
	result     event.JSON
	historyID  string
	imported   bool
	err        error
}

// ID is the same in every version of the message that one store shows.
func (m *Message) ID() string { return m.id }

// Key names the message wherever its session is shown: live, after a restore, and in
// another store. It differs from the ID only for a message that this store sent,
// and is that one's ID until the server has accepted it.
func (m *Message) Key() string {
	if m.rare == nil || m.rare.deliveryID == "" {
		return m.id
	}
	return userMessageID(m.rare.deliveryID)
}

// DeliveryID is that of a person's message, once the server has accepted it.
func (m *Message) DeliveryID() string { return fold.Value(m.rare).deliveryID }

// Err returns why a message that this store sent has failed, if that is known.
func (m *Message) Err() error { return fold.Value(m.rare).err }

// Role returns who wrote the message.
func (m *Message) Role() Role { return m.role }

// Parts returns the message's content.
func (m *Message) Parts() List[Part] { return m.parts }

// Time returns when a person's message arrived, or the agent's began.
func (m *Message) Time() time.Time { return m.at.Time() }

// Sender returns who sent a person's message, if the server named them.
func (m *Message) Sender() event.Principal { return fold.Value(m.rare).sender }

// Metadata is how a message stands and where it came from.
type Metadata struct {
	Status MessageStatus `json:"status"`
	// TurnID is empty for an imported or optimistic message.
	TurnID string `json:"turnId,omitzero"`
	// Result is the turn's structured output, on the turn's last message.
	Result event.JSON `json:"result,omitzero"`
	// Optimistic means that only this client knows the message so far.
	Optimistic bool `json:"optimistic,omitzero"`
	// Imported marks a message from a conversation that eve did not run, and
	// HistoryID is the app's own id for it.
	Imported  bool   `json:"imported,omitzero"`
	HistoryID string `json:"historyId,omitzero"`
}

// Metadata returns how the message stands.
func (m *Message) Metadata() Metadata {
	rare := fold.Value(m.rare)
	return Metadata{
		Status:     m.status,
		TurnID:     m.turnID,
		Result:     rare.result,
		Optimistic: m.status != Streaming && m.status != Complete,
		Imported:   rare.imported,
		HistoryID:  rare.historyID,
	}
}

// Text returns the message's text parts, with a blank line between them.
func (m *Message) Text() string {
	var texts []string
	for _, part := range m.parts.All() {
		if text, ok := part.(TextPart); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}
