package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

// A notice is a short state. Its Tone is a CSS class: busy, waiting, good, bad or none.
type notice struct{ Text, Tone string }

func turnEnding(v *view.View, turnID string) notice {
	switch turn, _ := v.Turn(turnID); turn.Outcome {
	case event.Failed:
		return notice{cmp.Or(turn.Error.Message, "The reply failed."), "bad"}
	case event.Cancelled:
		return notice{Text: "Stopped."}
	default:
		return notice{}
	}
}

func sessionEnding(v *view.View) notice {
	if failure, failed := v.Failure(""); failed {
		return notice{"This chat has ended: " + failure.Message, "bad"}
	}
	if v.Session().Status == view.StatusEnded {
		return notice{Text: "This chat has ended."}
	}
	return notice{}
}

// activityOf is empty unless the agent is working.
func activityOf(v *view.View) string {
	switch activity := v.Activity(""); activity.Kind {
	case view.ActivityThinking:
		return "Working"
	case view.ActivityCompacting:
		return "Summarizing the conversation"
	case view.ActivityCalling:
		return shorten("Running " + strings.Join(activity.Names, ", "))
	case view.ActivityWaitingOnTasks:
		return "Waiting for background work"
	default:
		return ""
	}
}

func callState(state view.CallState) notice {
	switch state {
	case view.CallApproval:
		return notice{"Needs approval", "waiting"}
	case view.CallBlocked:
		return notice{"Needs an answer", "waiting"}
	case view.CallCompleted:
		return notice{"Done", "good"}
	case view.CallFailed:
		return notice{"Failed", "bad"}
	case view.CallRejected:
		return notice{"Denied", "bad"}
	case view.CallCancelled:
		return notice{Text: "Stopped"}
	default:
		return notice{"Running", "busy"}
	}
}

func agentState(seen reducer.Observation) notice {
	v := seen.Conversation.View()
	switch {
	case seen.Status == reducer.Unavailable, seen.Status == reducer.NotFollowed:
		return notice{Text: "Not available: " + string(seen.Reason)}
	case seen.Conversation.Messages().Len() == 0:
		return notice{"Starting", "busy"}
	case len(v.OpenInteractions(view.InteractionFilter{})) > 0:
		return notice{"Waiting for you", "waiting"}
	case !v.Idle():
		return notice{"Working", "busy"}
	default:
		return notice{Text: "Idle"}
	}
}

// decisionOf says how a request was settled. It is empty while the request is open.
func decisionOf(i *view.Interaction) string {
	switch {
	case i.Status == view.StatusOpen:
		return ""
	case i.Request.Kind == event.RequestSignIn:
		return view.SignInEnding(i.Outcome)
	}
	for _, option := range i.Request.Options {
		if option.ID == i.Answer.OptionID {
			return option.Label
		}
	}
	return cmp.Or(i.Answer.Text, string(i.Outcome))
}

// connectionOf names the state of this instance's stream from the agent.
func connectionOf(snap *store.Snapshot) string {
	if snap.View().Session().Status == view.StatusEnded {
		return "ended"
	}
	return snap.Connection().State.String()
}

// isLost reports whether only acquiring the store again can revive it.
func isLost(c store.Connection) bool { return c.State == store.Closed && c.Err != nil }

func readableJSON(value event.JSON) string {
	if text, ok := value.Text(); ok {
		return text
	}
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(value), "", "  ") != nil {
		return string(value)
	}
	return indented.String()
}

func shorten(text string) string {
	const limit = 60
	count := 0
	for i := range text {
		if count++; count > limit {
			return text[:i] + "…"
		}
	}
	return text
}
