package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/view"
)

// describe sets the fields that are a span's own.
func (s *session) describe(n *node, span *Span) {
	span.Place = n.work.Order
	span.TraceID = n.traceID
	if n.visit != nil {
		n.visit.describe(span)
		return
	}
	span.ID = n.work.ID
	span.SessionID = s.id
	switch n.work.Kind {
	case event.RefTurn:
		s.describeTurn(span)
	case event.RefChange:
		s.describeChange(span)
	case event.RefRun:
		s.describeRun(n, span)
	case event.RefCall:
		s.describeCall(n, span)
	case event.RefTask:
		s.describeTask(span)
	default:
		s.describeSession(span)
	}
	if span.Key == "" {
		span.Key = s.scope + string(span.Kind) + strconv.Itoa(n.work.Number)
	}
	session := s.view.Session()
	ended := session.Outcome != ""
	s.describeWait(n, span, ended)
	if ended && span.Outcome == "" {
		span.State = Cancelled
		span.End = session.EndedAt.Time()
	}
}

func (s *Span) setLife(timing view.Timing, outcome event.Outcome, failure event.ErrorInfo) {
	s.Start = timing.StartedAt.Time()
	if outcome != "" {
		s.End = timing.EndedAt.Time()
	}
	s.Outcome = outcome
	s.Error = failure
	switch outcome {
	case "":
		s.State = Running
	case event.Completed:
		s.State = Completed
	case event.Rejected:
		s.State = Rejected
	case event.Cancelled, event.Interrupted, event.Abandoned:
		s.State = Cancelled
	default:
		s.State = Failed
	}
}

func (s *session) describeSession(span *Span) {
	session := s.view.Session()
	span.Kind = Session
	span.ID = s.id
	span.Name = cmp.Or(session.Runtime.AgentName, session.Runtime.AgentID, "session")
	span.setLife(session.Timing, session.Outcome, session.Error)
	span.setTrace(s.view.Trace(""))
	span.Own = beyond(s.view.Usage().Total, span.Children.spans.Sum().usage)
	if span.Open() && !s.view.Wait(event.Ref{}).Open && s.view.Idle() {
		span.State = Idle
	}
}

func (s *Span) setTrace(trace event.TraceContext) {
	s.TraceID = trace.TraceID
	s.SpanID = trace.SpanID
}

func (s *session) describeTurn(span *Span) {
	turn, _ := s.view.Turn(span.ID)
	span.Kind = Turn
	span.Name = turn.TurnID
	span.setLife(turn.Timing, turn.Outcome, turn.Error)
	span.setTrace(s.view.Trace(turn.TurnID))

	exchange := s.view.Exchange(turn.TurnID)
	var messages []string
	for _, delivery := range exchange.Deliveries {
		for _, part := range delivery.Parts {
			messages = append(messages, cmp.Or(part.Text, part.Filename, part.MediaType))
		}
	}
	if len(messages) > 0 {
		span.Text = messages[0]
		span.Input = quote(strings.Join(messages, "\n\n"))
	}
	// eve puts a preamble before what a parent sends to a child.
	if _, sent, ok := strings.Cut(span.Text, "\nCaller message:\n"); ok && s.isChild() {
		span.Text = sent
	}
	if turn.Outcome == event.Completed {
		span.Output = replyOf(exchange.Reply)
	}
}

func (s *session) isChild() bool { return s.scope != "" || s.view.Session().Parent.SessionID != "" }

// replyOf returns a structured result, or else the text.
func replyOf(parts []view.Part) event.JSON {
	if len(parts) == 1 {
		return valueOr(parts[0].Value, parts[0].ValueRef)
	}
	var reply strings.Builder
	for _, part := range parts {
		if part.Kind == event.ContentResult {
			return valueOr(part.Value, part.ValueRef)
		}
		text, _ := part.Value.Text()
		addParagraph(&reply, text)
	}
	return quote(reply.String())
}

func quote(text string) event.JSON {
	if text == "" {
		return ""
	}
	quoted, _ := jsonout.Marshal(text) // strings always marshal
	return event.JSON(quoted)
}

// valueOr shows the reference where eve left a value out of the stream.
func valueOr(value event.JSON, ref event.ValueRef) event.JSON {
	if value != "" || ref == (event.ValueRef{}) {
		return value
	}
	text, _ := jsonout.Marshal(ref) // it holds only strings and numbers
	return event.JSON(text)
}

func (s *session) describeChange(span *Span) {
	change, _ := s.view.ContextChange(span.ID)
	span.Kind = Context
	span.Name = change.Kind
	span.setLife(change.Timing, change.Outcome, change.Error)
}

func (s *session) describeRun(n *node, span *Span) {
	run, _ := s.view.Run(span.ID)
	span.Kind = Run
	span.Name = cmp.Or(run.ModelID, "model")
	span.setLife(run.Timing, run.Outcome, run.Error)
	span.Model = run.ModelID
	span.FinishReason = run.FinishReason
	span.Retries = s.view.Retries(run.RunID)
	span.Own = run.Usage.Value
	if n.said != nil {
		span.Text = n.said.text.String()
		span.Reasoning = n.said.reasoning.String()
		span.Output = n.said.result
	}
	for _, preview := range s.view.ContentPreviews(view.PreviewFilter{RunID: run.RunID}) {
		if preview.Kind == event.ContentReasoning {
			span.Reasoning = preview.Text
		} else {
			span.Text = preview.Text
		}
	}
}

func (s *session) describeCall(n *node, span *Span) {
	call, _ := s.view.Call(span.ID)
	span.Kind = Call
	span.Name = call.Label
	span.setLife(call.Timing, call.Outcome, call.Error)
	span.Reason = call.Reason
	span.Tool = call.Name
	span.Input = valueOr(call.Input, call.InputRef)
	span.Output = valueOr(call.Output, call.OutputRef)
	span.Minor = !call.ShowsActivity() && span.State != Failed
	span.Own = call.Usage.Value
	if n.share != nil {
		span.Own = n.share.unread
	}
	switch {
	case call.Outcome == "":
		progress, _ := s.view.CallPreview(call.CallID)
		span.Output = progress.Output
	case span.Output == "":
		if source, _ := s.view.CallOutputSource(call.CallID); source.Outcome == "" {
			s.borrowers = append(s.borrowers, n)
		}
	}
}

func (s *session) describeTask(span *Span) {
	task, _ := s.view.Task(span.ID)
	span.Kind = Task
	span.Name = task.Name
	span.setLife(task.Timing, task.Outcome, task.Error)
	span.Reason = task.Reason
	span.Minor = task.Kind == event.CallAgent
	if state, _ := s.view.TaskState(task.TaskID); state == view.TaskIdle {
		span.State = Idle
	}
}

func (s *session) describeWait(n *node, span *Span, ended bool) {
	for _, held := range n.held {
		request := requestOf(held)
		span.Requests = append(span.Requests, request)
		if held.Unanswered && !ended {
			span.Prompts = append(span.Prompts, request.Prompt)
		}
	}
	wait := s.view.Wait(n.work.Ref)
	span.Waited = wait.Past
	if !wait.Open {
		return
	}
	span.WaitingSince = wait.Since.Time()
	// A call that has its answer waits only for the others of its batch.
	if span.Open() && (span.Kind != Call || len(span.Prompts) > 0) {
		span.State = Waiting
	}
}

func requestOf(held view.Held) Request {
	asked := held.Request
	request := Request{
		ID:      held.InteractionID,
		Kind:    asked.Kind,
		Prompt:  strings.TrimSpace(asked.Prompt),
		Outcome: held.Outcome,
		Answer:  cmp.Or(held.Answer.Text, held.Answer.OptionID),
		Code:    asked.SignIn.UserCode,
		Start:   held.StartedAt.Time(),
		End:     held.EndedAt.Time(),
	}
	for _, option := range asked.Options {
		if option.ID == held.Answer.OptionID {
			request.Answer = cmp.Or(held.Answer.Text, option.Label, option.ID)
		}
	}
	for _, link := range [...]string{asked.SignIn.URL, asked.Link.URL} {
		if link != "" && !slices.Contains(request.Links, link) {
			request.Links = append(request.Links, link)
		}
	}
	return request
}
