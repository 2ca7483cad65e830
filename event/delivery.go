package event

import "github.com/evestore/evestore/internal/jsonout"

// DeliveryAdmitted says that the session accepted a message, answer or control.
type DeliveryAdmitted struct {
	DeliveryID string    `json:"deliveryId"`
	Principal  Principal `json:"principal,omitzero"`
	Source     Source    `json:"source,omitzero"`
}

// Source is where a delivery came from: a channel, a control or a sign-in
// callback.
type Source struct {
	Channel    string `json:"channel,omitzero"`
	ScheduleID string `json:"scheduleId,omitzero"`
	Hook       string `json:"hook,omitzero"`
	// Control is "cancel", "compact", "clear" or, for an end, "reset".
	Control  string `json:"control,omitzero"`
	Callback string `json:"callback,omitzero"`
}

// DeliveryConsumed says that a turn took a delivery in.
type DeliveryConsumed struct {
	DeliveryID string `json:"deliveryId"`
	TurnID     string `json:"turnId"`
	// Parts is what the person sent. It is empty for an answer.
	Parts []UserPart `json:"parts"`
	// History is earlier conversation that came with the delivery.
	History []ImportedMessage `json:"history,omitzero"`
}

// UserPart is a text, or the description of a file, that a person sent.
type UserPart struct {
	Kind        ContentKind     `json:"kind"`
	Text        string          `json:"text,omitzero"`
	MediaType   string          `json:"mediaType,omitzero"`
	Filename    string          `json:"filename,omitzero"`
	Size        Optional[int64] `json:"size,omitzero"`
	Ref         string          `json:"ref,omitzero"`
	URL         string          `json:"url,omitzero"`
	Unavailable bool            `json:"unavailable,omitzero"`
}

// MarshalJSON keeps the text of a text part even if it is empty.
func (p UserPart) MarshalJSON() ([]byte, error) {
	if p == (UserPart{Kind: ContentText}) {
		return []byte(`{"kind":"text","text":""}`), nil
	}
	type fields UserPart
	return jsonout.Marshal(fields(p))
}

// ImportedMessage is a message from a conversation that eve did not run.
type ImportedMessage struct {
	ID    string         `json:"id,omitzero"`
	Role  string         `json:"role"`
	Text  string         `json:"text"`
	Parts []ImportedPart `json:"parts,omitzero"`
}

// ImportedPart is one part of an [ImportedMessage].
type ImportedPart struct {
	// Type is "text", "file" or "tool".
	Type string `json:"type"`
	Text string `json:"text,omitzero"`

	MediaType   string          `json:"mediaType,omitzero"`
	Filename    string          `json:"filename,omitzero"`
	Size        Optional[int64] `json:"size,omitzero"`
	URL         string          `json:"url,omitzero"`
	Unavailable bool            `json:"unavailable,omitzero"`

	Name   string           `json:"name,omitzero"`
	Input  JSON             `json:"input,omitzero"`
	Output JSON             `json:"output,omitzero"`
	Error  Optional[string] `json:"error,omitzero"`
}

// DeliverySettled ends a delivery: [Handled], [AwaitingInput], [Applied],
// [Ignored], [Refused] or [Failed].
type DeliverySettled struct {
	DeliveryID string  `json:"deliveryId"`
	Outcome    Outcome `json:"outcome"`
	TurnID     string  `json:"turnId,omitzero"`
	Reason     string  `json:"reason,omitzero"`
}

func (DeliveryAdmitted) eventType() string { return "delivery.admitted" }
func (DeliveryConsumed) eventType() string { return "delivery.consumed" }
func (DeliverySettled) eventType() string  { return "delivery.settled" }
