package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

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
	// ErrExpired means that the session's history has been deleted.
	ErrExpired = errors.New("eve: the session's history has expired")
)

// What went wrong on this side, for [errors.Is].
var (
	// ErrUnsupportedVersion means that the server speaks another stream version.
	ErrUnsupportedVersion = errors.New("eve: unsupported stream version")
	// ErrInvalidMessage means that a message was refused before it was sent.
	ErrInvalidMessage = errors.New("eve: invalid message")
	// ErrOutcomeUnknown means that the server may or may not have accepted a
	// command. The session's stream shows which.
	ErrOutcomeUnknown = errors.New("eve: the outcome is unknown")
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
	// ErrDeliveryFailed is a delivery that was refused or failed outside a turn.
	ErrDeliveryFailed = errors.New("eve: the delivery failed")
)

// A Failure is an error that the session recorded.
type Failure struct {
	// Kind is [ErrTurnFailed], [ErrSessionFailed] or [ErrDeliveryFailed].
	Kind   error
	TurnID string
	Info   event.ErrorInfo
}

func (f Failure) Error() string {
	return fmt.Sprintf("%v: %s (%s)", f.Kind, f.Info.Message, f.Info.Code)
}

// Unwrap returns the Kind.
func (f Failure) Unwrap() error { return f.Kind }

// A ResponseError is a response whose status is no success. Redirects are among
// them unless they are followed.
type ResponseError struct {
	StatusCode int
	// Code is eve's name for the cause, such as "session_expired", if it gave one.
	Code    string
	Message string
	// EveVersion is the version that a stranded session belongs to, if known.
	EveVersion string
	// Body holds the first 64 KiB.
	Body string
}

func (e *ResponseError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", e.StatusCode, cmp.Or(e.Code, http.StatusText(e.StatusCode))))
	if e.Message == "" {
		return "eve: the server answered " + status
	}
	return fmt.Sprintf("eve: the server answered %s: %.300q", status, e.Message)
}

// Is matches the errors that say what the server refused.
func (e *ResponseError) Is(target error) bool {
	switch target {
	case ErrUnauthorized:
		return e.StatusCode == http.StatusUnauthorized || e.StatusCode == http.StatusForbidden
	case ErrExpired:
		return e.StatusCode == http.StatusGone
	case ErrNotActive:
		return e.Code == "session_not_active"
	case ErrNotReady:
		return e.Code == "session_not_ready"
	case ErrStranded:
		return e.Code == "session_stranded"
	}
	return false
}

const maxErrorBody = 64 << 10

func responseError(res *http.Response, sent http.Header) *ResponseError {
	data, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBody)) // the status says enough
	e := &ResponseError{StatusCode: res.StatusCode, Body: string(data)}
	// A proxy's error page may quote the request.
	if _, token, _ := strings.Cut(sent.Get("Authorization"), " "); len(token) >= 8 {
		e.Body = strings.ReplaceAll(e.Body, token, "[redacted]")
	}
	var body struct {
		Error                     event.JSON // a string, or true from the router
		Code, Message, EveVersion string
	}
	if json.Unmarshal([]byte(e.Body), &body) == nil {
		text, _ := body.Error.Text()
		e.Code, e.Message, e.EveVersion = body.Code, cmp.Or(text, body.Message), body.EveVersion
	}
	if res.StatusCode/100 == 3 {
		e.Message = "redirects are refused; use the agent's final URL"
	}
	return e
}

// A connectionError is a failure of the network, which may pass.
type connectionError struct {
	cause error
	// unsent means that no connection was made, so the server saw nothing.
	unsent bool
}

func (e *connectionError) Error() string { return "eve: connection failed: " + e.cause.Error() }
func (e *connectionError) Unwrap() error { return e.cause }
