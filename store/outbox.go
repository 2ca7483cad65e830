package store

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// An outbox holds this store's commands until the stream shows them settled, and
// says what to show ahead of the stream.
type outbox struct {
	optimistic bool
	items      []*submission
	// left are messages that no turn was seen to take in.
	left    []*submission
	changed bool
	// last is closed once every message so far has been accepted or has failed.
	last <-chan struct{}
}

// A submission is one command. It has no parts unless it is a message.
type submission struct {
	reducer.PendingMessage
	answers []event.Answer
}

func (o *outbox) add(m client.Message) *submission {
	item := new(submission)
	item.ID = "optimistic:" + strings.ToLower(rand.Text()) + ":user"
	item.Time = time.Now()
	item.Status = reducer.Submitted
	o.items = append(o.items, item)
	o.show(item, m)
	return item
}

func (o *outbox) show(item *submission, m client.Message) {
	item.answers = slices.Clone(m.Answers)
	item.Parts = userParts(m)
	o.changed = true
}

// userParts returns a message as the stream will describe it.
func userParts(m client.Message) (parts []event.UserPart) {
	for _, part := range m.Parts {
		switch part := part.(type) {
		case client.TextPart:
			parts = append(parts, event.UserPart{Kind: event.ContentText, Text: string(part)})
		case client.FilePart:
			file := event.UserPart{Kind: "file", MediaType: part.MediaType, Filename: part.Filename}
			if part.URL == "" {
				file.Size = event.Some(int64(len(part.Data)))
			} else if !strings.HasPrefix(part.URL, "data:") {
				file.URL = part.URL
			}
			parts = append(parts, file)
		}
	}
	return parts
}

func (o *outbox) takePending() (p reducer.Pending) {
	o.changed = false
	for _, item := range slices.Concat(o.left, o.items) {
		p.Answers = append(p.Answers, item.answers...)
		if len(item.Parts) > 0 && (o.optimistic || item.Status != reducer.Submitted) {
			p.Messages = append(p.Messages, item.PendingMessage)
		}
	}
	return p
}

// accept gives an item its receipt. A nil item is a command that shows nothing.
func (o *outbox) accept(item *submission, deliveryID string) {
	if deliveryID == "" {
		return
	}
	if item == nil {
		item = new(submission)
		o.items = append(o.items, item)
	}
	item.DeliveryID = deliveryID
	o.changed = true
}

// drop forgets an item. With a status, a message stays on show.
func (o *outbox) drop(item *submission, status reducer.MessageStatus) {
	item.answers = nil
	item.Status = status
	if status != "" && len(item.Parts) > 0 {
		o.left = append(o.left, item)
	}
	o.items = slices.DeleteFunc(o.items, func(other *submission) bool { return other == item })
	o.changed = true
}

// reconcile lets go of what the stream now shows by itself.
func (o *outbox) reconcile(read *observe.State) {
	v := read.Conversation.View()
	for _, item := range slices.Clone(o.items) {
		if item.DeliveryID == "" {
			continue
		}
		d, _ := v.Delivery(item.DeliveryID)
		switch {
		case d.Status != view.StatusSettled && !read.Over:
		case len(d.Parts) > 0:
			o.drop(item, "")
		case read.Over && v.Session().Status != view.StatusEnded:
			o.drop(item, reducer.Unconfirmed)
		default:
			o.drop(item, reducer.Failed)
		}
	}
}

func (o *outbox) busy() bool { return len(o.items) > 0 }

func (o *outbox) awaitsStream() bool {
	return slices.ContainsFunc(o.items, func(item *submission) bool { return item.DeliveryID != "" })
}

func (o *outbox) has(deliveryID string) bool {
	return slices.ContainsFunc(o.items, func(item *submission) bool { return item.DeliveryID == deliveryID })
}

func (o *outbox) holdsAny(items []*submission) bool {
	return slices.ContainsFunc(items, func(item *submission) bool { return slices.Contains(o.items, item) })
}

func (o *outbox) answers(interactionID string) bool {
	for _, item := range o.items {
		for _, answer := range item.answers {
			if answer.InteractionID == interactionID {
				return true
			}
		}
	}
	return false
}
