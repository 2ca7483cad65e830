package reducer

import (
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/view"
)

// CallActivity is what one call caused in one child session.
type CallActivity struct {
	SessionID  string         `json:"sessionId"`
	Deliveries []CallDelivery `json:"deliveries"`
	// Turns are the child's turns that took those deliveries in, oldest first.
	Turns []CallTurn `json:"turns"`
}

// Unseen is the status of a delivery that the child's reader has not reached.
const Unseen view.Status = "unseen"

// CallDelivery is a delivery that a call sent, as the child's stream shows it.
type CallDelivery struct {
	DeliveryID string        `json:"deliveryId"`
	Status     view.Status   `json:"status"`
	TurnID     string        `json:"turnId,omitzero"`
	Outcome    event.Outcome `json:"outcome,omitzero"`
}

// CallTurn is a child's turn that works for a call.
type CallTurn struct {
	TurnID string `json:"turnId"`
	// SharedWith lists the other calls that the same turn answers.
	SharedWith []string `json:"sharedWith"`
}

// AgentCallActivity returns what a call caused in each child that it sent to. It
// is empty where eve says "unlinked": the call sent nothing, or reached an agent
// on an older protocol.
func (c *Conversation) AgentCallActivity(callID string) []CallActivity {
	t := c.tables()
	call := t.Calls.Get(callID)
	if call == nil {
		return nil
	}
	var activities []CallActivity
	for i, child := range t.Children.In(call.Rare().Children) {
		if a := activityIn(child, c.observation(i).Conversation, callID); len(a.Deliveries) > 0 {
			activities = append(activities, a)
		}
	}
	return activities
}

func activityIn(child *fold.Child, seen *Conversation, callID string) CallActivity {
	a, t := CallActivity{SessionID: child.ID, Turns: []CallTurn{}}, seen.tables()
	var turns []int
	for _, sent := range child.Sent.In(child.SentBy(callID)) {
		delivery := CallDelivery{DeliveryID: sent.DeliveryID, Status: Unseen}
		if d, ok := seen.view.Delivery(sent.DeliveryID); ok {
			delivery.Status, delivery.TurnID, delivery.Outcome = d.Status, d.TurnID, d.Outcome
		}
		a.Deliveries = append(a.Deliveries, delivery)
		if i, turn := t.Turns.Find(delivery.TurnID); turn != nil {
			turns = append(turns, i)
		}
	}
	slices.Sort(turns)
	for _, i := range slices.Compact(turns) {
		turn := CallTurn{t.Turns.At(i).ID, []string{}}
		for _, d := range t.Deliveries.In(t.Turns.At(i).Deliveries) {
			if sent := child.Sent.Get(d.ID); sent != nil && d.TurnID == turn.TurnID && sent.CallID != callID && !slices.Contains(turn.SharedWith, sent.CallID) {
				turn.SharedWith = append(turn.SharedWith, sent.CallID)
			}
		}
		a.Turns = append(a.Turns, turn)
	}
	return a
}
