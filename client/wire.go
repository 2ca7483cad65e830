package client

import (
	"encoding/base64"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
)

type wirePart struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitzero"`
	MediaType string `json:"mediaType,omitzero"`
	Filename  string `json:"filename,omitzero"`
	Data      string `json:"data,omitzero"`
}

func (p TextPart) wire() wirePart { return wirePart{Type: "text", Text: string(p)} }

func (p FilePart) wire() wirePart {
	data := p.URL
	if data == "" {
		data = "data:" + strings.ReplaceAll(p.MediaType, " ", "") + ";base64," + base64.StdEncoding.EncodeToString(p.Data)
	}
	return wirePart{Type: "file", MediaType: p.MediaType, Filename: p.Filename, Data: data}
}

// A wireMessage is the body of a send or a create. eve refuses each the other's fields.
type wireMessage struct {
	Message            event.JSON          `json:"message,omitzero"`
	ClientContext      event.JSON          `json:"clientContext,omitzero"`
	OutputSchema       event.JSON          `json:"outputSchema,omitzero"`
	ForwardedPrincipal *ForwardedPrincipal `json:"forwardedPrincipal,omitzero"`

	Answers        []event.Answer `json:"answers,omitempty"`
	TurnPolicy     TurnPolicy     `json:"turnPolicy,omitzero"`
	IdempotencyKey string         `json:"idempotencyKey,omitzero"`
	Inbox          string         `json:"inbox,omitzero"`

	OperationID string `json:"operationId,omitzero"`
	Stubs       []Stub `json:"stubs,omitempty"`
}

// wire checks a message, and returns what it says.
func (m Message) wire() (wireMessage, error) {
	if err := m.Check(); err != nil {
		return wireMessage{}, err
	}
	w := wireMessage{Answers: m.Answers, OutputSchema: m.OutputSchema, ForwardedPrincipal: m.ForwardedPrincipal}
	w.ClientContext, _ = m.clientContext() // it has passed Check
	if len(m.Parts) == 0 {
		return w, nil
	}
	content, err := m.content()
	w.Message = event.JSON(content)
	w.TurnPolicy = m.Policy
	return w, err
}

func (m Message) content() ([]byte, error) {
	if text, ok := m.Parts[0].(TextPart); ok && len(m.Parts) == 1 {
		return jsonout.Marshal(string(text))
	}
	parts := make([]wirePart, len(m.Parts))
	for i, part := range m.Parts {
		parts[i] = part.wire()
	}
	return jsonout.Marshal(parts)
}
