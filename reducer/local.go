package reducer

import (
	"slices"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
)

// A Submission is a message of this client's that no turn has taken in.
type Submission struct {
	// ID is the client's own, and unique.
	ID   string
	Text string
	Time time.Time
	// DeliveryID comes with the server's receipt. When a turn consumes that
	// delivery, its message takes over the placeholder's id.
	DeliveryID string
	Failed     bool
}

// Submit shows or updates a placeholder at the end of the messages. Without Text
// it shows none. A failed one stays behind the turn that was then the newest.
func (r *Reducer) Submit(s Submission) {
	r.begin()
	r.local.changed = append(r.local.changed, s)
	if s.DeliveryID != "" {
		set(&r.local.receipts, s.DeliveryID, s.ID)
	}
}

// Answer shows an answer on its open interaction before the stream does.
func (r *Reducer) Answer(a event.Answer) {
	r.begin()
	set(&r.local.answers, a.InteractionID, a)
	r.local.changedAnswers = append(r.local.changedAnswers, a.InteractionID)
}

// Retract takes back what [Reducer.Answer] showed.
func (r *Reducer) Retract(interactionID string) {
	r.begin()
	delete(r.local.answers, interactionID)
	r.local.changedAnswers = append(r.local.changedAnswers, interactionID)
}

// local is what this client shows ahead of the stream.
type local struct {
	changed  []Submission
	keys     map[string]int64  // of placeholders, by submission id
	receipts map[string]string // submission ids, by delivery id
	count    int64

	answers        map[string]event.Answer
	changedAnswers []string
}

const (
	pendingKeys int64 = 1 << 62             // after every turn
	failedSlots int64 = 1 << (slotBits - 1) // after every message of a turn
)

func placeholderID(submissionID string) string { return "optimistic:" + submissionID + ":user" }

// confirm returns the id for a consumed delivery's message, if it was ours.
func (l *local) confirm(e persist.Edit, in *layout, deliveryID string) string {
	id, ok := l.receipts[deliveryID]
	if !ok {
		return ""
	}
	l.remove(e, in, id)
	delete(l.receipts, deliveryID)
	l.changed = slices.DeleteFunc(l.changed, func(s Submission) bool { return s.ID == id })
	return placeholderID(id)
}

func (l *local) remove(e persist.Edit, in *layout, id string) {
	if key, ok := l.keys[id]; ok {
		in.messages.items.Delete(e, key)
		delete(l.keys, id)
	}
}

func (l *local) show(e persist.Edit, in *layout, now *fold.Tables) {
	for _, s := range l.changed {
		if d := now.Deliveries.Get(s.DeliveryID); s.Text == "" || d != nil && d.Intake != nil {
			l.remove(e, in, s.ID)
			continue
		}
		m := Message{
			id: placeholderID(s.ID), role: User, status: Submitted, at: event.TimestampOf(s.Time),
			parts: listOf[Part](e, TextPart{Text: s.Text}),
		}
		key, shown := l.keys[s.ID]
		if l.count++; s.Failed {
			l.remove(e, in, s.ID)
			delete(l.receipts, s.DeliveryID)
			m.status, key = Failed, int64(len(in.chain))<<slotBits|failedSlots+l.count
		} else if !shown {
			key = pendingKeys + l.count
			set(&l.keys, s.ID, key)
		}
		if old, _ := in.messages.items.Get(key); old == nil || *old != m {
			in.messages.items.Set(e, key, new(m))
		}
	}
	l.changed = nil
}

func (l *local) takeChangedAnswers() []string {
	ids := l.changedAnswers
	l.changedAnswers = nil
	return ids
}

// set stores into a map that is made on first use, since most stay empty.
func set[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
