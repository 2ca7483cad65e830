package ui

import (
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// A Call is one of a tool, a skill or an agent.
type Call struct {
	ID string
	// Name is the tool's own, for choosing a view. Label is what to show.
	Name, Label string
	// Status has the call's error as its Detail.
	Status        Status
	Input, Output event.JSON

	thread Thread
	draft  string
}

func (t Thread) callOf(part reducer.ToolPart) Call {
	return Call{
		ID:     part.CallID,
		Name:   part.Name,
		Label:  part.Label,
		Status: t.callStatus(part),
		Input:  part.Input,
		Output: part.Output,
		thread: t,
		draft:  part.InputText,
	}
}

// InputText returns the input made readable or, while the model writes it, its end so far.
func (c Call) InputText() string {
	const draftShown = 1 << 10
	switch {
	case len(c.draft) > draftShown:
		return "…" + strings.ToValidUTF8(c.draft[len(c.draft)-draftShown:], "")
	case c.draft != "", c.Input == "{}":
		return c.draft
	}
	return c.thread.words.readable(c.Input)
}

// OutputText returns the output, or the latest progress, made readable.
func (c Call) OutputText() string { return c.thread.words.readable(c.Output) }

// Agents returns those that the call opened.
func (c Call) Agents() []Agent { return c.thread.AgentsOf(c.ID) }

func (t Thread) callStatus(part reducer.ToolPart) Status {
	w := t.words
	var approval view.Interaction
	if ask := part.Interaction(); ask != nil && ask.Request.Kind == event.RequestApproval && t.isOwn(ask) {
		approval = *ask
	}
	switch {
	case part.State == view.CallCompleted:
		return Status{Text: w.Done, Tone: Good}
	case part.State == view.CallFailed:
		return Status{Text: w.Failed, Tone: Bad, Detail: part.Error.Message}
	// eve settles a denied call only when the others of its step have their answers.
	case approval.Outcome == event.Declined, approval.Outcome == "" && approval.Answer.OptionID == event.OptionDeny:
		return Status{Text: w.Denied, Tone: Bad}
	case approval.Outcome != "" && approval.Outcome != event.Accepted:
		return Status{Text: w.NotRun}
	case part.State == view.CallRejected:
		return Status{Text: w.NotAllowed, Tone: Bad, Detail: part.Error.Message}
	case part.State == view.CallCancelled && t.wasStopped(part.CallID):
		return Status{Text: w.Stopped}
	case part.State == view.CallCancelled, t.over:
		return Status{Text: w.NotFinished}
	}
	return t.openCallStatus(part)
}

// wasStopped tells a call that someone stopped from one that a failure took with it.
func (t Thread) wasStopped(callID string) bool {
	v := t.conversation.View()
	call, _ := v.Call(callID)
	turn, _ := v.Turn(call.TurnID)
	latest, _ := v.LatestTurn()
	_, sessionFailed := v.Failure("")
	lostWithSession := sessionFailed && turn.TurnID == latest.TurnID
	return turn.Outcome != event.Failed && turn.Outcome != event.Interrupted && !lostWithSession
}

func (t Thread) openCallStatus(part reducer.ToolPart) Status {
	w := t.words
	switch {
	case part.State == view.CallStreaming:
		return Status{Text: w.Preparing, Tone: Busy}
	case part.State == view.CallApproval:
		return Status{Text: w.NeedsApproval, Tone: Waiting}
	case part.State == view.CallBlocked:
		return Status{Text: w.WaitingForYou, Tone: Waiting}
	case part.State == view.CallRequested:
		return Status{Text: w.NotBegun}
	case t.awaitsSignIn(part.CallID):
		return Status{Text: w.WaitingForSignIn, Tone: Waiting}
	}
	return Status{Text: w.Running, Tone: Busy}
}

func (t Thread) awaitsSignIn(callID string) bool {
	turns := t.turnsSigningIn()
	if len(turns) == 0 {
		return false
	}
	call, _ := t.conversation.View().Call(callID)
	return call.TaskID == "" && slices.Contains(turns, call.TurnID)
}

// turnsSigningIn returns those that a sign-in holds as a whole, without naming a call.
func (t Thread) turnsSigningIn() (turnIDs []string) {
	for _, ask := range t.conversation.View().OpenInteractions(view.InteractionFilter{Kind: event.RequestSignIn}) {
		if ask.Origin.SessionID == "" && ask.TaskID == "" {
			turnIDs = append(turnIDs, ask.TurnID)
		}
	}
	return turnIDs
}
