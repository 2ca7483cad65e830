package patch

import (
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/ops"
	"github.com/evestore/evestore/internal/selectors"
	"github.com/evestore/evestore/reducer"
)

// An excerpt knows which agents and failures go with the messages that a feed has sent.
type excerpt struct {
	// calls and turns count how often the messages name each.
	calls, turns tally
	// agents has the opener of each that was sent, and failures those that were sent.
	agents   map[string]string
	failures map[string]event.ErrorInfo
}

type tally struct {
	counts map[string]int
	// touched has the ids whose count has changed since the last patch.
	touched []string
}

func (t *tally) add(id string, n int) {
	t.touched = append(t.touched, id)
	t.counts[id] += n
	if t.counts[id] == 0 {
		delete(t.counts, id)
	}
}

func (t *tally) takeTouched() []string {
	touched := t.touched
	t.touched = nil
	slices.Sort(touched)
	return slices.Compact(touched)
}

func newExcerpt(c *reducer.Conversation, messages []*reducer.Message) (excerpt, map[string]agent) {
	e := excerpt{
		calls:    tally{counts: map[string]int{}},
		turns:    tally{counts: map[string]int{}},
		agents:   map[string]string{},
		failures: map[string]event.ErrorInfo{},
	}
	for _, m := range messages {
		e.countMessage(m, +1)
	}
	agents := map[string]agent{}
	for _, callID := range e.calls.takeTouched() {
		for _, child := range c.OpenedBy(callID) {
			e.agents[child.SessionID] = callID
			agents[child.SessionID] = agent(child)
		}
	}
	for _, turnID := range e.turns.takeTouched() {
		e.noteFailure(turnID, selectors.TurnFailure(c.View(), turnID))
	}
	return e, agents
}

func (e *excerpt) countMessage(m *reducer.Message, n int) {
	e.turns.add(m.Metadata().TurnID, n)
	for _, part := range m.Parts().All() {
		e.countPart(part, n)
	}
}

func (e *excerpt) countPart(part reducer.Part, n int) {
	if call, ok := part.(reducer.ToolPart); ok {
		e.calls.add(call.CallID, n)
	}
}

func (e *excerpt) count(c reducer.MessageChange) {
	switch c.Kind {
	case reducer.Added:
		e.countMessage(c.New, +1)
	case reducer.Removed:
		e.countMessage(c.Old, -1)
	case reducer.Changed:
		if was, is := c.Old.Metadata().TurnID, c.New.Metadata().TurnID; was != is {
			e.turns.add(was, -1)
			e.turns.add(is, +1)
		}
		for _, part := range c.Parts {
			if part.Appended == "" {
				e.countPart(part.Old, -1)
				e.countPart(part.New, +1)
			}
		}
	}
}

func (e *excerpt) noteFailure(turnID string, failure event.ErrorInfo) {
	if failure.IsZero() {
		delete(e.failures, turnID)
		return
	}
	e.failures[turnID] = failure
}

// update is updateConversation for changes whose messages are those inside a window.
func (e *excerpt) update(w *ops.Writer, old, now *reducer.Conversation, changes reducer.Changes) {
	updateMessages(w, changes.Messages)
	for _, c := range changes.Messages {
		e.count(c)
	}
	e.updateAgents(w, old, now, changes.Agents)

	turnIDs := e.turns.takeTouched()
	if !now.View().SameFacts(old.View()) {
		updatePresent(w, old.View(), now.View())
		turnIDs = append(turnIDs, now.View().FailuresChanged(old.View())...)
	}
	w.In(func() {
		for _, turnID := range turnIDs {
			var failure event.ErrorInfo
			if e.turns.counts[turnID] > 0 {
				failure = selectors.TurnFailure(now.View(), turnID)
			}
			ops.Optional(w, turnID, e.failures[turnID], failure)
			e.noteFailure(turnID, failure)
		}
	}, "turnFailures")
}

func (e *excerpt) updateAgents(w *ops.Writer, old, now *reducer.Conversation, changes []reducer.AgentChange) {
	for _, c := range changes {
		opener, wasSent := e.agents[c.Old.SessionID]
		if wasSent && c.Kind == reducer.Changed && opener == now.Opener(c.New) {
			updateAgent(w, c)
			continue
		}
		e.withdraw(w, c.Old.SessionID)
		e.calls.add(now.Opener(c.New), 0)
	}
	for _, callID := range now.LateOpeners(old) {
		e.calls.add(callID, 0)
	}
	for _, callID := range e.calls.takeTouched() {
		if e.calls.counts[callID] == 0 {
			for _, child := range old.OpenedBy(callID) {
				if e.agents[child.SessionID] == callID {
					e.withdraw(w, child.SessionID)
				}
			}
			continue
		}
		for _, child := range now.OpenedBy(callID) {
			if e.agents[child.SessionID] != callID {
				ops.Set(w, agent(child), "agents", child.SessionID)
				e.agents[child.SessionID] = callID
			}
		}
	}
}

func (e *excerpt) withdraw(w *ops.Writer, sessionID string) {
	if _, wasSent := e.agents[sessionID]; wasSent {
		w.Delete("agents", sessionID)
		delete(e.agents, sessionID)
	}
}
