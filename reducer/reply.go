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
		t.chooseEnds(row)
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
func (t *turnLayout) chooseEnds(row *fold.Turn) {
	filled := func(g *group) bool { return g.parts.Len() > 0 }
	var plain, closing *group
	if i := slices.IndexFunc(t.groups, filled); i >= 0 {
		plain = t.groups[i]
	}
	switch {
	case plain != nil && row.Outcome != "":
		for _, closing = range slices.Backward(t.groups) {
			if filled(closing) {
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

// reply returns the group's message, which is the old one if nothing changed.
func (t *turnLayout) reply(g *group, row *fold.Turn, now *fold.Tables) *Message {
	if g.parts.Len() == 0 && g != t.closing {
		return nil
	}
	old := fold.Value(g.reply)
	m := Message{id: old.id, role: Assistant, status: Complete, turnID: t.id, at: cmp.Or(g.at, row.StartedAt), parts: g.parts}
	if g.reply == nil || g.wasPlain != (g == t.plain) {
		if g.wasPlain = g == t.plain; g.wasPlain {
			m.id = t.id + ":assistant"
		} else {
			m.id = t.id + ":" + g.deliveryID + ":assistant"
		}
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
	if m == old {
		return g.reply
	}
	return new(m)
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
	after := t.lastGroup()
	if g != after && g.parts.Len() > 0 {
		first, _ := g.parts.items.At(0)
		after = t.lastWhere(func(other *group) bool { return int64(other.order) <= first })
	}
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
