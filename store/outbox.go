package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/storage"
)

// An outbox is what a pass has to write about a chat's messages.
type outbox struct {
	changed []storedMessage
	settled []string
	// travelling means that a message is on its way, and the stream does not show it yet.
	travelling bool
}

// A storedMessage is a message's Data in storage. It has no headers. Its JSON is part
// of the database's format.
type storedMessage struct {
	id    string
	lease storage.Lease
	messageMark
	Time time.Time `json:"time"`
	// SentAt is a position of the root from before it was first sent.
	SentAt      int    `json:"sentAt"`
	FailedAfter string `json:"failedAfter,omitzero"`
	// Personal means that it went with credentials beyond those of the store's client.
	Personal bool `json:"personal,omitzero"`

	Parts         []storedPart               `json:"parts,omitzero"`
	Answers       []event.Answer             `json:"answers,omitzero"`
	Policy        client.TurnPolicy          `json:"policy,omitzero"`
	ClientContext any                        `json:"clientContext,omitzero"`
	OutputSchema  json.RawMessage            `json:"outputSchema,omitzero"`
	Principal     *client.ForwardedPrincipal `json:"forwardedPrincipal,omitzero"`
}

// A messageMark is the part of a stored message that can change.
type messageMark struct {
	State      storedState `json:"state"`
	Key        string      `json:"key"`
	DeliveryID string      `json:"deliveryId,omitzero"`
	// Prepared means that it has been through PrepareSend.
	Prepared bool `json:"prepared,omitzero"`
	// Creates means that it may have created a session.
	Creates bool `json:"creates,omitzero"`
	Order   int  `json:"order"`
	// InDraft means that the chat had no session yet.
	InDraft bool `json:"inDraft,omitzero"`
}

type storedState string

const (
	// storedSending is written once, before the first request, so it may have run.
	storedSending  storedState = "sending"
	storedAccepted storedState = "accepted"
	// storedUnresolved was sending when its store stopped asking.
	storedUnresolved storedState = "unresolved"
	storedFailed     storedState = "failed"
)

// A storedPart is a file if it has a media type.
type storedPart struct {
	Text      string `json:"text,omitzero"`
	MediaType string `json:"mediaType,omitzero"`
	Filename  string `json:"filename,omitzero"`
	Data      []byte `json:"data,omitzero"`
	URL       string `json:"url,omitzero"`
}

// draftPrefix begins the id of a chat that has no session yet.
const draftPrefix = "draft_"

func isDraft(id string) bool { return strings.HasPrefix(id, draftPrefix) }

func newDraftID() string { return draftPrefix + strings.ToLower(rand.Text()) }

func isElsewhere(cmd *command) bool { return cmd.state == elsewhere }

func (c *chat) markOf(cmd *command) messageMark {
	mark := messageMark{Key: cmd.key, DeliveryID: cmd.deliveryID, Prepared: cmd.prepared || cmd.final, Creates: cmd.viaCreate, Order: cmd.order}
	mark.InDraft = !c.hasSession() || cmd.ofDraft && !c.fromStoredDraft
	switch cmd.state {
	case waiting, sending, unconfirmed, elsewhere:
		mark.State = storedSending
		first := slices.IndexFunc(c.queue.commands, func(other *command) bool { return other.state.holdsTheQueue() })
		mark.Creates = mark.Creates || !c.hasSession() && first >= 0 && c.queue.commands[first] == cmd
	case accepted:
		mark.State = storedAccepted
	case unresolved, parked:
		mark.State = storedUnresolved
	case failed, settled:
		mark.State = storedFailed
	}
	return mark
}

// noteMessages follows a change of the queue. That a stored message is getting on can
// wait, since sending it again would do no harm.
func (k *keeper) noteMessages() {
	c := k.chat
	messages, gettingOn := 0, 0
	for _, cmd := range c.queue.commands {
		if cmd.kind != message {
			continue
		}
		messages++
		if _, isStored := k.messages[cmd.shown.ID]; isStored && (cmd.state == sending || cmd.state == accepted) {
			gettingOn++
		}
	}
	if messages > 0 && c.id() == "" {
		c.draftID = newDraftID()
	}
	if gettingOn == messages && gettingOn == len(k.messages) {
		k.change(routine)
	} else {
		k.change(prompt)
	}
}

func (k *keeper) outbox() (o outbox) {
	c := k.chat
	present := map[string]bool{}
	for _, cmd := range c.queue.commands {
		if cmd.kind != message || cmd.state == settled {
			continue
		}
		present[cmd.shown.ID] = true
		o.travelling = o.travelling || c.isTravelling(cmd)
		preparing := cmd.state == waiting && !cmd.prepared
		if mark := c.markOf(cmd); mark != k.messages[cmd.shown.ID] && !preparing && cmd.state != elsewhere {
			o.changed = append(o.changed, c.describe(cmd, mark))
		}
	}
	for id := range k.messages {
		if !present[id] {
			o.settled = append(o.settled, id)
		}
	}
	return o
}

func (c *chat) isTravelling(cmd *command) bool {
	switch cmd.state {
	case accepted:
		_, admitted := c.view().Delivery(cmd.deliveryID)
		return !admitted
	case unresolved: // whoever picks the chat up will go on asking
		return !c.read.Over && errors.Is(context.Cause(c.ctx), ErrClosed)
	default:
		return cmd.state.holdsTheQueue() || cmd.state == elsewhere
	}
}

func (c *chat) describe(cmd *command, mark messageMark) storedMessage {
	m := cmd.outgoing
	stored := storedMessage{
		id:            cmd.shown.ID,
		messageMark:   mark,
		Time:          cmd.shown.Time,
		SentAt:        c.cursor.StreamIndex,
		FailedAfter:   cmd.shown.FailedAfter.Value,
		Personal:      cmd.personal || len(cmd.given.Header) > 0 || c.store.hasCallerAuth(),
		Answers:       m.Answers,
		Policy:        m.Policy,
		ClientContext: m.ClientContext,
		Principal:     m.ForwardedPrincipal,
	}
	if cmd.shown.SentAt.Valid {
		stored.SentAt = cmd.shown.SentAt.Value
	}
	if m.OutputSchema != "" {
		stored.OutputSchema = json.RawMessage(m.OutputSchema)
	}
	if mark.State == storedSending {
		stored.lease = c.store.lease()
	}
	for _, part := range m.Parts {
		switch part := part.(type) {
		case client.TextPart:
			stored.Parts = append(stored.Parts, storedPart{Text: string(part)})
		case client.FilePart:
			stored.Parts = append(stored.Parts, storedPart{MediaType: part.MediaType, Filename: part.Filename, Data: part.Data, URL: part.URL})
		}
	}
	return stored
}

func (o outbox) encode() ([]storage.Message, error) {
	var messages []storage.Message
	for _, m := range o.changed {
		data, err := json.Marshal(m)
		if err != nil {
			return nil, fmt.Errorf("store: saving a message: %w", err)
		}
		messages = append(messages, storage.Message{ID: m.id, Data: data, Lease: m.lease})
	}
	return messages, nil
}

// doubtMessages precedes a write, which may take effect though it fails.
func (k *keeper) doubtMessages(o outbox) {
	for _, m := range o.changed {
		k.messages[m.id] = messageMark{}
	}
}

func (k *keeper) recordMessages(o outbox) {
	for _, m := range o.changed {
		k.messages[m.id] = m.messageMark
	}
	for _, id := range o.settled {
		delete(k.messages, id)
	}
}

// decodeMessages returns them in the order in which they show.
func decodeMessages(stored []storage.Message) ([]storedMessage, error) {
	messages := make([]storedMessage, len(stored))
	for i, m := range stored {
		messages[i] = storedMessage{id: m.ID, lease: m.Lease, ClientContext: new(json.RawMessage)}
		if err := json.Unmarshal(m.Data, &messages[i]); err != nil {
			return nil, fmt.Errorf("%w: a message: %w", storage.ErrDamaged, err)
		}
	}
	slices.SortStableFunc(messages, func(a, b storedMessage) int { return cmp.Or(cmp.Compare(a.Order, b.Order), a.Time.Compare(b.Time)) })
	return messages, nil
}

func (m storedMessage) message() client.Message {
	message := client.Message{
		Answers:            m.Answers,
		Policy:             m.Policy,
		OutputSchema:       event.JSON(m.OutputSchema),
		ForwardedPrincipal: m.Principal,
	}
	if raw, _ := m.ClientContext.(*json.RawMessage); raw != nil && len(*raw) > 0 {
		message.ClientContext = *raw
	}
	for _, part := range m.Parts {
		if part.MediaType == "" {
			message.Parts = append(message.Parts, client.TextPart(part.Text))
		} else {
			message.Parts = append(message.Parts, client.FilePart{MediaType: part.MediaType, Filename: part.Filename, Data: part.Data, URL: part.URL})
		}
	}
	return message
}
