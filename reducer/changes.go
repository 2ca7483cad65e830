package reducer

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/evestore/evestore/internal/enum"
	"github.com/evestore/evestore/internal/persist"
)

// ChangeKind says what happened to a message, part or agent.
type ChangeKind int

// The kinds of change. Old is unset for Added, and New for Removed.
const (
	Added ChangeKind = iota + 1
	Changed
	Removed
)

func (k ChangeKind) String() string {
	return enum.Name(k, "", "added", "changed", "removed")
}

// Changes is the difference between two conversations.
type Changes struct {
	// Messages, applied in order to the old list, make the new one.
	Messages []MessageChange
	Agents   []AgentChange
}

// MessageChange is one edit of a list of messages.
type MessageChange struct {
	Kind ChangeKind
	// Index is the place in the list once the earlier changes are applied. For
	// Added and Changed that is also the place in the new list.
	Index    int
	Old, New *Message
	// Parts, for Changed, turn Old's parts into New's in the same way.
	Parts []PartChange
}

// PartChange is one edit of a message's parts.
type PartChange struct {
	Kind     ChangeKind
	Index    int
	Old, New Part
	// Appended is set if New only adds this to Old's Text or InputText.
	Appended string
}

// AgentChange is a child that was added or removed, or that changed in itself
// or anywhere below.
type AgentChange struct {
	Kind     ChangeKind
	Old, New Agent
	// Changes is what happened inside the child; for Added, all of its content.
	Changes
}

// ChangesSince returns what turns old, which may be nil, into c. For two states
// of one session it takes time in proportion to the change.
func (c *Conversation) ChangesSince(old *Conversation) Changes {
	old = cmp.Or(old, &empty)
	if old == c {
		return Changes{}
	}
	var changes Changes
	changes.Messages = slices.Grow(changes.Messages, max(c.messages.Len()-old.messages.Len(), 0))
	changes.Agents = slices.Grow(changes.Agents, max(c.NumAgents()-old.NumAgents(), 0))
	align(old.messages, c.messages, (*Message).ID, func(kind ChangeKind, index int, was, is *Message) {
		change := MessageChange{Kind: kind, Index: index, Old: was, New: is}
		if kind == Changed {
			align(was.parts, is.parts, Part.Key, func(kind ChangeKind, index int, was, is Part) {
				change.Parts = append(change.Parts, PartChange{kind, index, was, is, appended(was, is)})
			})
		}
		changes.Messages = append(changes.Messages, change)
	})

	var gone []AgentChange // first, since another session may reuse their ids
	for _, i := range c.changedAgentRows(old) {
		was, existed := old.agentAt(i)
		is, exists := c.agentAt(i)
		if existed && was.SessionID != is.SessionID {
			gone, existed = append(gone, AgentChange{Kind: Removed, Old: was}), false
		}
		switch inside := is.Observation.Conversation; {
		case exists && !existed:
			changes.Agents = append(changes.Agents, AgentChange{Kind: Added, New: is, Changes: inside.ChangesSince(nil)})
		case exists && was != is:
			changes.Agents = append(changes.Agents, AgentChange{Changed, was, is, inside.ChangesSince(was.Observation.Conversation)})
		}
	}
	changes.Agents = slices.Insert(changes.Agents, 0, gone...)
	return changes
}

// AgentsSince yields the session's own children that have changed, in themselves or
// below, as they were in an earlier state of it and as they are. old may be nil.
// A child that is new was the zero Agent.
func (c *Conversation) AgentsSince(old *Conversation) iter.Seq2[Agent, Agent] {
	old = cmp.Or(old, &empty)
	return func(yield func(was, is Agent) bool) {
		for _, i := range c.changedAgentRows(old) {
			was, _ := old.agentAt(i)
			is, exists := c.agentAt(i)
			if exists && was != is && !yield(was, is) {
				return
			}
		}
	}
}

func (c *Conversation) changedAgentRows(old *Conversation) []int {
	rows := append(persist.Changed(old.observations, c.observations), c.tables().Children.Changed(&old.tables().Children)...)
	slices.Sort(rows)
	return slices.Compact(rows)
}

// align reports the edits that turn old into now. Within each stretch of changed
// keys it pairs items by id, as an item's key changes when it is confirmed.
func align[T comparable](old, now List[T], id func(T) string, report func(kind ChangeKind, index int, was, is T)) {
	for keys := persist.Changed(old.items, now.items); len(keys) > 0; {
		index := now.items.Rank(keys[0])
		var oneWas, oneIs [1]T
		was, is := oneWas[:0], oneIs[:0]
		for ; len(keys) > 0 && now.items.Rank(keys[0]) == index+len(is); keys = keys[1:] {
			if item, ok := old.items.Get(keys[0]); ok {
				was = append(was, item)
			}
			if item, ok := now.items.Get(keys[0]); ok {
				is = append(is, item)
			}
		}
		alignStretch(index, was, is, id, report)
	}
}

func alignStretch[T comparable](index int, was, is []T, id func(T) string, report func(ChangeKind, int, T, T)) {
	var none T
	var lastIn map[string]int // for each id, how many of is remain at its last use
	for len(was) > 0 || len(is) > 0 {
		if len(was) > 0 && len(is) > 0 && id(was[0]) == id(is[0]) {
			if was[0] != is[0] {
				report(Changed, index, was[0], is[0])
			}
			was, is, index = was[1:], is[1:], index+1
			continue
		}
		if lastIn == nil && len(was) > 0 {
			for i, item := range is {
				set(&lastIn, id(item), len(is)-i)
			}
		}
		if len(was) > 0 {
			if at, ok := lastIn[id(was[0])]; !ok || at > len(is) {
				report(Removed, index, was[0], none)
				was = was[1:]
				continue
			}
		}
		report(Added, index, none, is[0])
		is, index = is[1:], index+1
	}
}

func appended(was, is Part) string {
	if was == nil || is == nil {
		return ""
	}
	oldText, oldRest := cutText(was)
	newText, newRest := cutText(is)
	if more, ok := strings.CutPrefix(newText, oldText); ok && oldRest == newRest {
		return more
	}
	return ""
}

// cutText returns the text of a part that can grow, and the part without it.
func cutText(part Part) (text string, rest Part) {
	switch p := part.(type) {
	case TextPart:
		text, p.Text = p.Text, ""
		return text, p
	case ReasoningPart:
		text, p.Text = p.Text, ""
		return text, p
	case ToolPart:
		text, p.InputText = p.InputText, ""
		return text, p
	}
	return "", part
}
