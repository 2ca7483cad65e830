package trace

import (
	"iter"
	"time"

	"github.com/evestore/evestore/event"
)

// Kind says what a span stands for.
type Kind string

// The kinds of span.
const (
	Session Kind = "session"
	Turn    Kind = "turn"
	Run     Kind = "run"
	Call    Kind = "call"
	Task    Kind = "task"
	// Context is a change of the model's context. Its Name is "compaction" or "clear".
	Context Kind = "context"
	// Gap stands for what could not be read of a child session. Its Text says why.
	Gap Kind = "gap"
)

// State says how a span stands.
type State string

// The states of a span.
const (
	// Unknown is a gap, or a child that has not been read.
	Unknown State = "unknown"
	Running State = "running"
	// Waiting needs a person.
	Waiting State = "waiting"
	// Idle is an open session or task with nothing to do.
	Idle      State = "idle"
	Completed State = "completed"
	Failed    State = "failed"
	Rejected  State = "rejected"
	Cancelled State = "cancelled"
)

// A Span is one piece of work. Successive traces share spans, so change none that
// came from a [Follower].
type Span struct {
	Kind Kind `json:"kind"`
	// Key is unique in the tree, and the same in every trace of the session. It has
	// only letters, digits and hyphens, so it is safe in a URL or a page.
	Key string `json:"key"`
	// ID is eve's own, which is unique among spans of its kind in one session.
	ID string `json:"id,omitzero"`
	// SessionID is the session that the span is in, or that it stands for.
	SessionID string `json:"sessionId,omitzero"`
	Name      string `json:"name"`
	State     State  `json:"state"`
	// Outcome is eve's word for how it ended. It tells a run that a retry replaced
	// ([event.Abandoned]) from one that was stopped; both are [Cancelled].
	Outcome event.Outcome   `json:"outcome,omitzero"`
	Reason  string          `json:"reason,omitzero"`
	Error   event.ErrorInfo `json:"error,omitzero"`

	// Text is a turn's first message, what a run said, or why a child is not being read.
	Text      string `json:"text,omitzero"`
	Reasoning string `json:"reasoning,omitzero"`
	// Tool is the name by which the model made a call. Name is its label.
	Tool string `json:"tool,omitzero"`
	// Input and Output are a call's, or a turn's messages and reply. An open call's
	// Output is its latest progress.
	Input        event.JSON `json:"input,omitzero"`
	Output       event.JSON `json:"output,omitzero"`
	Model        string     `json:"model,omitzero"`
	FinishReason string     `json:"finishReason,omitzero"`
	// Retries are the errors of a run's attempts that were tried again.
	Retries []event.ErrorInfo `json:"retries,omitzero"`

	// Requests are all that it has asked a person, and Prompts those still unanswered.
	Requests []Request `json:"requests,omitzero"`
	Prompts  []string  `json:"prompts,omitzero"`
	// Waited is how long a call, turn or session has had requests open, without the
	// wait that began at WaitingSince. See [Span.Wait].
	Waited       time.Duration `json:"waited,omitzero"`
	WaitingSince time.Time     `json:"waitingSince,omitzero"`

	// End is zero while the span is open. Latest is the latest time in or below it.
	Start  time.Time `json:"start,omitzero"`
	End    time.Time `json:"end,omitzero"`
	Latest time.Time `json:"latest,omitzero"`

	// Usage is the sum of Own, here and below.
	Usage event.Usage `json:"usage,omitzero"`
	// Own is what a run spent. A call or session has some only where eve recorded
	// more than the runs that have been read account for.
	Own event.Usage `json:"own,omitzero"`

	// TraceID and SpanID are the W3C ids that eve gives the sessions and turns of an
	// instrumented agent. The work inside a turn has its TraceID.
	TraceID string `json:"traceId,omitzero"`
	SpanID  string `json:"spanId,omitzero"`

	// Minor marks what a display can leave out: hidden calls, the model managing its
	// tasks, and the task that only stands for a child. A span with children or
	// requests is never minor, nor is a call that failed.
	Minor  bool   `json:"minor,omitzero"`
	Counts Counts `json:"counts,omitzero"`
	// Place orders the span among its siblings. Places rise with the stream, in uneven steps.
	Place    int      `json:"-"`
	Children Children `json:"children,omitzero"`
}

// A Request is something that a person was asked.
type Request struct {
	ID     string            `json:"id"`
	Kind   event.RequestKind `json:"kind"`
	Prompt string            `json:"prompt"`
	// Outcome is empty while it is open.
	Outcome event.Outcome `json:"outcome,omitzero"`
	// Answer is the text given, or the label of the option chosen.
	Answer string `json:"answer,omitzero"`
	// Links and Code are where to answer. Those of a sign-in let anyone complete it.
	Links []string  `json:"links,omitzero"`
	Code  string    `json:"code,omitzero"`
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
}

// Counts says what a span and those below it hold. It leaves out minor spans.
type Counts struct {
	Spans  int `json:"spans,omitzero"`
	Open   int `json:"open,omitzero"`
	Failed int `json:"failed,omitzero"`
	Gaps   int `json:"gaps,omitzero"`
	// Prompts counts a request once, though each session above the asker relays it.
	Prompts int `json:"prompts,omitzero"`
	// SignIns counts the sign-in requests, open or not.
	SignIns int `json:"signIns,omitzero"`
}

// Open reports whether the span is running or waiting.
func (s *Span) Open() bool { return s.State == Running || s.State == Waiting }

// Duration returns how long the span took, or has taken by now if it is open.
func (s *Span) Duration(now time.Time) time.Duration {
	end := s.End
	if s.Open() {
		end = now
	}
	if s.Start.IsZero() || end.Before(s.Start) {
		return 0
	}
	return end.Sub(s.Start)
}

// Wait returns how long the span has waited for a person by now.
func (s *Span) Wait(now time.Time) time.Duration {
	if s.WaitingSince.IsZero() || now.Before(s.WaitingSince) {
		return s.Waited
	}
	return s.Waited + now.Sub(s.WaitingSince)
}

// Walk yields the span and all below it, parents first, each with its depth.
func (s *Span) Walk() iter.Seq2[int, *Span] {
	return func(yield func(int, *Span) bool) { s.walk(0, yield) }
}

func (s *Span) walk(depth int, yield func(int, *Span) bool) bool {
	if !yield(depth, s) {
		return false
	}
	for child := range s.Children.spans.All() {
		if !child.walk(depth+1, yield) {
			return false
		}
	}
	return true
}
