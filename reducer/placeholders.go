package reducer

import (
	"errors"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// placeholders shows pending messages, each either by itself or as the message
// that the stream has for it.
type placeholders struct {
	all     []*placeholder
	dropped []*placeholder // no longer pending, and still shown
	// open are those that the stream can still take in.
	open    []*placeholder
	changed bool
	count   int64
}

type placeholder struct {
	PendingMessage
	// message is what shows under key, or nil.
	message *Message
	key     int64
	// takenAs is the delivery whose message has this one's id. It is a guess
	// unless it is the DeliveryID.
	takenAs string
	// outdated means that message no longer shows it as it is.
	outdated bool
}

const (
	pendingKeys int64 = 1 << 62             // after every turn
	failedSlots int64 = 1 << (slotBits - 1) // after every message of a turn
)

func (ps *placeholders) set(messages []PendingMessage) {
	earlier := make(map[string]*placeholder, len(ps.all))
	for _, p := range ps.all {
		earlier[p.ID] = p
	}
	ps.all = nil
	ps.open = nil
	for _, m := range messages {
		p := earlier[m.ID]
		if p == nil {
			p = new(placeholder)
		}
		delete(earlier, m.ID)
		p.outdated = p.outdated || p.DeliveryID != m.DeliveryID || !errors.Is(p.Err, m.Err) || !slices.Equal(p.Parts, m.Parts)
		p.PendingMessage = m
		ps.all = append(ps.all, p)
		if m.Status != Failed {
			ps.open = append(ps.open, p)
		}
	}
	for _, p := range earlier {
		ps.dropped = append(ps.dropped, p)
	}
	ps.changed = true
}

// forget readies the placeholders for a layout that starts again from nothing.
func (ps *placeholders) forget() {
	for _, p := range ps.all {
		p.message = nil
		p.takenAs = ""
	}
	ps.dropped = nil
	ps.changed = true
}

func (u update) pendingMessages(factsChanged bool) {
	ps := &u.placeholders
	due := ps.open
	if ps.changed || u.old.Tip != u.now.Tip {
		due = ps.all
	} else if !factsChanged {
		return
	}
	for _, p := range ps.dropped {
		u.hide(p)
	}
	ps.dropped = nil
	ps.changed = false

	// Receipts go before guesses, and wrong guesses make way first.
	for _, p := range due {
		if p.takenAs != "" && u.guessedWrong(p) {
			u.rename(p.takenAs, userMessageID(p.takenAs))
			p.takenAs = ""
		}
	}
	for _, p := range due {
		if p.takenAs == "" && p.DeliveryID != "" {
			u.takeAs(p, u.now.Deliveries.Get(p.DeliveryID))
		}
	}
	for _, p := range due {
		if p.takenAs == "" && p.DeliveryID == "" && p.Status != Failed {
			u.takeAs(p, u.lookalike(p))
		}
		if p.takenAs == "" {
			u.show(p)
		} else {
			u.hide(p)
		}
	}
}

func (u update) guessedWrong(p *placeholder) bool {
	if p.DeliveryID != "" {
		return p.takenAs != p.DeliveryID
	}
	claims := func(other *placeholder) bool { return other.DeliveryID == p.takenAs }
	return p.Status == Failed || slices.ContainsFunc(u.placeholders.open, claims)
}

// takeAs lets a delivery's message stand for p, if a turn has taken it in.
func (u update) takeAs(p *placeholder, d *fold.Delivery) {
	if d == nil || d.Intake == nil {
		return
	}
	p.takenAs = d.ID
	// One that was there before p was sent is a repeat, and has an id already.
	if d.Line >= p.SentAt.Value {
		u.rename(d.ID, p.ID)
	}
}

// lookalike returns the first message since p was sent that has its parts and
// stands for no other of this client's.
func (u update) lookalike(p *placeholder) (found *fold.Delivery) {
	if !p.SentAt.Valid {
		return nil
	}
	for i := u.now.Deliveries.Len() - 1; i >= 0; i-- {
		d := u.now.Deliveries.At(i)
		if d.Line < p.SentAt.Value {
			break
		}
		if d.Intake == nil || !slices.EqualFunc(d.Intake.Parts, p.Parts, sameContent) {
			continue
		}
		if _, g, at := u.findSent(d.ID); g != nil && g.sent[at].id == userMessageID(d.ID) {
			found = d
		}
	}
	return found
}

// sameContent leaves out what the server may rewrite, such as a file's name.
func sameContent(a, b event.UserPart) bool {
	sameSize := a.Size == b.Size || !a.Size.Valid || !b.Size.Valid
	return a.Kind == b.Kind && a.Text == b.Text && sameSize
}

// findSent returns where the message of a consumed delivery is. The group is nil
// if it has none.
func (u update) findSent(deliveryID string) (*turnLayout, *group, int) {
	intake := u.now.Deliveries.Get(deliveryID).Intake
	t := u.layout.turn(intake.TurnID)
	g := t.lastWhere(func(g *group) bool { return g.line <= intake.Line })
	at := slices.IndexFunc(g.sent, func(m *Message) bool { return fold.Value(m.rare).deliveryID == deliveryID })
	if at < 0 {
		return nil, nil, 0
	}
	return t, g, at
}

func (u update) rename(deliveryID, id string) {
	t, g, at := u.findSent(deliveryID)
	if g == nil || g.sent[at].id == id {
		return
	}
	renamed := *g.sent[at]
	renamed.id = id
	g.sent[at] = &renamed
	u.layout.putSent(u.edit, t, g)
}

func (u update) show(p *placeholder) {
	if shown, _ := u.layout.messages.items.Get(p.key); shown != p.message {
		p.message = nil // it has left with its turn
	}
	if p.message != nil && p.message.status == p.Status && !p.outdated {
		return
	}
	if p.message == nil || (p.message.status == Failed) != (p.Status == Failed) {
		u.hide(p)
		p.key = u.nextKey(p)
	}
	p.message = &Message{
		id:     p.ID,
		role:   User,
		status: p.Status,
		at:     event.TimestampOf(p.Time),
		parts:  userParts(u.edit, p.Parts, ""),
		rare:   &rareMessage{deliveryID: p.DeliveryID, err: p.Err},
	}
	p.outdated = false
	u.layout.messages.items.Set(u.edit, p.key, p.message)
}

func (u update) nextKey(p *placeholder) int64 {
	u.placeholders.count++
	if p.Status != Failed {
		return pendingKeys + u.placeholders.count
	}
	place := int64(len(u.layout.chain))
	if p.FailedAfter.Valid { // one that has left the conversation has place 0
		place = fold.Value(u.layout.turns[p.FailedAfter.Value]).place
	}
	return place<<slotBits | failedSlots + u.placeholders.count
}

func (u update) hide(p *placeholder) {
	if p.message != nil {
		u.layout.messages.items.Delete(u.edit, p.key)
		p.message = nil
	}
}
