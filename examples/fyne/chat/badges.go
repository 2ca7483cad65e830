package chat

import (
	"strings"

	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

func callBadge(state view.CallState) badge {
	switch state {
	case view.CallCompleted:
		return badge{"done", widget.SuccessImportance}
	case view.CallApproval:
		return badge{"needs approval", widget.WarningImportance}
	case view.CallBlocked:
		return badge{"needs an answer", widget.WarningImportance}
	case view.CallFailed, view.CallRejected:
		return badge{string(state), widget.DangerImportance}
	case view.CallCancelled:
		return badge{"stopped", widget.LowImportance}
	}
	return badge{"running", widget.HighImportance}
}

// activityBadge is empty when the session does nothing.
func activityBadge(v *view.View) badge {
	switch activity := v.Activity(""); activity.Kind {
	case view.ActivityIdle:
		return badge{}
	case view.ActivityWaitingOnInteraction:
		return badge{"needs an answer", widget.WarningImportance}
	case view.ActivityWaitingOnTasks:
		return badge{"waiting for tasks", widget.HighImportance}
	case view.ActivityCalling:
		return badge{clip("calling "+strings.Join(activity.Names, ", "), 24), widget.HighImportance}
	default:
		return badge{string(activity.Kind), widget.HighImportance}
	}
}

func agentBadge(o reducer.Observation) badge {
	switch o.Status {
	case reducer.Unavailable, reducer.NotFollowed:
		return badge{string(o.Reason), widget.LowImportance}
	case reducer.Interrupted:
		if o.Reason == reducer.ReasonTransport {
			return badge{"reconnecting", widget.WarningImportance}
		}
	}
	v := o.Conversation.View()
	if activity := activityBadge(v); activity.text != "" {
		return activity
	}
	last := o.Conversation.Messages().Last()
	if last == nil {
		return badge{"starting", widget.LowImportance}
	}
	switch turn, _ := v.Turn(last.Metadata().TurnID); turn.Outcome {
	case event.Failed:
		return callBadge(view.CallFailed)
	case event.Cancelled:
		return callBadge(view.CallCancelled)
	}
	return callBadge(view.CallCompleted)
}

func connectionBadge(snap *store.Snapshot) badge {
	switch connection := snap.Connection(); {
	case snap.View().Session().Status == view.StatusEnded:
		return badge{"Session ended", widget.LowImportance}
	case connection.State == store.Live:
		return badge{"Live", widget.SuccessImportance}
	case connection.State == store.Connecting:
		return badge{"Connecting…", widget.WarningImportance}
	case connection.State == store.Reconnecting:
		return badge{"Reconnecting…", widget.WarningImportance}
	case connection.Err != nil:
		return badge{"Disconnected", widget.DangerImportance}
	}
	return badge{"Ready", widget.LowImportance}
}
