package store

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// An outbox holds this store's commands until the stream shows them settled, and
// shows messages and answers ahead of the stream.
type outbox struct {
	reducer    *reducer.Reducer
	optimistic bool
	items      []*submission
	// followed makes accepted commands keep the stream open without an observer.
	followed bool
	// last is closed once every message so far has been accepted or has failed.
	last <-chan struct{}
}

// A submission is one command. Text is empty unless it is a message.
type submission struct {
	reducer.Submission
	answers []string // the interactions whose answers it shows
	// receipt is set while a message's request is in flight.
	receipt <-chan struct{}
}

func (o *outbox) add(m client.Message) *submission {
	item := &submission{Submission: reducer.Submission{ID: strings.ToLower(rand.Text()), Time: time.Now()}}
	o.items = append(o.items, item)
	o.show(item, m)
	return item
}

// show makes an item's placeholder and answers those of m.
func (o *outbox) show(item *submission, m client.Message) {
	o.retract(item, func(string) bool { return true })
	for _, answer := range m.Answers {
		o.reducer.Answer(answer)
		item.answers = append(item.answers, answer.InteractionID)
	}
	if text := summary(m); text != item.Text {
		item.Text = text
		o.submit(item)
	}
}

func (o *outbox) submit(item *submission) {
	if o.optimistic || item.Failed {
		o.reducer.Submit(item.Submission)
	}
}

func (o *outbox) retract(item *submission, done func(interactionID string) bool) {
	item.answers = slices.DeleteFunc(item.answers, func(id string) bool {
		if !done(id) {
			return false
		}
		o.reducer.Retract(id)
		return true
	})
}

func summary(m client.Message) string {
	lines := make([]string, len(m.Parts))
	for i, part := range m.Parts {
		switch part := part.(type) {
		case client.TextPart:
			lines[i] = string(part)
		case client.FilePart:
			if lines[i] = "[file]"; part.Filename != "" {
				lines[i] = "[file: " + part.Filename + "]"
			}
		}
	}
	return strings.Join(lines, "\n")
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
	if item.DeliveryID, item.receipt, o.followed = deliveryID, nil, true; item.Text != "" {
		o.submit(item)
	}
}

// drop forgets an item. A message that no turn took in stays, as failed.
func (o *outbox) drop(item *submission, consumed bool) {
	o.retract(item, func(string) bool { return true })
	if item.Failed = !consumed; item.Failed && item.Text != "" {
		o.submit(item)
	}
	o.items = slices.DeleteFunc(o.items, func(other *submission) bool { return other == item })
}

// reconcile lets go of what the stream now shows by itself.
func (o *outbox) reconcile() {
	if len(o.items) == 0 {
		return
	}
	v := o.reducer.Conversation().View()
	t := (*fold.Sealed)(v).Tables()
	for _, item := range slices.Clone(o.items) {
		d := fold.Value(t.Deliveries.Get(item.DeliveryID))
		if item.DeliveryID != "" && (d.Outcome != "" || t.Ended()) {
			o.drop(item, d.Intake != nil)
		} else if d.ID != "" {
			o.retract(item, func(id string) bool {
				ask, _ := v.Interaction(id)
				return ask.Status != view.StatusOpen || ask.Answered() || d.Intake != nil
			})
		}
	}
}

func (o *outbox) awaitsStream() bool {
	return o.followed && slices.ContainsFunc(o.items, func(item *submission) bool { return item.DeliveryID != "" })
}

func (o *outbox) has(deliveryID string) bool {
	return slices.ContainsFunc(o.items, func(item *submission) bool { return item.DeliveryID == deliveryID })
}

func (o *outbox) holdsAny(items []*submission) bool {
	return slices.ContainsFunc(items, func(item *submission) bool { return slices.Contains(o.items, item) })
}

func (o *outbox) answers(interactionID string) bool {
	return slices.ContainsFunc(o.items, func(item *submission) bool { return slices.Contains(item.answers, interactionID) })
}

// receiptFor returns the receipt to wait for if a line may hold a message of ours
// that cannot be recognised yet.
func (o *outbox) receiptFor(line []event.Event) <-chan struct{} {
	for _, item := range o.items {
		if item.receipt != nil && o.optimistic && slices.ContainsFunc(line, func(e event.Event) bool {
			consumed, ok := e.Data.(event.DeliveryConsumed)
			return ok && len(consumed.Parts) > 0 && !o.has(consumed.DeliveryID)
		}) {
			return item.receipt
		}
	}
	return nil
}
