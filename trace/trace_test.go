package trace_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
)

func load(t *testing.T, rec evetest.Recording) (c *reducer.Conversation) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, client := Serve(t, evetest.Options{})
		c = Must(store.Load(t.Context(), client, &store.Options{SessionID: server.Play("root", rec, 0).ID(), FollowAgents: observe.All})).Conversation()
	})
	return c
}

func spansOf(root *trace.Span, kind trace.Kind) (spans []*trace.Span) {
	for _, span := range root.Walk() {
		if span.Kind == kind {
			spans = append(spans, span)
		}
	}
	return spans
}

func TestContinuedChildSitsUnderEachCall(t *testing.T) {
	for name, want := range map[string][][]string{
		"subagent-continued": {{"hello"}, {"weather"}},
		"subagent-of-task":   {{"weather", "say Nothing to add."}},
	} {
		var got [][]string
		for _, call := range spansOf(trace.Of(load(t, Load(name).Recording)), trace.Call) {
			for _, child := range call.Children.All() {
				if child.Kind == trace.Session {
					var messages []string
					for _, turn := range child.Children.All() {
						messages = append(messages, turn.Text)
					}
					got = append(got, messages)
					Equal(t, "the call's usage", call.Usage, child.Usage)
				}
			}
		}
		Equal(t, name, got, want)
	}
}

func TestStatesAndPrompts(t *testing.T) {
	waiting := trace.Of(load(t, Load("subagent-approval-open").Recording))
	call := spansOf(waiting, trace.Call)[0]
	Equal(t, "waiting: state", waiting.State, "waiting")
	Equal(t, "waiting: the call", call.State, "waiting")
	Equal(t, "waiting: prompts", call.Prompts, []string{"Approve Deploy?"})
	Equal(t, "waiting: duration", call.Duration(call.Start.Add(time.Hour)), time.Hour)
	failed := trace.Of(Fold(Load("failed-session").Root))
	Equal(t, "failed: state", failed.State, "failed")
	Equal(t, "failed: code", failed.Error.Code, "MODEL_CALL_FAILED")
	unread := spansOf(trace.Of(Fold(Load("subagent").Root)), trace.Session)[1]
	Equal(t, "unread: state", unread.State, "unknown")
	Equal(t, "unread: text", unread.Text, "not-followed")

	var back trace.Span
	Check(json.Unmarshal(Must(json.Marshal(waiting)), &back))
	Equal(t, "drawn from JSON", back.Draw(trace.Style{}), waiting.Draw(trace.Style{}))
	if drawn := trace.Of(Fold(Load("budget-continue").Root)).Draw(trace.Style{}); !strings.Contains(drawn, "$0.7500") {
		t.Errorf("no cost in\n%s", drawn)
	}
}

func TestDrawingFits(t *testing.T) {
	root := trace.Of(load(t, Load("subagent-nested").Recording))
	root.Name = strings.Repeat("東京", 40)
	for height := 1; height < 30; height++ {
		style := trace.Style{Width: height * 3, Height: height}
		lines := strings.Split(strings.TrimSuffix(root.Draw(style), "\n"), "\n")
		for _, line := range lines {
			if len(lines) > style.Height || runewidth.StringWidth(line) > style.Width {
				t.Fatalf("too large for %+v:\n%s", style, root.Draw(style))
			}
		}
	}
}

func TestContentCannotSteerATerminal(t *testing.T) {
	const hostile = "a\x1b[2J\r\n\x07\u009b\u202e\xffb"
	span := &trace.Span{Name: hostile, Text: hostile, State: trace.Completed}
	Check(json.Unmarshal(Must(json.Marshal([]trace.Span{{Prompts: []string{hostile}}, {Error: event.ErrorInfo{Message: hostile}}})), &span.Children))
	drawn := span.Draw(trace.Style{})
	if strings.ContainsAny(drawn, "\x1b\r\x07\u009b\u202e") || strings.Count(drawn, "\n") != 3 || strings.Count(drawn, "a␛[2J") != 4 {
		t.Errorf("drawn %q", drawn)
	}
	if !strings.Contains(span.Draw(trace.Style{Color: true}), "\x1b[32m✓") {
		t.Error("no colour")
	}
}
