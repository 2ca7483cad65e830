package view

import (
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// The control calls with which a model manages its tasks.
const (
	taskWait   = "eve__task_wait"
	taskCancel = "eve__task_cancel"
)

// WaitingOn says what keeps a turn open.
type WaitingOn string

// What a turn can wait on.
const (
	// OnSession means that the session can go on by itself.
	OnSession     WaitingOn = "session"
	OnInteraction WaitingOn = "interaction"
	OnWork        WaitingOn = "work"
)

// Waiting is what keeps a turn open.
type Waiting struct {
	On           WaitingOn     `json:"on"`
	Interactions []Interaction `json:"interactions,omitzero"`
	Calls        []Call        `json:"calls,omitzero"`
	Tasks        []Task        `json:"tasks,omitzero"`
}

// Waiting returns what keeps a turn open, if it is open.
func (v *View) Waiting(turnID string) (Waiting, bool) {
	t := v.tables()
	turn := t.Turns.Get(turnID)
	if turn == nil || turn.Outcome != "" || t.Ended() {
		return Waiting{}, false
	}
	switch h := holdOn(t, turn); {
	case len(h.asks) > 0:
		return Waiting{On: OnInteraction, Interactions: showAll(h.asks, v.showInteraction)}, true
	case len(h.running) > 0:
		return Waiting{On: OnWork, Calls: showAll(h.running, v.showCall), Tasks: showAll(h.tasks(t), showTask)}, true
	}
	return Waiting{On: OnSession}, true
}

// Idle reports whether nothing can run now. A turn that only waits for a person
// is open and yet idle; ask [View.ActiveTurn] whether one is open.
func (v *View) Idle() bool {
	t := v.tables()
	if t.Ended() {
		return true
	}
	if t.OpenChanges.Len()+t.Queued.Len()+t.WorkingTasks.Len() > 0 {
		return false
	}
	turn := t.ActiveTurn()
	return turn == nil || t.OpenInteractions.Len() > 0 && len(holdOn(t, turn).asks) > 0
}

// A hold is what an open turn waits for. It is empty if the session can go on.
type hold struct {
	asks    []*fold.Interaction
	running []*fold.Call
}

func holdOn(t *fold.Tables, turn *fold.Turn) (h hold) {
	if hasOwnWork(t, turn) {
		return hold{}
	}
	asked, signingIn := askedCalls(t), false
	for _, ask := range t.Interactions.In(t.OpenInteractions) {
		if !unanswered(ask) || t.HeldTurn(ask) != turn.ID {
			continue
		}
		signingIn = signingIn || ask.Request.Kind == event.RequestSignIn && ask.Subject.Kind == event.RefTurn
		if needsPerson(t, ask) {
			h.asks = append(h.asks, ask)
		}
	}
	ready := false // a call that nobody was asked about has yet to start
	for _, call := range t.Calls.In(t.OpenCalls) {
		switch {
		case call.OwnerTurn() != turn.ID:
		case call.Started:
			runsInline := call.Rare().OwnTaskID == "" && call.Name != taskWait
			if runsInline && !signingIn && !asked[call.ID] {
				return hold{}
			}
			h.running = append(h.running, call)
		case asked[call.ID]:
		case call.Approved || call.Kind == event.CallControl && call.Name == taskCancel:
			return hold{}
		default:
			ready = true
		}
	}
	if ready && len(h.running) == 0 {
		return hold{}
	}
	return h
}

// hasOwnWork reports whether the turn runs the model, changes its context, or
// has an answer or a message to look at.
func hasOwnWork(t *fold.Tables, turn *fold.Turn) bool {
	owner := event.Ref{Kind: event.RefTurn, ID: turn.ID}
	weighing := func(response *fold.Response) bool {
		ask := t.Interactions.Get(response.InteractionID)
		return !response.Admitted && ask != nil && t.OwnerOf(ask) == owner &&
			!some(t.Interactions.In(t.OpenInteractions), func(other *fold.Interaction) bool {
				return other.Subject.IDOf(event.RefResponse) == response.ID
			})
	}
	return some(t.Runs.In(t.OpenRuns), func(run *fold.Run) bool { return run.TurnID == turn.ID }) ||
		some(t.Changes.In(t.OpenChanges), func(change *fold.Change) bool { return change.TurnID == turn.ID }) ||
		some(t.Deliveries.In(t.Consumed), func(d *fold.Delivery) bool { return d.TurnID == turn.ID && d.Intake.Line > turn.LastStep }) ||
		some(t.Responses.In(t.OpenResponses), weighing)
}

// askedCalls returns the calls that an open interaction is about, and the calls
// that those run inside.
func askedCalls(t *fold.Tables) map[string]bool {
	asked := make(map[string]bool, t.OpenInteractions.Len())
	for _, ask := range t.Interactions.In(t.OpenInteractions) {
		for _, id := range [...]string{ask.Subject.IDOf(event.RefCall), ask.Origin.Call.CallID} {
			for call := t.Calls.Get(id); call != nil && !asked[call.ID]; call = t.Calls.Get(call.Rare().ParentID) {
				asked[call.ID] = true
			}
		}
	}
	return asked
}

// needsPerson reports whether an answer could still change anything.
func needsPerson(t *fold.Tables, ask *fold.Interaction) bool {
	shared := t.Interactions.Get(ask.Request.SignIn.WaitsOn)
	call := t.Calls.Get(ask.Subject.IDOf(event.RefCall))
	return (shared == nil || shared.Outcome == "") && (call == nil || call.Outcome == "")
}

// tasks returns the tasks that the running calls wait for.
func (h hold) tasks(t *fold.Tables) (tasks []*fold.Task) {
	seen := map[*fold.Task]bool{nil: true}
	add := func(task *fold.Task) {
		if !seen[task] {
			seen[task], tasks = true, append(tasks, task)
		}
	}
	for _, call := range h.running {
		add(t.Tasks.Get(call.Rare().OwnTaskID))
	}
	if slices.ContainsFunc(h.running, func(call *fold.Call) bool { return call.Name == taskWait }) {
		for _, task := range t.Tasks.In(t.WorkingTasks) {
			add(task)
		}
	}
	return tasks
}
