package reducer

import (
	"cmp"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
)

// flush makes new versions of the replies whose groups were touched.
func (l *layout) flush(e persist.Edit, now *fold.Tables) {
	for _, t := range l.dirty {
		t.queued = false
		row := now.Turns.Get(t.id)
		if row == nil {
			continue // its groups stay dirty in case it starts later
		}
		t.chooseEnds(e, row)
		for _, g := range t.dirty {
			g.dirty = false
			l.replace(e, t, g, t.reply(g, row, now))
		}
		if t.dirty = t.dirty[:0]; row.Outcome != "" {
			t.dirty = nil
		}
	}
	l.dirty = l.dirty[:0]
}

// chooseEnds picks the turn's first and last reply. A running turn always ends
// in a reply, though it be empty; so does a turn that has nothing else to show.
func (t *turnLayout) chooseEnds(e persist.Edit, row *fold.Turn) {
	var closing *group
	plain := t.firstFilled(e)
	switch {
	case plain != nil && row.Outcome != "":
		for _, closing = range slices.Backward(t.groups) {
			if closing.filled() {
				break
			}
		}
	case plain != nil || row.Runs > 0:
		closing = t.lastGroup().owner
	}
	if plain = cmp.Or(plain, closing); plain != t.plain {
		t.touch(t.plain)
		t.touch(plain)
	}
	t.touch(t.closing)
	t.touch(closing)
	t.plain, t.closing = plain, closing
}

func (g *group) filled() bool { return g.parts.Len() > 0 }

// firstFilled returns the group that has the turn's first part, or nil. A message
// on that part's own line splits nothing, so its group takes the part.
func (t *turnLayout) firstFilled(e persist.Edit) *group {
	i := slices.IndexFunc(t.groups, (*group).filled)
	if i < 0 {
		return nil
	}
	g := t.groups[i]
	if next := t.groupBeforeFirstPart(g).owner; next != g {
		next.takesOwnLine = true
		t.moveParts(e, g, next, 0)
		return next
	}
	return g
}

// groupBeforeFirstPart returns the last group that came no later than g's first part.
func (t *turnLayout) groupBeforeFirstPart(g *group) *group {
	if g == t.lastGroup() || !g.filled() {
		return t.lastGroup()
	}
	first, _ := g.parts.items.At(0)
	return t.lastWhere(func(other *group) bool { return int64(other.order) <= first })
}

// reply returns the group's message, which is the old one if nothing changed.
func (t *turnLayout) reply(g *group, row *fold.Turn, now *fold.Tables) *Message {
	if !g.filled() && g != t.closing {
		return nil
	}
	m := Message{role: Assistant, status: Complete, turnID: t.id, at: g.at, parts: g.parts}
	previous := g.reply
	if g == t.plain {
		previous, m.at = t.plainReply, row.StartedAt
	} else if g.wasPlain {
		previous = nil
	}
	old := fold.Value(previous)
	switch g.wasPlain = g == t.plain; {
	case previous != nil:
		m.id = old.id
	case g.wasPlain:
		m.id = t.id + ":assistant"
	default:
		m.id = t.id + ":" + g.deliveryID + ":assistant"
	}
	if g == t.closing {
		if row.Outcome == "" {
			m.status = Streaming
		}
		if result := t.result(now); result != "" {
			if m.rare = old.rare; result != old.Metadata().Result {
				m.rare = &rareMessage{result: result}
			}
		}
	}
	if previous != g.reply && len(persist.Changed(old.parts.items, m.parts.items)) == 0 {
		m.parts = old.parts // they only moved to another group
	}
	if m != old {
		previous = new(m)
	}
	if g.wasPlain {
		t.plainReply = previous
	}
	return previous
}

func (t *turnLayout) result(now *fold.Tables) event.JSON {
	for _, i := range slices.Backward(t.results) {
		if part := now.Parts.At(i); !now.Abandoned(part.RunID) {
			return part.Value
		}
	}
	return ""
}

// replace puts a reply after every message that came before its first part.
func (l *layout) replace(e persist.Edit, t *turnLayout, g *group, reply *Message) {
	after := t.groupBeforeFirstPart(g)
	slot := after.spare
	if after == g {
		slot++
	}
	if g.reply != nil && (reply == nil || slot != g.slot) {
		if shown, _ := l.messages.items.Get(t.place<<slotBits | g.slot); shown == g.reply {
			l.put(e, t, g.slot, nil)
		}
	}
	if reply != nil && (reply != g.reply || slot != g.slot) {
		l.put(e, t, slot, reply)
	}
	g.reply, g.slot = reply, slot
}
