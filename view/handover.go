package view

import (
	"cmp"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// A Handover is a call opening a child session, or sending it a delivery.
type Handover struct {
	SessionID string
	// DeliveryID names the delivery in the child's stream. It is empty for the opening.
	DeliveryID string
	// CallID is empty if the stream had not introduced the call.
	CallID string
	// Order is as in [Work].
	Order int
}

// HandoversSince returns the handovers since an older view of the session, in order.
// It takes time in proportion to the change.
func (v *View) HandoversSince(old *View) (handovers []Handover) {
	before := old.tables()
	now := v.tables()
	add := func(h Handover) {
		if !precedes(now, callRef(h.CallID), h.Order) {
			h.CallID = ""
		}
		handovers = append(handovers, h)
	}
	eachChanged(&before.Children, &now.Children, func(row *fold.Child) {
		was := before.Children.Get(row.ID)
		if was == nil {
			was = new(fold.Child)
			add(Handover{SessionID: row.ID, CallID: opener(now, row), Order: row.Began})
		}
		for _, sent := range row.Sent.From(was.Sent.Len()) {
			add(Handover{SessionID: row.ID, DeliveryID: sent.DeliveryID, CallID: sent.CallID, Order: sent.Began})
		}
	})
	slices.SortFunc(handovers, func(a, b Handover) int { return cmp.Compare(a.Order, b.Order) })
	return handovers
}

func opener(t *fold.Tables, child *fold.Child) (callID string) {
	if task := t.Tasks.Get(child.Owner.IDOf(event.RefTask)); task != nil && task.Began < child.Began {
		return task.CallID
	}
	return child.Owner.IDOf(event.RefCall)
}

// ConsumedBy returns the turn that consumed a delivery, or "".
func (v *View) ConsumedBy(deliveryID string) (turnID string) {
	return fold.Value(fold.Value(v.tables().Deliveries.Get(deliveryID)).Intake).TurnID
}
