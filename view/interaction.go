package view

import (
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// Interaction is an approval, question, sign-in or budget prompt.
type Interaction struct {
	InteractionID string `json:"interactionId"`
	// TurnID is the turn that asked. A request from a task or a child stays in
	// the turn that was newest when it opened.
	TurnID    string        `json:"turnId"`
	StepIndex int           `json:"stepIndex"`
	TaskID    string        `json:"taskId,omitzero"`
	Request   event.Request `json:"request"`
	// Call is the call that it is about, which may be a child's.
	Call event.AskedCall `json:"call,omitzero"`
	// Status is open until the server has decided, even after an answer.
	Status  Status        `json:"status"`
	Outcome event.Outcome `json:"outcome,omitzero"`
	Reason  string        `json:"reason,omitzero"`
	// Answer is the one that decided it or, while open, the latest being weighed.
	Answer event.Answer `json:"answer,omitzero"`
	// Refusal is why the latest answer was refused, while the interaction is open.
	Refusal string `json:"-"`
	// Origin is set if the request is relayed from a child.
	Origin event.Origin `json:"-"`
}

// Answered reports whether the interaction has an Answer.
func (i Interaction) Answered() bool { return i.Answer != event.Answer{} }

// Overrules reports whether the interaction's Answer is another than the one given.
func (i Interaction) Overrules(given event.Answer) bool {
	switch {
	case !i.Answered():
		return false
	case given.OptionID != "":
		return i.Answer.OptionID != given.OptionID
	case i.Answer.Text != "":
		return strings.TrimSpace(i.Answer.Text) != strings.TrimSpace(given.Text)
	}
	// eve takes a text that names an option for that option.
	return !slices.ContainsFunc(i.Request.Options, func(option event.Option) bool {
		text := strings.TrimSpace(given.Text)
		return option.ID == i.Answer.OptionID && (strings.EqualFold(option.ID, text) || strings.EqualFold(option.Label, text))
	})
}

func (v *View) showInteraction(row *fold.Interaction) Interaction {
	t := v.tables()
	shown := Interaction{
		InteractionID: row.ID, TurnID: row.TurnID, StepIndex: int(row.Step), TaskID: t.OwnerOf(row).IDOf(event.RefTask),
		Request: row.Request, Call: row.Call, Status: stage(row.Life, StatusOpen, StatusSettled),
		Outcome: row.Outcome, Reason: row.Reason, Origin: row.Origin,
	}
	if row.Outcome == "" {
		shown.Refusal = row.Refusal
	}
	shown.Request.Options = slices.Clone(row.Request.Options)
	answer := event.Optional[event.Answer]{Value: row.Answer, Valid: row.Answer.OptionID != "" || row.Answer.Text != ""}
	for _, response := range t.Responses.In(row.Responses) {
		if row.Outcome == "" && response.Value.Valid {
			answer = response.Value
		}
	}
	if answer.Valid {
		shown.Answer = answer.Value
		shown.Answer.InteractionID = row.ID
	}
	return shown
}

// unanswered reports whether a request is open and has no admitted answer.
func unanswered(row *fold.Interaction) bool { return row.Outcome == "" && row.Admitted == 0 }

// Interaction returns one interaction.
func (v *View) Interaction(id string) (Interaction, bool) {
	return lookup(v.tables().Interactions.Get(id), v.showInteraction)
}

// Interactions returns every interaction in order, open or settled.
func (v *View) Interactions() []Interaction {
	return collect(v.tables().Interactions.All(), nil, v.showInteraction)
}

// InteractionFilter selects open interactions. An empty field matches any.
type InteractionFilter struct {
	Kind event.RequestKind
	// About is a call (its own requests, those relayed through it and those of
	// its task), a task, a turn (without its tasks) or a response.
	About event.Ref
}

// OpenInteractions returns the matching interactions that are not decided yet,
// oldest first. There are none once the session has ended.
func (v *View) OpenInteractions(filter InteractionFilter) []Interaction {
	t := v.tables()
	return collect(t.Interactions.In(t.OpenInteractions), func(row *fold.Interaction) bool {
		return !t.Ended() && matches(filter.Kind, row.Request.Kind) && v.isAbout(row, filter.About)
	}, v.showInteraction)
}

func (v *View) isAbout(row *fold.Interaction, about event.Ref) bool {
	t := v.tables()
	switch about.Kind {
	case "":
		return true
	case event.RefTask, event.RefTurn:
		return t.OwnerOf(row) == about
	case event.RefCall:
		call := t.Calls.Get(about.ID)
		return row.Subject == about || row.Origin.Call.CallID == about.ID ||
			call != nil && t.OwnerOf(row) == event.Ref{Kind: event.RefTask, ID: call.Rare().OwnTaskID}
	default:
		return row.Subject == about
	}
}

// NextPrompt returns the request that a typed reply would answer: the budget
// prompt, or else the oldest unanswered approval or question.
func (v *View) NextPrompt() (Interaction, bool) {
	t := v.tables()
	var next *fold.Interaction
	for _, row := range t.Interactions.In(t.OpenInteractions) {
		switch {
		case t.Ended() || !unanswered(row) || row.Request.Kind == event.RequestSignIn:
		case row.Request.Kind == event.RequestBudget:
			return v.showInteraction(row), true
		case next == nil:
			next = row
		}
	}
	return lookup(next, v.showInteraction)
}

// SignInEnding words a sign-in's outcome for a person: "connected", "declined",
// "failed", "timed out" or "cancelled".
func SignInEnding(outcome event.Outcome) string {
	switch outcome {
	case event.Accepted:
		return "connected"
	case event.Declined, event.Invalid:
		return "declined"
	case event.Failed:
		return "failed"
	case event.Expired:
		return "timed out"
	default:
		return "cancelled"
	}
}
