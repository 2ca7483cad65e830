package ui

import (
	"cmp"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
)

// Changes says what to draw again.
type Changes struct {
	ThreadChanges
	// Controls is for all that is outside the thread: the title, connection, activity,
	// notices, requests and ending.
	Controls bool
}

// ThreadChanges says what to draw again of one thread. It may name what has stayed the same.
type ThreadChanges struct {
	// All means that anything may have changed, and the rest is empty.
	All bool
	// Edits, applied in order to the old list of messages, make the new one.
	Edits []Edit
	// Restated has the indexes of other messages whose status or ending may have changed.
	Restated []int
	// Agents are those that are new or have changed, in themselves or inside.
	Agents []AgentChange
	// Openers are the ids of calls that may have gained an agent which is not among those.
	Openers []string
	// Calls means that any call which is not done may have another status.
	Calls bool
}

// An Edit adds, changes or removes a message, or a part of one.
type Edit struct {
	Kind reducer.ChangeKind
	// Index is the place in the list once the earlier edits are applied.
	Index int
	// ID is the message's.
	ID string
	// Parts are the edits of a message that has changed.
	Parts []Edit
}

// An AgentChange is an agent as it is now, and what has changed inside it.
type AgentChange struct {
	Agent
	ThreadChanges
}

// Since returns what has changed since an earlier chat of the same store, in time that
// follows the change.
func (c Chat) Since(old Chat) Changes {
	now, was := c.snap, old.snap
	if now.Cursor().SessionID != was.Cursor().SessionID && was.Cursor().SessionID != "" {
		return Changes{ThreadChanges: ThreadChanges{All: true}, Controls: true}
	}
	raw := now.ChangesSince(was)
	savedNow, _ := now.Saved()
	savedWas, _ := was.Saved()
	changes := Changes{ThreadChanges: c.Thread().since(old.Thread(), raw)}
	changes.Controls = changes.All || !now.View().SameFacts(was.View()) ||
		now.Connection() != was.Connection() || now.Err() != was.Err() || savedNow.Err != savedWas.Err || //nolint:errorlint // the very same
		slices.ContainsFunc(raw.Messages, isOfPerson) ||
		slices.ContainsFunc(raw.Agents, hasNewFacts) && len(c.openAsks()) > 0 // an asker may have a name now
	return changes
}

func isOfPerson(change reducer.MessageChange) bool {
	return change.Kind != reducer.Changed || change.New.Role() == reducer.User
}

func hasNewFacts(change reducer.AgentChange) bool {
	return change.Kind != reducer.Changed || slices.ContainsFunc(change.Agents, hasNewFacts) ||
		!change.New.Observation.Conversation.View().SameFacts(change.Old.Observation.Conversation.View())
}

func (t Thread) since(old Thread, raw reducer.Changes) (changes ThreadChanges) {
	_, failed := t.conversation.View().Failure("")
	_, hadFailed := old.conversation.View().Failure("")
	if t.over != old.over || failed != hadFailed {
		return ThreadChanges{All: true}
	}
	for _, change := range raw.Messages {
		changes.Edits = append(changes.Edits, editOf(change))
		if change.Kind == reducer.Changed || cmp.Or(change.New, change.Old).Metadata().TurnID == "" {
			continue
		}
		// The one before may have become, or ceased to be, its turn's last.
		if before := t.nearestInATurn(change.Index-1, -1); before >= 0 {
			changes.Restated = append(changes.Restated, before)
		}
	}
	for _, change := range raw.Agents {
		switch change.Kind {
		case reducer.Added:
			changes.Agents = append(changes.Agents, AgentChange{Agent: t.agentOf(change.New), ThreadChanges: ThreadChanges{All: true}})
		case reducer.Changed:
			agent := t.agentOf(change.New)
			changes.Agents = append(changes.Agents, AgentChange{Agent: agent, ThreadChanges: agent.Thread.since(old.threadOf(change.Old), change.Changes)})
		case reducer.Removed:
			return ThreadChanges{All: true}
		}
	}
	v, was := t.conversation.View(), old.conversation.View()
	if v.SameFacts(was) {
		return changes
	}
	changes.Openers = t.conversation.LateOpeners(old.conversation)
	for i := t.Len() - len(t.pending()); i < t.Len(); i++ {
		changes.Restated = append(changes.Restated, i)
	}
	changes.Calls = len(t.turnsSigningIn())+len(old.turnsSigningIn()) > 0
	for _, turn := range v.TurnsSince(was) {
		// A turn that completes has a reply, which changes with it.
		before, _ := was.Turn(turn.TurnID)
		if turn.Outcome == before.Outcome || turn.Outcome == event.Completed {
			continue
		}
		changes.Calls = changes.Calls || turn.Outcome != event.Cancelled
		if i := t.lastOf(turn.TurnID); i >= 0 {
			changes.Restated = append(changes.Restated, i)
		}
	}
	return changes
}

// lastOf returns the index of a turn's last message, or -1.
func (t Thread) lastOf(turnID string) int {
	i := t.Len() - 1
	for i >= 0 && t.turnAt(i) != turnID {
		i--
	}
	return i
}

func editOf(change reducer.MessageChange) Edit {
	edit := Edit{Kind: change.Kind, Index: change.Index}
	if change.Kind == reducer.Removed {
		edit.ID = change.Old.ID()
	} else {
		edit.ID = change.New.ID()
	}
	for _, part := range change.Parts {
		edit.Parts = append(edit.Parts, Edit{Kind: part.Kind, Index: part.Index})
	}
	return edit
}
