package reducer

import (
	"slices"
	"sort"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
)

// A layout keeps the message list in order. Every message has a key that its
// neighbours do not affect, so adding or removing one never moves another:
//
//	key = place of the turn in the conversation <<30 | slot in the turn
//
// A turn is a list of groups, one for each line that brought it messages:
//
//	slots:  │ - - │ imported… sent… - reply │ sent… - reply │
//	groups: │start│ first message           │ steering      │
//
// The spare slot before a group's reply is for an earlier group's reply that
// began no sooner than this group's line.
type layout struct {
	messages List[*Message]
	turns    map[string]*turnLayout
	recent   *turnLayout
	chain    []*turnLayout // the conversation
	dirty    []*turnLayout
}

const (
	slotBits = 30
	// Parts have their Order as key. Previews follow them, texts before calls.
	textPreviews int64 = 1 << 60
	callPreviews int64 = 1 << 61
)

type turnLayout struct {
	id     string
	place  int64 // from 1; 0 while outside the conversation
	groups []*group
	// plain has the reply whose id names no delivery; closing has the one that
	// carries the turn's status and result.
	plain, closing *group
	plainReply     *Message
	results        []int
	dirty          []*group
	queued         bool // in layout.dirty
}

type group struct {
	line         int
	order        int32
	dirty        bool
	takesOwnLine bool // see groupOf
	wasPlain     bool // when reply got its id
	at           event.Timestamp
	sent         []*Message
	spare        int64 // the slot after sent
	// deliveryID is empty if only history came, which does not split the reply.
	deliveryID string
	owner      *group // whose reply goes on here: this group, or an earlier one
	parts      List[Part]
	reply      *Message
	slot       int64 // of reply
}

func (l *layout) turn(id string) *turnLayout {
	if l.recent != nil && l.recent.id == id {
		return l.recent
	}
	t := l.turns[id]
	if t == nil {
		start := &group{line: -1}
		start.owner = start
		t = &turnLayout{id: id, groups: append(make([]*group, 0, 2), start)}
		set(&l.turns, id, t)
	}
	l.recent = t
	return t
}

func (t *turnLayout) lastGroup() *group { return t.groups[len(t.groups)-1] }

// lastWhere returns the last group that passes a test which fails from some
// group on.
func (t *turnLayout) lastWhere(test func(*group) bool) *group {
	return t.groups[sort.Search(len(t.groups)-1, func(i int) bool { return !test(t.groups[i+1]) })]
}

// groupOf returns the group whose reply shows an entry of the given line. A
// message on that same line comes after it, unless the turn has shown nothing yet.
func (t *turnLayout) groupOf(line int) *group {
	return t.lastWhere(func(g *group) bool { return g.line < line || g.line == line && g.takesOwnLine }).owner
}

func (l *layout) touch(t *turnLayout, g *group) {
	if !t.queued {
		t.queued, l.dirty = true, append(l.dirty, t)
	}
	t.touch(g)
}

func (t *turnLayout) touch(g *group) {
	if g != nil && !g.dirty {
		g.dirty, t.dirty = true, append(t.dirty, g)
	}
}

// put shows a message, or with nil removes one, if the turn is shown.
func (l *layout) put(e persist.Edit, t *turnLayout, slot int64, m *Message) {
	switch key := t.place<<slotBits | slot; {
	case t.place == 0:
	case m == nil:
		l.messages.items.Delete(e, key)
	default:
		l.messages.items.Set(e, key, m)
	}
}

func (l *layout) putSent(e persist.Edit, t *turnLayout, g *group) {
	for i, m := range g.sent {
		l.put(e, t, g.spare-int64(len(g.sent)-i), m)
	}
}

func (l *layout) addGroup(e persist.Edit, t *turnLayout, g *group) {
	before := t.lastGroup()
	g.spare, g.owner = before.spare+2+int64(len(g.sent)), before.owner
	t.groups = append(t.groups, g)
	l.putSent(e, t, g)
	l.touch(t, before.owner)
	if g.deliveryID == "" {
		return
	}
	g.owner = g
	l.touch(t, g)
	t.moveParts(e, before.owner, g, textPreviews)
}

// moveParts moves the parts whose keys are at least start.
func (t *turnLayout) moveParts(e persist.Edit, from, to *group, start int64) {
	for key, part, ok := from.parts.items.Last(); ok && key >= start; key, part, ok = from.parts.items.Last() {
		to.parts.items.Set(e, key, part)
		from.parts.items.Delete(e, key)
	}
	t.touch(from)
	t.touch(to)
}

func (l *layout) setPart(e persist.Edit, t *turnLayout, g *group, key int64, part Part) {
	if part == nil {
		g.parts.items.Delete(e, key)
	} else {
		g.parts.items.Set(e, key, part)
	}
	l.touch(t, g)
}

func (l *layout) setPreview(e persist.Edit, p *fold.Preview, part Part) {
	if p.TurnID == "" {
		return
	}
	t, key := l.turn(p.TurnID), textPreviews
	if p.IsCall {
		key = callPreviews
	}
	l.setPart(e, t, t.lastGroup().owner, key+int64(p.Line), part)
}

func (l *layout) addResult(turnID string, part int) {
	t := l.turn(turnID)
	if i, found := slices.BinarySearch(t.results, part); !found {
		t.results = slices.Insert(t.results, i, part)
	}
	l.touch(t, t.lastGroup().owner)
}

// follow shows the turns that joined the conversation and hides those that left.
func (l *layout) follow(e persist.Edit, old, now *fold.Tables) {
	for _, i := range now.Turns.Changed(&old.Turns) {
		t := l.turn(now.Turns.At(i).ID)
		l.touch(t, t.lastGroup().owner)
	}
	if now.Tip == old.Tip && now.Turns.Len() == old.Turns.Len() {
		return
	}
	// What is shown can stay only if nothing has come to stand before it.
	rooted := len(l.chain) > 0 && now.Turns.Get(now.Turns.Get(l.chain[0].id).Follows) == nil
	var kept int64
	joined := now.Chain(func(i int) bool {
		if rooted {
			kept = l.turn(now.Turns.At(i).ID).place
		}
		return kept > 0
	})
	for _, t := range l.chain[kept:] {
		var keys []int64
		for key := range l.messages.items.From(t.place << slotBits) {
			if key>>slotBits != t.place {
				break
			}
			keys = append(keys, key)
		}
		for _, key := range keys {
			l.messages.items.Delete(e, key)
		}
		t.place = 0
	}
	l.chain = l.chain[:kept]
	for _, row := range joined {
		t := l.turn(row.ID)
		l.chain = append(l.chain, t)
		t.place = int64(len(l.chain))
		l.putTurn(e, t)
	}
}

func (l *layout) putTurn(e persist.Edit, t *turnLayout) {
	for _, g := range t.groups {
		l.putSent(e, t, g)
		if g.reply != nil {
			l.put(e, t, g.slot, g.reply)
		}
	}
}
