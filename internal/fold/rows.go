package fold

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
)

// Life is when a row began and how it ended. It is open while Outcome is empty.
type Life struct {
	StartedAt, EndedAt event.Timestamp
	Outcome            event.Outcome
	// Began is the number of the fact that introduced the row. It orders the rows of
	// all tables together.
	Began int
}

// Placement is where a part, call or interaction shows in the conversation.
type Placement struct {
	TurnID string
	Line   int
	Step   int32
	// Order counts all three kinds of row together: by line, and within a line
	// parts before calls before interactions.
	Order int32
}

// Session is the session's own row.
type Session struct {
	Life
	Started bool
	Error   event.ErrorInfo
	Runtime event.Runtime
	Parent  event.Parent
	Trace   event.TraceContext
}

// Delivery is a message, answer or control.
type Delivery struct {
	ID string
	Life
	Line      int
	TurnID    string
	Reason    string
	Principal event.Principal
	Source    *event.Source
	Intake    *Intake // nil until a turn consumes it

	lastResponse int // the line of its newest response that has been weighed
}

// Intake is a turn's consumption of a delivery.
type Intake struct {
	TurnID  string
	At      event.Timestamp
	Line    int
	Seq     int
	Order   int32 // of the first entry on this line or a later one
	Parts   []event.UserPart
	History []event.ImportedMessage
}

// Turn is one turn.
type Turn struct {
	ID string
	Life
	Follows string
	Trace   *event.TraceContext
	Error   *event.ErrorInfo
	Runs    int
	// Deliveries are those that the turn consumed or settled.
	Deliveries persist.Set
	// Reply is the list that turn.settled gave, and overrides Draft.
	Reply []string
	// Draft holds the reply parts of the last run that wrote any.
	Draft persist.Set
	// LastStep is the line on which the turn last ran the model, asked a person
	// or weighed an answer. A delivery consumed after it still needs work.
	LastStep int
}

// Run is one model run.
type Run struct {
	ID string
	Life
	TurnID       string
	ModelID      string
	FinishReason string
	Error        *event.ErrorInfo
	Usage        event.Optional[event.Usage]
	Rare         *RareRun
	// Step is the run's number in its turn, or -1 if it is no step of a turn.
	Step int32
	// FirstPart and FirstCall are the least row numbers that the run can own.
	FirstPart, FirstCall int32
	Started              bool
}

// RareRun holds the fields that few runs have.
type RareRun struct {
	// ChangeID is the context change that owns the run.
	ChangeID string
	Retries  persist.Map[int, event.ErrorInfo]
}

// Part is one completed content part.
type Part struct {
	ID string
	Placement
	At          event.Timestamp
	RunID       string
	Kind        event.ContentKind
	Phase       event.Phase
	Value       event.JSON
	Rare        *RarePart
	Seq         int32
	Interrupted bool
	// Shown is false for parts of no turn's step, such as a summary's.
	Shown bool
}

// RarePart holds the fields that few parts have.
type RarePart struct {
	ValueRef                event.ValueRef
	MediaType, FallbackText string
}

// Call is one call.
type Call struct {
	ID string
	Life
	// Placement falls back to the newest turn if the call has no Owned turn.
	Placement
	RunID         string
	Name, Label   string
	Kind          event.CallKind
	Input, Output event.JSON // Output is the latest progress while the call is open
	rare          *RareCall
	Hidden        bool
	Started       bool
	Owned         bool
	Approved      bool
	hasSubcalls   bool
}

// RareCall holds the fields that few calls have.
type RareCall struct {
	ParentID string
	// OwnTaskID is the task that serves the call. TaskID may be a parent's.
	OwnTaskID, TaskID   string
	InputRef, OutputRef event.ValueRef
	OutputOf            string
	Error               event.ErrorInfo
	Reason              string
	ClearedBy           event.Ref
	Usage               event.Optional[event.Usage]
	HasProgress         bool
	ProgressLabel       string
	// Asks are the open interactions about the call.
	Asks persist.Set
	// anchored are all the interactions whose owner depends on the call's.
	anchored persist.Set
	// Approval is the call's own newest approval, and Prompt the approval or
	// question to show with it.
	Approval, Prompt string
	// Children are the sessions that the call opened or sent to.
	Children persist.Set

	edit persist.Edit
}

var plainCall RareCall

// Rare returns the call's rare fields, which the caller must not change.
func (c *Call) Rare() *RareCall {
	if c.rare == nil {
		return &plainCall
	}
	return c.rare
}

// OwnerTurn returns the turn that made the call, if it is known.
func (c *Call) OwnerTurn() string {
	if !c.Owned {
		return ""
	}
	return c.TurnID
}

// Task is one task.
type Task struct {
	ID string
	Life
	CallID, Name string
	Kind         event.CallKind
	Reason       string
	Error        *event.ErrorInfo
}

// Work is what goes on inside a task.
type Work struct {
	Calls    persist.Set // open
	Asks     persist.Set // open interactions
	Children persist.Set
}

// Interaction is one request to a person.
type Interaction struct {
	ID string
	Life
	Placement
	Subject event.Ref
	// Anchor is the subject, or for a response what its interaction is about.
	Anchor  event.Ref
	Request event.Request
	Origin  event.Origin
	Call    event.AskedCall
	Reason  string
	Answer  event.Answer // the one that decided it
	Refusal string       // of the latest answer
	// OnCall means that it shows on its subject's call, not by itself.
	OnCall bool
	// Responses have not settled. Admitted counts those that were admitted.
	Responses persist.Set
	Admitted  int
	// Holder is the call or turn that shows it in a trace, and Stalls the turn that
	// it counts against. Both are empty where no such row existed when it opened.
	Holder, Stalls event.Ref
}

// Response is one answer to an interaction.
type Response struct {
	ID string
	Life
	Line                      int
	InteractionID, DeliveryID string
	Value                     event.Optional[event.Answer]
	Admitted                  bool
}

// Child is one link to a child session.
type Child struct {
	ID, Name string
	Owner    event.Ref
	Line     int
	Began    int
	// TurnID and TaskID are those of the owner.
	TurnID, TaskID string
	Sent           persist.Table[Sent]
	senders        persist.Table[persist.Set] // rows of Sent, by call id
	// Hints counts the facts which hint that the child has new lines.
	Hints int
}

// SentBy returns the rows of Sent that one call sent.
func (c *Child) SentBy(callID string) persist.Set { return Value(c.senders.Get(callID)) }

// Sent is a delivery that a call sent to a child.
type Sent struct {
	DeliveryID, CallID string
	Began              int
}

// Change is one context change.
type Change struct {
	ID string
	Life
	Kind, TurnID string
	Error        *event.ErrorInfo
}

// KindUsage is the total of one kind of usage.
type KindUsage struct {
	Kind  string
	Usage event.Usage
}
