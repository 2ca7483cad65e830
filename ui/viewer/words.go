package viewer

import (
	"cmp"
	"strconv"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/display"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/trace"
)

// Words is all the wording of a trace viewer. To change some, begin with [English]. A
// name in braces stands for a value.
type Words struct {
	// Language is a BCP 47 tag, and TimeLayout is for [time.Time.Format] in UTC.
	Language, TimeLayout string

	// The states of a span.
	Unknown, Idle, Running, Waiting, Completed, Failed, Rejected, Cancelled, Abandoned string
	// Spans that have no name of their own, and why there is a gap.
	Compaction, Clear, Gap                                               string
	NotFollowed, TooMany, Expired, Unauthorized, Unreadable, Interrupted string
	// Counts.
	Spans, Failures, OpenRequests, Gaps, Retries, Matches                Plural
	Tokens, TokensIn, TokensOut, CacheRead, CacheWrite, MatchOf, NoMatch string
	// The connection.
	Connecting, Live, Reconnecting, Disconnected string
	// Requests, and what became of them.
	Approval, Question, SignIn, Budget, Request string
	Accepted, Declined, Withdrawn, TimedOut     string
	// The labels of fields.
	Error, Attempt, Reason, Link, Code, Reasoning, Text, Input, Output, Shortened string
	Tool, Model, FinishReason, Started, Duration, Waited, Usage, OwnUsage         string
	ID, Session, TraceID, SpanID                                                  string
	// A view's controls.
	Trace, Details, Search, Filter, AllStates, Fold, Unfold, FoldAll, UnfoldAll string
	NextFailure, NextRequest, NextMatch, PreviousMatch, Zoom, Earlier, Later    string
	// What keys do.
	Keys KeyWords
}

// KeyWords are the short words of a help line.
type KeyWords struct {
	Move, Page, Ends, Fold, Toggle, FoldAll, Details, Read, Scroll, Search, Match string
	Filter, Failure, Request, Zoom, Accept, Back, Help, Quit                      string
}

// A Plural words a count.
type Plural struct{ One, Other string }

// Of returns the words for a count.
func (p Plural) Of(count int) string {
	if count == 1 {
		return fill(p.One, "1")
	}
	return fill(p.Other, strconv.Itoa(count))
}

// English returns the default words.
func English() *Words {
	return &Words{
		Language:   "en",
		TimeLayout: "2006-01-02 15:04:05.000 UTC",

		Unknown:   "not read",
		Idle:      "idle",
		Running:   "running",
		Waiting:   "waiting",
		Completed: "completed",
		Failed:    "failed",
		Rejected:  "rejected",
		Cancelled: "cancelled",
		Abandoned: "abandoned",

		Compaction:   "Compaction",
		Clear:        "Context cleared",
		Gap:          "Gap",
		NotFollowed:  "This agent's stream was not read",
		TooMany:      "This agent is past the limit of what is followed",
		Expired:      "The server has deleted this agent's history",
		Unauthorized: "There is no access to this agent's stream",
		Unreadable:   "This agent's stream cannot be read",
		Interrupted:  "Reading this agent's stream was interrupted",

		Spans:        Plural{One: "{count} span", Other: "{count} spans"},
		Failures:     Plural{One: "{count} failure", Other: "{count} failures"},
		OpenRequests: Plural{One: "{count} open request", Other: "{count} open requests"},
		Gaps:         Plural{One: "{count} gap", Other: "{count} gaps"},
		Retries:      Plural{One: "{count} retry", Other: "{count} retries"},
		Matches:      Plural{One: "{count} match", Other: "{count} matches"},
		Tokens:       "{count} tok",
		TokensIn:     "{count} in",
		TokensOut:    "{count} out",
		CacheRead:    "{count} from cache",
		CacheWrite:   "{count} to cache",
		MatchOf:      "{number} of {count}",
		NoMatch:      "no match",

		Connecting:   "connecting",
		Live:         "live",
		Reconnecting: "reconnecting",
		Disconnected: "disconnected",

		Approval:  "Approval",
		Question:  "Question",
		SignIn:    "Sign-in",
		Budget:    "Budget",
		Request:   "Request",
		Accepted:  "accepted",
		Declined:  "declined",
		Withdrawn: "withdrawn",
		TimedOut:  "timed out",

		Error:        "Error",
		Attempt:      "Attempt {count}",
		Reason:       "Reason",
		Link:         "Link",
		Code:         "Code",
		Reasoning:    "Reasoning",
		Text:         "Text",
		Input:        "Input",
		Output:       "Output",
		Shortened:    "(shortened from {count} bytes)",
		Tool:         "Tool",
		Model:        "Model",
		FinishReason: "Finish reason",
		Started:      "Started",
		Duration:     "Duration",
		Waited:       "Waited",
		Usage:        "Usage",
		OwnUsage:     "Own usage",
		ID:           "ID",
		Session:      "Session",
		TraceID:      "Trace ID",
		SpanID:       "Span ID",

		Trace:         "Trace",
		Details:       "Details",
		Search:        "Search",
		Filter:        "Filter",
		AllStates:     "all states",
		Fold:          "Fold",
		Unfold:        "Unfold",
		FoldAll:       "Fold all",
		UnfoldAll:     "Unfold all",
		NextFailure:   "Next failure",
		NextRequest:   "Next request",
		NextMatch:     "Next match",
		PreviousMatch: "Previous match",
		Zoom:          "Zoom",
		Earlier:       "Earlier",
		Later:         "Later",

		Keys: KeyWords{
			Move:    "move",
			Page:    "page",
			Ends:    "first/last",
			Fold:    "fold",
			Toggle:  "fold or unfold",
			FoldAll: "fold/unfold all",
			Details: "details",
			Read:    "enlarge",
			Scroll:  "scroll details",
			Search:  "search",
			Match:   "match",
			Filter:  "filter",
			Failure: "failure",
			Request: "request",
			Zoom:    "zoom",
			Accept:  "done",
			Back:    "back",
			Help:    "help",
			Quit:    "quit",
		},
	}
}

func (w *Words) state(state trace.State) string {
	switch state {
	case trace.Idle:
		return w.Idle
	case trace.Running:
		return w.Running
	case trace.Waiting:
		return w.Waiting
	case trace.Completed:
		return w.Completed
	case trace.Failed:
		return w.Failed
	case trace.Rejected:
		return w.Rejected
	case trace.Cancelled:
		return w.Cancelled
	default:
		return w.Unknown
	}
}

func (w *Words) status(span *trace.Span) string {
	if span.Outcome == event.Abandoned {
		return w.Abandoned
	}
	return w.state(span.State)
}

func (w *Words) name(span *trace.Span) string {
	switch {
	case span.Kind == trace.Gap:
		return w.Gap
	case span.Kind == trace.Context && span.Name == "compaction":
		return w.Compaction
	case span.Kind == trace.Context && span.Name == "clear":
		return w.Clear
	}
	return cmp.Or(span.Name, span.ID)
}

func (w *Words) gap(span *trace.Span) string {
	switch reducer.Reason(span.Reason) {
	case "", reducer.ReasonPredicate, reducer.ReasonDetached:
		return w.NotFollowed
	case reducer.ReasonDepthLimit, reducer.ReasonSessionLimit:
		return w.TooMany
	case reducer.ReasonExpired:
		return w.Expired
	case reducer.ReasonUnauthorized:
		return w.Unauthorized
	case reducer.ReasonTransport:
		return w.Interrupted
	default:
		return w.Unreadable
	}
}

func (w *Words) request(kind event.RequestKind) string {
	switch kind {
	case event.RequestApproval:
		return w.Approval
	case event.RequestQuestion:
		return w.Question
	case event.RequestSignIn:
		return w.SignIn
	case event.RequestBudget:
		return w.Budget
	default:
		return w.Request
	}
}

func (w *Words) outcome(outcome event.Outcome) string {
	switch outcome {
	case event.Accepted:
		return w.Accepted
	case event.Declined:
		return w.Declined
	case event.Withdrawn:
		return w.Withdrawn
	case event.Expired:
		return w.TimedOut
	case event.Failed:
		return w.Failed
	case event.Interrupted, event.Abandoned:
		return w.Cancelled
	default:
		return display.Line(string(outcome))
	}
}
