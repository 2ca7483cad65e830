// Package fallback holds what eve reports for failures that were recorded without
// an error.
package fallback

import "github.com/evestore/evestore/event"

// The errors.
var (
	SessionFailed = event.ErrorInfo{Code: "SESSION_FAILED", Message: "The session failed."}
	TurnFailed    = event.ErrorInfo{Code: "TURN_FAILED", Message: "The turn failed."}
	CallFailed    = event.ErrorInfo{Code: "CALL_FAILED", Message: "The call failed."}
)
