package view

import (
	"slices"

	"github.com/evestore/evestore/internal/fold"
)

// ActivityKind says what the agent is doing.
type ActivityKind string

// The kinds of activity.
const (
	ActivityIdle                 ActivityKind = "idle"
	ActivityThinking             ActivityKind = "thinking"
	ActivityCompacting           ActivityKind = "compacting"
	ActivityCalling              ActivityKind = "calling"
	ActivityWaitingOnInteraction ActivityKind = "waiting-on-interaction"
	ActivityWaitingOnTasks       ActivityKind = "waiting-on-tasks"
)

// Activity is what the agent is doing, for a status line.
type Activity struct {
	Kind ActivityKind `json:"kind"`
	// Names holds the labels of the calls being made.
	Names        []string      `json:"names,omitzero"`
	Interactions []Interaction `json:"interactions,omitzero"`
	Tasks        []Task        `json:"tasks,omitzero"`
}

// Activity returns what the agent is doing in a turn or, if turnID is empty, in
// the active turn.
func (v *View) Activity(turnID string) Activity {
	t := v.tables()
	turn := t.ActiveTurn()
	if turnID != "" {
		turn = t.Turns.Get(turnID)
	}
	if some(t.Changes.In(t.OpenChanges), func(change *fold.Change) bool {
		return change.Kind == "compaction" && (turn == nil || matches(change.TurnID, turn.ID))
	}) {
		return Activity{Kind: ActivityCompacting}
	}
	if turn == nil || turn.Outcome != "" {
		return Activity{Kind: ActivityIdle}
	}

	var h hold
	if !t.Ended() {
		h = holdOn(t, turn)
	}
	if len(h.asks) > 0 {
		return Activity{Kind: ActivityWaitingOnInteraction, Interactions: showAll(h.asks, v.showInteraction)}
	}
	unshown := func(call *fold.Call) bool { return call != nil && !showsActivity(call.Kind, call.Hidden) }
	tasks := slices.DeleteFunc(h.tasks(t), func(task *fold.Task) bool { return unshown(t.Calls.Get(task.CallID)) })
	if len(tasks) > 0 {
		return Activity{Kind: ActivityWaitingOnTasks, Tasks: showAll(tasks, showTask)}
	}
	calls := h.running
	if len(calls) == 0 {
		for _, call := range t.Calls.In(t.OpenCalls) {
			if call.Started && call.OwnerTurn() == turn.ID && call.Rare().TaskID == "" {
				calls = append(calls, call)
			}
		}
	}
	if calls = slices.DeleteFunc(calls, unshown); len(calls) > 0 {
		return Activity{Kind: ActivityCalling, Names: showAll(calls, func(call *fold.Call) string { return label(call, "") })}
	}
	return Activity{Kind: ActivityThinking}
}
