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
)

// State says how a span stands.
type State string

// The states of a span.
const (
	// Unknown is a child that has not been read.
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

// A Span is one piece of work.
type Span struct {
	Kind Kind `json:"kind"`
	// ID is unique among spans of its kind in one session.
	ID    string `json:"id,omitzero"`
	Name  string `json:"name"`
	State State  `json:"state"`
	// Text is a turn's message, what a run said, or why a child is not being read.
	Text string `json:"text,omitzero"`
	// Prompts are what it waits for a person to answer.
	Prompts []string `json:"prompts,omitzero"`
	// End is zero while the span is open.
	Start time.Time       `json:"start,omitzero"`
	End   time.Time       `json:"end,omitzero"`
	Error event.ErrorInfo `json:"error,omitzero"`
	// Usage includes the spans below, and counts nothing twice. A settled call
	// has what its session recorded for it. An open one has what its children
	// have spent so far.
	Usage event.Usage `json:"usage,omitzero"`
	// Minor marks what a display can leave out: hidden calls, the model managing
	// its tasks, and the task that only stands for a child.
	Minor    bool    `json:"minor,omitzero"`
	Children []*Span `json:"children,omitzero"`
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

// Walk yields the span and all below it, parents first, each with its depth.
func (s *Span) Walk() iter.Seq2[int, *Span] {
	return func(yield func(int, *Span) bool) { s.walk(0, yield) }
}

func (s *Span) walk(depth int, yield func(int, *Span) bool) bool {
	if !yield(depth, s) {
		return false
	}
	for _, child := range s.Children {
		if !child.walk(depth+1, yield) {
			return false
		}
	}
	return true
}
