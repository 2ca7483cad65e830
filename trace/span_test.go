package trace_test

import (
	"strings"
	"testing"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/trace"
)

func traceOf(name string) *trace.Span { return trace.Of(Whole(Load(name).Recording)) }

// at returns a line of facts, some seconds into a minute.
func at(second int, facts ...event.Data) string {
	events := make([]event.Event, len(facts))
	for i, fact := range facts {
		events[i].Data = fact
	}
	events[0].Meta.At = event.TimestampOf(time.Date(2026, 1, 1, 0, 0, second, 0, time.UTC))
	return string(Must(event.MarshalLine(events...)))
}

var (
	inTurn = event.Ref{Kind: event.RefTurn, ID: "t"}
	ofCall = event.Ref{Kind: event.RefCall, ID: "c"}
)

func TestSpansHaveTheirContent(t *testing.T) {
	root := traceOf("tool-call")
	turn := root.Children.At(0)
	run := turn.Children.At(0)
	call := run.Children.At(0)
	Equal(t, "tool", call.Tool, "weather")
	Equal(t, "input", strings.Contains(string(call.Input), `"city"`), true)
	Equal(t, "output", strings.Contains(string(call.Output), `"celsius"`), true)
	Equal(t, "model", run.Model, "scripted/script-1")
	Equal(t, "finish reason", run.FinishReason, "tool-calls")
	Equal(t, "the run's own usage", run.Own.InputTokens, 100)
	Equal(t, "the turn's own usage", turn.Own, event.Usage{})
	reply, _ := turn.Output.Text()
	Equal(t, "reply", reply, turn.Children.At(1).Text)

	Equal(t, "a result", strings.Contains(string(traceOf("structured-output").Children.At(0).Output), `"count":3`), true)
	Equal(t, "reasoning", spansOf(traceOf("slow-reasoning"), trace.Run)[0].Reasoning != "", true)
	retried := spansOf(traceOf("model-retry"), trace.Run)[0]
	Equal(t, "retries", len(retried.Retries), 1)
	Equal(t, "a retry's error", retried.Retries[0].Message != "", true)
	approved := spansOf(traceOf("approval-approve"), trace.Call)[0].Requests[0]
	Equal(t, "an approval", approved.Outcome, event.Accepted)
	Equal(t, "its answer", approved.Answer, "Approve")
}

func TestSpansLinkToTheirTracingSystem(t *testing.T) {
	root := traceOf("subagent-of-task")
	turn := root.Children.At(0)
	Equal(t, "trace id", turn.TraceID, "f927cfdf153758bb1235d1bdde2e6e8c")
	Equal(t, "span id", turn.SpanID, "b8aea37f350e6eec")
	Equal(t, "a call's trace id", spansOf(root, trace.Call)[0].TraceID, turn.TraceID)
	child := spansOf(root, trace.Session)[1]
	Equal(t, "a child's turn", child.Children.At(0).SpanID, "7cbe0e9a94d646a5")
	Equal(t, "its session", child.Children.At(0).SessionID, child.ID)
}

func TestCompactionsAndAbandonedRunsAreLabelled(t *testing.T) {
	inside := traceOf("compact-mid-turn").Children.At(1).Children.At(2)
	Equal(t, "kind", inside.Kind, trace.Context)
	Equal(t, "name", inside.Name, "compaction")
	Equal(t, "its run", inside.Children.At(0).Kind, trace.Run)
	failed := spansOf(traceOf("compact-failure"), trace.Context)[0]
	Equal(t, "a failed one", failed.State == trace.Failed && failed.Error.Message != "", true)
	Equal(t, "a clear", spansOf(traceOf("clear"), trace.Context)[0].Name, "clear")
	Equal(t, "abandoned", strings.Count(traceOf("model-abandoned").Draw(trace.Style{}), "abandoned"), 1)
}

func TestAGapIsASpan(t *testing.T) {
	rec := Load("subagent")
	var r reducer.Reducer
	for _, line := range Decode(rec.Root) {
		r.Apply(line)
	}
	var follower trace.Follower
	recorded := follower.Follow("", r.Conversation()).Usage
	for id, lines := range rec.Children {
		r.Observe(id, reducer.Observation{Status: reducer.Unavailable, Reason: reducer.ReasonExpired, Conversation: Fold(lines[:len(lines)/2])})
		root := follower.Follow("", r.Conversation())
		Equal(t, "gaps", root.Counts.Gaps, 1)
		Equal(t, "why", spansOf(root, trace.Gap)[0].Text, "unavailable: expired")
		Equal(t, "what was read stays", len(spansOf(root, trace.Turn)), 2)
		Equal(t, "usage", root.Usage, recorded)

		r.Observe(id, reducer.Observation{Status: reducer.CaughtUp, Conversation: Fold(lines)})
		Equal(t, "gaps once it is read", follower.Follow("", r.Conversation()).Counts.Gaps, 0)
	}
}

func TestLateUsageCountsOnce(t *testing.T) {
	root := []string{
		at(0, event.TurnStarted{TurnID: "t"}, event.CallRequested{CallID: "c", Owner: inTurn}, event.ChildOpened{SessionID: "x", Owner: ofCall}),
		at(1, event.CallSettled{CallID: "c", Outcome: event.Interrupted}),
		at(2, event.UsageRecorded{Kind: "delegated-late", Usage: event.Usage{InputTokens: 90, OutputTokens: 10}}),
	}
	rec := evetest.Recording{Root: root, Children: map[string][]string{"x": new(Script).Begin().End().Lines}}
	for seed := range uint64(8) {
		checkFollowing(t, "late", rec, seed, true)
	}
	Equal(t, "read", trace.Of(Whole(rec)).Usage.InputTokens, 90)
	Equal(t, "unread", trace.Of(Fold(root)).Own.InputTokens, 90)
}

func TestOrderIsTheStreams(t *testing.T) {
	root := trace.Of(Fold([]string{
		at(30, event.TurnStarted{TurnID: "first"}),
		at(20, event.TurnSettled{TurnID: "first", Outcome: event.Completed}),
		at(10, event.ContextStarted{ChangeID: "second", Kind: "compaction"}),
		at(5, event.TurnStarted{TurnID: "third"}),
	}))
	var ids []string
	for _, span := range root.Children.All() {
		ids = append(ids, span.ID)
	}
	Equal(t, "order", ids, []string{"first", "second", "third"})
	Equal(t, "duration", root.Children.At(0).Duration(time.Time{}), 0)
}

func TestOverlappingWaitsCountOnce(t *testing.T) {
	ask := func(id string, subject event.Ref) event.Data {
		return event.InteractionOpened{InteractionID: id, Subject: subject, Request: event.Request{Kind: event.RequestQuestion, Prompt: id}}
	}
	answer := func(id string) event.Data {
		return event.InteractionSettled{InteractionID: id, Outcome: event.Accepted}
	}
	lines := []string{
		at(0, event.TurnStarted{TurnID: "t"}, event.CallRequested{CallID: "c", Owner: inTurn}),
		at(10, ask("a", ofCall)), at(12, ask("b", inTurn)), at(15, answer("a")), at(18, answer("b")), at(30, ask("c", ofCall)),
	}
	root := trace.Of(Fold(lines))
	turn := root.Children.At(0)
	now := root.Latest.Add(time.Second)
	Equal(t, "the call", turn.Children.At(0).Wait(now), 6*time.Second)
	Equal(t, "the turn", turn.Wait(now), 9*time.Second)
	Equal(t, "the session", root.Wait(now), 9*time.Second)
	ended := trace.Of(Fold(append(lines, at(40, event.SessionEnded{Outcome: event.Completed}))))
	Equal(t, "once it has ended", ended.Wait(now.Add(time.Hour)), 18*time.Second)
	Equal(t, "its prompts", ended.Counts.Prompts, 0)
}

func TestSmallCostsKeepTheirDigits(t *testing.T) {
	for cost, want := range map[float64]string{0.000042: "$0.000042", 0.00000031: "$0.00000031", 0.0123: "$0.0123", 0: "$0.0000", 12.5: "$12.5000"} {
		span := trace.Span{State: trace.Completed, Name: "run", Usage: event.Usage{CostUSD: event.Some(cost)}}
		Equal(t, "drawn", span.Draw(trace.Style{}), "✓ run  "+want+"\n")
	}
}
