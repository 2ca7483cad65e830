package reducer

import (
	"time"

	"github.com/evestore/evestore/event"
)

// Pending is what a client shows ahead of the stream.
type Pending struct {
	// Messages are in the order in which they were sent.
	Messages []PendingMessage
	// Answers show on their interactions while those are open.
	Answers []event.Answer
}

// A PendingMessage shows at the end of the messages until a turn takes it in. That
// turn's message then goes on under its id. A failed one stays behind the turn
// that was the newest when it failed.
type PendingMessage struct {
	// ID is the client's own, and unique.
	ID    string
	Parts []event.UserPart
	Time  time.Time
	// Status is [Submitted], [Unconfirmed] or [Failed].
	Status MessageStatus
	// SentAt is the stream's position when the message was first sent. Until there
	// is a DeliveryID, a later message with the same parts is taken to be this one.
	SentAt event.Optional[int]
	// DeliveryID comes with the server's receipt.
	DeliveryID string
	// Err is why it failed, if that is known.
	Err error
	// FailedAfter is the turn that was the newest when it failed, or "" for none.
	FailedAfter event.Optional[string]
}

// SetPending replaces what is pending. The caller must not change it afterwards.
func (r *Reducer) SetPending(p Pending) {
	r.begin()
	r.placeholders.set(p.Messages)
	r.answers.set(p.Answers)
}

// answers are those that this client has given and the stream does not show yet.
type answers struct {
	given   map[string]event.Answer
	changed []string // interaction ids
}

func (a *answers) set(given []event.Answer) {
	for id := range a.given {
		a.changed = append(a.changed, id)
	}
	a.given = nil
	for _, answer := range given {
		set(&a.given, answer.InteractionID, answer)
		a.changed = append(a.changed, answer.InteractionID)
	}
}

func (a *answers) takeChanged() []string {
	ids := a.changed
	a.changed = nil
	return ids
}

// set stores into a map that is made on first use, since most stay empty.
func set[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
