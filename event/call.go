package event

// CallKind says what a call invokes. Later servers may add kinds.
type CallKind string

// The known kinds of call.
const (
	CallTool  CallKind = "tool"
	CallAgent CallKind = "agent"
	CallSkill CallKind = "skill"
	// CallControl is the model waiting for or stopping its own tasks.
	CallControl CallKind = "control"
)

// Capability is what a call invokes.
type Capability struct {
	Kind  CallKind `json:"kind"`
	Name  string   `json:"name"`
	Label string   `json:"label,omitzero"`
	// Remote marks an agent that another deployment serves.
	Remote bool `json:"remote,omitzero"`
	// Hidden asks displays of activity to leave the call out.
	Hidden bool `json:"hidden,omitzero"`
}

// CallInput is progress: more of a call's input, as text that is not yet JSON.
// Only a call's first record has a Name and a Kind.
type CallInput struct {
	CallID string   `json:"callId"`
	Name   string   `json:"name,omitzero"`
	Kind   CallKind `json:"kind,omitzero"`
	Delta  string   `json:"delta" bind:"mark"`
}

// CallRequested introduces a call, owned by a run, another call or a turn.
type CallRequested struct {
	CallID     string     `json:"callId"`
	Owner      Ref        `json:"owner"`
	Capability Capability `json:"capability"`
	Input      JSON       `json:"input,omitzero"`
	InputRef   ValueRef   `json:"inputRef,omitzero"`
	InputError ErrorInfo  `json:"inputError,omitzero"`
}

// CallStarted says that a call runs.
type CallStarted struct {
	CallID string `json:"callId"`
	// ClearedBy is the policy or interaction that approved the call.
	ClearedBy Ref    `json:"clearedBy,omitzero"`
	TaskID    string `json:"taskId,omitzero"`
}

// CallProgress is progress: a call's output so far, replacing earlier ones.
type CallProgress struct {
	CallID string `json:"callId"`
	Output JSON   `json:"output,omitzero"`
	Label  string `json:"label,omitzero"`
}

// CallSettled ends a call: [Completed], [Failed], [Rejected], [Interrupted] or
// [Abandoned].
type CallSettled struct {
	CallID    string   `json:"callId"`
	Outcome   Outcome  `json:"outcome"`
	Output    JSON     `json:"output,omitzero"`
	OutputRef ValueRef `json:"outputRef,omitzero"`
	// OutputOf is the call that holds the output, when one reply answers both.
	OutputOf Ref       `json:"outputOf,omitzero"`
	Error    ErrorInfo `json:"error,omitzero"`
	Reason   string    `json:"reason,omitzero"`
	Cause    Ref       `json:"cause,omitzero"`
	Label    string    `json:"label,omitzero"`
}

// TaskStarted says that a call began work that can outlive its turn.
type TaskStarted struct {
	TaskID    string   `json:"taskId"`
	StartedBy Ref      `json:"startedBy"`
	Kind      CallKind `json:"kind"`
	Name      string   `json:"name"`
}

// TaskEnded ends a task: [Completed], [Failed] or [Cancelled].
type TaskEnded struct {
	TaskID  string    `json:"taskId"`
	Outcome Outcome   `json:"outcome"`
	Reason  string    `json:"reason,omitzero"`
	Error   ErrorInfo `json:"error,omitzero"`
}

// ChildOpened says that a call or task opened a child session.
type ChildOpened struct {
	SessionID string `json:"sessionId"`
	Owner     Ref    `json:"owner"`
	Name      string `json:"name"`
	Stream    string `json:"stream"`
}

// ChildSent says that a child accepted a delivery from a call.
type ChildSent struct {
	SessionID string `json:"sessionId"`
	// ChildDeliveryID names the delivery in the child's own stream.
	ChildDeliveryID string `json:"childDeliveryId"`
	CallID          string `json:"callId"`
}

func (CallInput) eventType() string     { return "call.input" }
func (CallRequested) eventType() string { return "call.requested" }
func (CallStarted) eventType() string   { return "call.started" }
func (CallProgress) eventType() string  { return "call.progress" }
func (CallSettled) eventType() string   { return "call.settled" }
func (TaskStarted) eventType() string   { return "task.started" }
func (TaskEnded) eventType() string     { return "task.ended" }
func (ChildOpened) eventType() string   { return "child.opened" }
func (ChildSent) eventType() string     { return "child.sent" }
