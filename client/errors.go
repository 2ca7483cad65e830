package client

import (
	"errors"
	"fmt"

	"github.com/evestore/evestore/event"
)

// What the server refused, for [errors.Is]. The error is a [*ResponseError].
var (
	// ErrUnauthorized is status 401 or 403.
	ErrUnauthorized = errors.New("eve: not authorized")
	// ErrNotActive means that the session is unknown or has ended.
	ErrNotActive = errors.New("eve: the session is not active")
	// ErrNotReady means that the session still refused commands after 20 s.
	ErrNotReady = errors.New("eve: the session is not ready")
	// ErrStranded means that the session belongs to another eve version. Only
	// End and bounded reads still work.
	ErrStranded = errors.New("eve: the session is stranded")
	// ErrRejected means that eve turned a message down for what it holds, or that the
	// agent's onMessage threw. It did not run.
	ErrRejected = errors.New("eve: the message was rejected")
	// ErrExpired means that the session's history has been deleted.
	ErrExpired = errors.New("eve: the session's history has expired")
)

// What went wrong on this side, for [errors.Is].
var (
	// ErrUnsupportedVersion means that the server speaks another stream version.
	ErrUnsupportedVersion = errors.New("eve: unsupported stream version")
	// ErrNotEve means that a client has only had replies that eve would not give,
	// as when its base URL is wrong.
	ErrNotEve = errors.New("eve: no agent was found at the base URL")
	// ErrInvalidMessage means that a message was refused before it was sent.
	ErrInvalidMessage = errors.New("eve: invalid message")
	// ErrOutcomeUnknown means that the server may or may not have accepted a
	// command. The session's stream shows which.
	ErrOutcomeUnknown = errors.New("eve: the outcome is unknown")
	// ErrAnonymous comes with ErrOutcomeUnknown if a first message cannot be sent again.
	ErrAnonymous = errors.New("eve: an anonymous caller cannot repeat a first message safely")
	// ErrSignIn refuses an answer to a sign-in, which the answer would withdraw.
	ErrSignIn = fmt.Errorf("%w: a sign-in is completed at its link, not answered", ErrInvalidMessage)
	// ErrGaveUp means that a read met only failures that can pass, until it had
	// used its attempts. It wraps the last of them.
	ErrGaveUp = errors.New("eve: gave up")
	// ErrIncomplete means that a stream stopped before a delivery settled.
	ErrIncomplete = errors.New("eve: the stream stopped before the delivery settled")
)

// What failed on the server, for [errors.Is]. The error is a [Failure].
var (
	ErrTurnFailed    = errors.New("eve: the turn failed")
	ErrSessionFailed = errors.New("eve: the session failed")
	// ErrAnswerRefused is an answer that the agent did not accept. The request stays open.
	ErrAnswerRefused = errors.New("eve: the answer was refused")
	// ErrDeliveryFailed is a delivery that was refused or failed outside a turn.
	ErrDeliveryFailed = errors.New("eve: the delivery failed")
)

// A Failure is an error that the session recorded.
type Failure struct {
	// Kind is [ErrTurnFailed], [ErrSessionFailed], [ErrDeliveryFailed] or [ErrAnswerRefused].
	Kind   error
	TurnID string
	Info   event.ErrorInfo
}

func (f Failure) Error() string {
	return fmt.Sprintf("%v: %s (%s)", f.Kind, f.Info.Message, f.Info.Code)
}

// Unwrap returns the Kind.
func (f Failure) Unwrap() error { return f.Kind }

// A connectionError is a failure of the network.
type connectionError struct{ cause error }

func (e *connectionError) Error() string { return "eve: connection failed: " + e.cause.Error() }
func (e *connectionError) Unwrap() error { return e.cause }

// A credentialsError is a failure of an [Auth] function.
type credentialsError struct{ cause error }

func (e *credentialsError) Error() string { return "eve: getting credentials: " + e.cause.Error() }
func (e *credentialsError) Unwrap() error { return e.cause }

// A setupError is a request or a reply that could not be one between this client
// and eve. Either the client is set up wrongly, or something is in the way.
type setupError struct {
	text string
	kind error // what it would mean if it came from eve itself, if anything
}

func (e *setupError) Error() string { return "eve: " + e.text }
func (e *setupError) Unwrap() error { return e.kind }
