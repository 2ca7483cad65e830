package event

import "github.com/evestore/evestore/internal/jsonout"

// SessionStarted is a stream's first fact.
type SessionStarted struct {
	Parent Parent `json:"parent,omitzero"`
	// Predecessor is the retired session that this one replaces.
	Predecessor Predecessor  `json:"predecessor,omitzero"`
	Runtime     Runtime      `json:"runtime,omitzero"`
	Trace       TraceContext `json:"trace,omitzero"`
}

// Parent is the call that opened a child session.
type Parent struct {
	SessionID string `json:"sessionId"`
	CallID    string `json:"callId"`
}

// Predecessor names a retired session.
type Predecessor struct {
	SessionID string `json:"sessionId"`
}

// Runtime describes the agent that serves a session.
type Runtime struct {
	AgentID    string `json:"agentId"`
	AgentName  string `json:"agentName,omitzero"`
	EveVersion string `json:"eveVersion"`
	Build      Build  `json:"build,omitzero"`
}

// Build identifies an agent's deployment.
type Build struct {
	DeployedAt Timestamp `json:"deployedAt,omitzero"`
	GitBranch  string    `json:"gitBranch,omitzero"`
	GitSHA     string    `json:"gitSha,omitzero"`
}

// TraceContext holds W3C trace coordinates.
type TraceContext struct {
	TraceID    string `json:"traceId"`
	SpanID     string `json:"spanId"`
	TraceFlags int    `json:"traceFlags"`
}

// SessionEnded is a stream's last fact: [Completed] or [Failed].
type SessionEnded struct {
	Outcome Outcome   `json:"outcome"`
	Cause   Ref       `json:"cause,omitzero"`
	Error   ErrorInfo `json:"error,omitzero"`
}

// TurnStarted begins a turn.
type TurnStarted struct {
	TurnID string `json:"turnId"`
	Cause  Ref    `json:"cause,omitzero"`
	// Follows is the turn whose context this one continues. It is empty for
	// the first turn and after a clear.
	Follows string       `json:"follows,omitzero"`
	Trace   TraceContext `json:"trace,omitzero"`
}

// MarshalJSON writes an empty Follows as null.
func (t TurnStarted) MarshalJSON() ([]byte, error) {
	type fields TurnStarted
	if t.Follows != "" {
		return jsonout.Marshal(fields(t))
	}
	return jsonout.Marshal(struct {
		fields
		Follows *string `json:"follows"`
	}{fields: fields(t)})
}

// TurnPaused says that a turn waits for a person.
type TurnPaused struct {
	TurnID   string `json:"turnId"`
	Awaiting []Ref  `json:"awaiting"`
}

// TurnSettled ends a turn: [Completed], [Failed] or [Cancelled].
type TurnSettled struct {
	TurnID  string  `json:"turnId"`
	Outcome Outcome `json:"outcome"`
	// Reply lists the ids of the content parts that answer the turn.
	Reply []string  `json:"reply,omitzero"`
	Cause Ref       `json:"cause,omitzero"`
	Error ErrorInfo `json:"error,omitzero"`
}

// ContextStarted begins a change of the model's context.
type ContextStarted struct {
	ChangeID string `json:"changeId"`
	// Kind is "compaction" or "clear".
	Kind string `json:"kind"`
	// TurnID and Trigger are set when a full context forced the change.
	TurnID  string         `json:"turnId,omitzero"`
	Trigger ContextTrigger `json:"trigger,omitzero"`
	Cause   Ref            `json:"cause,omitzero"`
}

// ContextTrigger is the context size that forced a compaction.
type ContextTrigger struct {
	InputTokens int64 `json:"inputTokens"`
}

// ContextSettled ends a context change: [Completed], [Failed], [Cancelled] or
// [Interrupted].
type ContextSettled struct {
	ChangeID string  `json:"changeId"`
	Kind     string  `json:"kind"`
	Outcome  Outcome `json:"outcome"`
	// Selects, if valid, is the turn at which the conversation now ends. The
	// zero Ref empties it.
	Selects Optional[Ref] `json:"selects,omitzero"`
	Error   ErrorInfo     `json:"error,omitzero"`
}

// UsageRecorded reports what a run, call or context change spent.
type UsageRecorded struct {
	Owner Ref    `json:"owner,omitzero"`
	Kind  string `json:"kind"`
	Usage Usage  `json:"usage"`
}

func (SessionStarted) eventType() string { return "session.started" }
func (SessionEnded) eventType() string   { return "session.ended" }
func (TurnStarted) eventType() string    { return "turn.started" }
func (TurnPaused) eventType() string     { return "turn.paused" }
func (TurnSettled) eventType() string    { return "turn.settled" }
func (ContextStarted) eventType() string { return "context.started" }
func (ContextSettled) eventType() string { return "context.settled" }
func (UsageRecorded) eventType() string  { return "usage.recorded" }
