// Package fallback words the failures that were recorded without words.
package fallback

import (
	"cmp"

	"github.com/evestore/evestore/event"
)

// The errors that eve reports.
var (
	SessionFailed = event.ErrorInfo{Code: "SESSION_FAILED", Message: "The session failed."}
	TurnFailed    = event.ErrorInfo{Code: "TURN_FAILED", Message: "The turn failed."}
	CallFailed    = event.ErrorInfo{Code: "CALL_FAILED", Message: "The call failed."}
)

// Refusal returns why an answer was refused, or "" if it was not.
func Refusal(settled event.ResponseSettled) string {
	if settled.Outcome != event.Refused && settled.Outcome != event.Failed {
		return ""
	}
	return cmp.Or(settled.Reason, "The answer was refused.")
}
