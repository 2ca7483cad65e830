package view

import (
	"cmp"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fallback"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
	"github.com/evestore/evestore/internal/title"
)

// CallState is where a call stands, for display.
type CallState string

// The states of a call.
const (
	// CallStreaming occurs only in messages, while the model writes the input.
	CallStreaming CallState = "streaming"
	CallRequested CallState = "requested"
	// CallApproval waits for the call's own approval.
	CallApproval CallState = "approval"
	CallRunning  CallState = "running"
	// CallBlocked waits for a person's answer to something that its work asked.
	CallBlocked   CallState = "blocked"
	CallCompleted CallState = "completed"
	CallFailed    CallState = "failed"
	CallRejected  CallState = "rejected"
	CallCancelled CallState = "cancelled"
)

// Call is a call of a tool, agent or skill.
type Call struct {
	CallID string         `json:"callId"`
	Name   string         `json:"name"`
	Kind   event.CallKind `json:"kind"`
	// Label is the tool's own latest label, or else its name made readable.
	Label        string    `json:"label"`
	State        CallState `json:"state"`
	Hidden       bool      `json:"hidden,omitzero"`
	ParentCallID string    `json:"parentCallId,omitzero"`
	RunID        string    `json:"runId,omitzero"`
	TurnID       string    `json:"turnId,omitzero"`
	TaskID       string    `json:"taskId,omitzero"`

	Input    event.JSON     `json:"input,omitzero"`
	InputRef event.ValueRef `json:"inputRef,omitzero"`
	// Output may be another call's; see [View.CallOutputSource].
	Output    event.JSON      `json:"output,omitzero"`
	OutputRef event.ValueRef  `json:"outputRef,omitzero"`
	Outcome   event.Outcome   `json:"outcome,omitzero"`
	Reason    string          `json:"reason,omitzero"`
	Error     event.ErrorInfo `json:"error,omitzero"`
	ClearedBy event.Ref       `json:"clearedBy,omitzero"`
	// Usage is what the call delegated, as recorded when it settled.
	Usage event.Optional[event.Usage] `json:"usage,omitzero"`
	Timing
}

// ShowsActivity reports whether a display of activity should show the call. It
// should not show hidden calls, nor the model managing its own tasks.
func (c Call) ShowsActivity() bool { return showsActivity(c.Kind, c.Hidden) }

func showsActivity(kind event.CallKind, hidden bool) bool {
	return kind != event.CallControl && !hidden
}

func (v *View) showCall(row *fold.Call) Call {
	rare := row.Rare()
	call := Call{
		CallID: row.ID, Name: row.Name, Kind: row.Kind, Label: label(row, rare.ProgressLabel), State: v.callState(row),
		Hidden: row.Hidden, ParentCallID: rare.ParentID, RunID: row.RunID, TurnID: row.OwnerTurn(), TaskID: rare.TaskID,
		Input: row.Input, InputRef: rare.InputRef, Outcome: row.Outcome, Reason: rare.Reason, Error: rare.Error,
		ClearedBy: rare.ClearedBy, Usage: rare.Usage, Timing: timing(row.Life),
	}
	if source := v.tables().OutputSource(row); source != nil && source.Outcome != "" {
		call.Output, call.OutputRef = source.Output, source.Rare().OutputRef
	}
	if call.State == CallFailed {
		call.Error = cmp.Or(call.Error, fallback.CallFailed)
	}
	return call
}

func label(row *fold.Call, progress string) string {
	if given := cmp.Or(progress, row.Label); given != "" {
		return given
	}
	return title.Of(row.Name)
}

func (v *View) callState(row *fold.Call) CallState {
	switch row.Outcome {
	case "":
		return v.openCallState(row)
	case event.Completed:
		return CallCompleted
	case event.Rejected:
		return CallRejected
	case event.Interrupted, event.Abandoned:
		return CallCancelled
	default:
		return CallFailed
	}
}

func (v *View) openCallState(row *fold.Call) CallState {
	t, rare := v.tables(), row.Rare()
	if !t.Ended() {
		if own := t.Interactions.Get(rare.Approval); own != nil && unanswered(own) {
			return CallApproval
		}
		for _, asks := range [...]persist.Set{rare.Asks, t.WorkOf(rare.OwnTaskID).Asks} {
			if some(t.Interactions.In(asks), unanswered) {
				return CallBlocked
			}
		}
	}
	if row.Started {
		return CallRunning
	}
	return CallRequested
}

// Call returns one call.
func (v *View) Call(id string) (Call, bool) { return lookup(v.tables().Calls.Get(id), v.showCall) }

// CallState returns the state of one call.
func (v *View) CallState(id string) (CallState, bool) {
	return lookup(v.tables().Calls.Get(id), v.callState)
}

// CallOutputSource returns the call that holds a call's output: the call itself,
// unless one reply answered it together with another.
func (v *View) CallOutputSource(id string) (Call, bool) {
	t := v.tables()
	return lookup(t.OutputSource(t.Calls.Get(id)), v.showCall)
}

// CallFilter selects calls. An empty field matches any.
type CallFilter struct {
	Kind                  event.CallKind
	Name                  string
	TurnID, RunID, TaskID string
}

// Calls returns the matching calls in the order they were requested.
func (v *View) Calls(filter CallFilter) []Call {
	return collect(v.tables().Calls.All(), func(row *fold.Call) bool {
		return matches(filter.Kind, row.Kind) && matches(filter.Name, row.Name) && matches(filter.TurnID, row.OwnerTurn()) &&
			matches(filter.RunID, row.RunID) && matches(filter.TaskID, row.Rare().TaskID)
	}, v.showCall)
}

// CallPreview is what has streamed of a call that is not finished: first its
// input, as text that is not yet JSON, and later its output so far.
type CallPreview struct {
	CallID string     `json:"callId"`
	Input  string     `json:"input"`
	Output event.JSON `json:"output,omitzero"`
	Label  string     `json:"label,omitzero"`
}

// CallPreview returns the preview of a call while it has one.
func (v *View) CallPreview(id string) (CallPreview, bool) {
	t := v.tables()
	if row := t.Calls.Get(id); row != nil && row.Rare().HasProgress {
		return CallPreview{CallID: id, Output: row.Output, Label: row.Rare().ProgressLabel}, true
	}
	return lookup(t.Preview(id, true), func(row *fold.Preview) CallPreview { return CallPreview{CallID: id, Input: row.Text} })
}
