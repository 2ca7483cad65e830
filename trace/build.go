package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// Of returns the span of a conversation's session. Its ID is empty, since a stream
// does not name its own session.
func Of(c *reducer.Conversation) *Span { return build(c).session }

// A builder makes the spans of one session.
type builder struct {
	conversation *reducer.Conversation
	view         *view.View
	session      *Span
	turns, runs  map[string]*Span
	calls, tasks map[string]*Span
	// recorded holds the calls whose usage the session has recorded.
	recorded map[string]bool
}

func build(c *reducer.Conversation) *builder {
	b := &builder{
		conversation: c, view: c.View(), recorded: map[string]bool{},
		turns: map[string]*Span{}, runs: map[string]*Span{}, calls: map[string]*Span{}, tasks: map[string]*Span{},
	}
	b.addSession()
	b.addTurns()
	b.addRuns()
	calls := b.view.Calls(view.CallFilter{})
	b.addCalls(calls)
	b.addTasks()
	b.addPrompts()
	unrecorded := b.addChildren(calls)
	b.session.Usage = b.view.Usage().Total.Add(unrecorded)
	for _, span := range b.session.Children {
		sumUp(span)
	}
	return b
}

// sumUp adds the usage of a session's own spans to those above them. That of a
// child session is in its call already.
func sumUp(span *Span) {
	for _, child := range span.Children {
		if child.Kind != Session {
			sumUp(child)
			span.Usage = span.Usage.Add(child.Usage)
		}
	}
}

func newSpan(kind Kind, id, name string, timing view.Timing, outcome event.Outcome, failure event.ErrorInfo) *Span {
	span := &Span{Kind: kind, ID: id, Name: name, Start: timing.StartedAt.Time(), End: timing.EndedAt.Time(), Error: failure}
	switch outcome {
	case "":
		span.State = Running
	case event.Completed:
		span.State = Completed
	case event.Rejected:
		span.State = Rejected
	case event.Cancelled, event.Interrupted, event.Abandoned:
		span.State = Cancelled
	default:
		span.State = Failed
	}
	return span
}

// add puts a span under the first of the parents that exists.
func (b *builder) add(span *Span, parents ...*Span) *Span {
	if span.Open() && !b.session.End.IsZero() {
		span.State, span.End = Cancelled, b.session.End
	}
	parent := cmp.Or(cmp.Or(parents...), b.session)
	parent.Children = append(parent.Children, span)
	return span
}

func (b *builder) addSession() {
	s := b.view.Session()
	b.session = newSpan(Session, "", cmp.Or(s.Runtime.AgentName, s.Runtime.AgentID, "session"), s.Timing, s.Outcome, s.Error)
	if s.Outcome == "" && b.view.Idle() {
		b.session.State = Idle
	}
}

func (b *builder) addTurns() {
	for _, turn := range b.view.Turns() {
		b.turns[turn.TurnID] = b.add(newSpan(Turn, turn.TurnID, turn.TurnID, turn.Timing, turn.Outcome, turn.Error))
	}
	for _, delivery := range b.view.Deliveries(view.DeliveryFilter{}) {
		if span := b.turns[delivery.TurnID]; span != nil && span.Text == "" && len(delivery.Parts) > 0 {
			span.Text = cmp.Or(delivery.Parts[0].Text, delivery.Parts[0].Filename)
			// eve puts a preamble before what a parent sends to a child.
			if _, sent, ok := strings.Cut(span.Text, "\nCaller message:\n"); ok && b.view.Session().Parent.SessionID != "" {
				span.Text = sent
			}
		}
	}
	if turn, ok := b.view.ActiveTurn(); ok && b.view.Activity("").Kind == view.ActivityWaitingOnInteraction {
		b.turns[turn.TurnID].State, b.session.State = Waiting, Waiting
	}
}

func (b *builder) addRuns() {
	for _, run := range b.view.Runs(view.RunFilter{}) {
		span := newSpan(Run, run.RunID, cmp.Or(run.ModelID, "model"), run.Timing, run.Outcome, run.Error)
		span.Usage, b.runs[run.RunID] = run.Usage.Value, b.add(span, b.turns[run.TurnID])
	}
	// A compaction between turns has its run right under the session.
	slices.SortStableFunc(b.session.Children, func(x, y *Span) int { return x.Start.Compare(y.Start) })
	for _, part := range b.view.Parts(view.PartFilter{Kind: event.ContentText}) {
		if span := b.runs[part.RunID]; span != nil {
			span.Text, _ = part.Value.Text()
		}
	}
	for _, preview := range b.view.ContentPreviews(view.PreviewFilter{}) {
		if span := b.runs[preview.RunID]; span != nil {
			span.Text = preview.Text
		}
	}
}

func (b *builder) addCalls(calls []view.Call) {
	for _, call := range calls {
		span := newSpan(Call, call.CallID, call.Label, call.Timing, call.Outcome, call.Error)
		if call.State == view.CallApproval || call.State == view.CallBlocked {
			span.State = Waiting
		}
		span.Usage, span.Minor = call.Usage.Value, !call.ShowsActivity()
		if call.Usage.Valid {
			b.recorded[call.CallID] = true
		}
		b.calls[call.CallID] = b.add(span, b.calls[call.ParentCallID], b.runs[call.RunID], b.turns[call.TurnID])
	}
}

func (b *builder) addTasks() {
	for _, task := range b.view.Tasks(view.TaskFilter{}) {
		span := newSpan(Task, task.TaskID, task.Name, task.Timing, task.Outcome, task.Error)
		span.Minor, b.tasks[task.TaskID] = task.Kind == event.CallAgent, b.add(span, b.calls[task.CallID])
	}
	for _, task := range b.view.Tasks(view.TaskFilter{State: view.TaskIdle}) {
		if span := b.tasks[task.TaskID]; span.Open() {
			span.State = Idle
		}
	}
}

func (b *builder) addPrompts() {
	for _, ask := range b.view.OpenInteractions(view.InteractionFilter{}) {
		task, _ := b.view.Task(ask.TaskID)
		span := cmp.Or(b.calls[ask.Call.CallID], b.calls[task.CallID], b.turns[ask.TurnID], b.session)
		span.Prompts = append(span.Prompts, strings.TrimSpace(ask.Request.Prompt))
	}
}
