package evetest

import (
	"cmp"
	"sync"

	"github.com/evestore/evestore/event"
)

// A call is an open call. Only an agent's has a task and a child.
type call struct {
	taskID string
	child  *Turn
}

// request commits a call. The run stays open, so that it can make more.
func (t *Turn) request(kind event.CallKind, name string, input event.JSON) string {
	t.endPart(event.PhaseNarration)
	t.beginRun()
	id := newID("call")
	t.calls[id] = new(call)
	t.commit(event.CallRequested{
		CallID: id, Owner: event.Ref{Kind: event.RefRun, ID: t.run},
		Capability: event.Capability{Kind: kind, Name: name}, Input: input,
	})
	return id
}

func (t *Turn) requestTool(name string, input event.JSON) (id string) {
	t.step(func() {
		id = t.request(event.CallTool, name, input)
		t.endRun(event.PhaseNarration)
	})
	return id
}

func (t *Turn) settle(settled event.CallSettled, more ...event.Data) {
	delete(t.calls, settled.CallID)
	t.commit(append([]event.Data{settled}, more...)...)
}

func (t *Turn) runTool(id string, output event.JSON) {
	t.step(func() { t.commit(event.CallStarted{CallID: id}) })
	t.Sleep(t.server.opts.Pace)
	t.step(func() { t.settle(event.CallSettled{CallID: id, Outcome: event.Completed, Output: output}) })
}

// Call calls a tool that returns output.
func (t *Turn) Call(name string, input, output event.JSON) {
	t.runTool(t.requestTool(name, input), output)
}

// CallIfApproved waits for a person's approval and then calls the tool. It reports
// whether they approved. A child's request is relayed to the root.
func (t *Turn) CallIfApproved(name string, input, output event.JSON) bool {
	return t.CallIfApprovedBy("", name, input, output)
}

// CallIfApprovedBy is [Turn.CallIfApproved], but refuses the answers of anyone else
// than the user, and goes on waiting.
func (t *Turn) CallIfApprovedBy(user, name string, input, output event.JSON) bool {
	id := t.requestTool(name, input)
	answer := t.await(&ask{id: newID("ask"), decider: user}, event.AskedCall{CallID: id, Name: name, Input: input}, event.Request{
		Kind: event.RequestApproval, Prompt: "Approve " + name + "?", Display: "confirmation",
		Options: []event.Option{
			{ID: event.OptionApprove, Label: "Approve", Style: "primary"},
			{ID: event.OptionDeny, Label: "Deny", Style: "danger"},
		},
	})
	if answer.OptionID != event.OptionApprove {
		t.step(func() { t.settle(event.CallSettled{CallID: id, Outcome: event.Rejected}) })
		return false
	}
	t.runTool(id, output)
	return true
}

// Ask waits for a person to answer a question, and returns the option that they
// chose or the text that they wrote.
func (t *Turn) Ask(question string, options ...string) string {
	request := event.Request{Kind: event.RequestQuestion, Prompt: question, Display: "select", AllowFreeform: event.Some(true)}
	for _, option := range options {
		request.Options = append(request.Options, event.Option{ID: option, Label: option})
	}
	input := `{"question":` + quote(question) + `}`
	id := t.requestTool("ask_question", input)
	t.step(func() { t.commit(event.CallStarted{CallID: id}) })
	answer := t.await(&ask{id: newID("ask")}, event.AskedCall{CallID: id, Name: "ask_question", Input: input}, request)
	text := cmp.Or(answer.OptionID, answer.Text)
	t.step(func() {
		t.settle(event.CallSettled{CallID: id, Outcome: event.Completed, Output: `{"answer":` + quote(text) + `}`})
	})
	return text
}

// Delegate starts one child session for each message, all run by agent at the same
// time, and returns their replies.
func (t *Turn) Delegate(name string, agent Agent, messages ...string) []string {
	replies, ids := make([]string, len(messages)), make([]string, len(messages))
	var children sync.WaitGroup
	t.step(func() {
		for i, message := range messages {
			ids[i] = t.request(event.CallAgent, name, `{"message":`+quote(message)+`}`)
		}
		t.endRun(event.PhaseNarration)
		for i, message := range messages {
			child := t.openChild(ids[i], name, agent, message)
			children.Go(func() { replies[i] = t.collect(ids[i], child) })
		}
	})
	children.Wait()
	return replies
}

func (t *Turn) openChild(callID, name string, agent Agent, message string) *Turn {
	c := t.engine.chat(t.server.AddSession(newID("session")))
	c.agent, c.name, c.parent, c.parentCall = agent, name, t, callID
	t.children = append(t.children, c)
	d := delivery{newID("delivery"), command{user: t.User, parts: []event.UserPart{{Kind: event.ContentText, Text: message}}}}
	open, owner := t.calls[callID], event.Ref{Kind: event.RefCall, ID: callID}
	open.taskID, open.child = newID("task"), c.startTurn(d)
	t.commit(
		event.TaskStarted{TaskID: open.taskID, StartedBy: owner, Kind: event.CallAgent, Name: name},
		event.CallStarted{CallID: callID, TaskID: open.taskID},
	)
	t.commit(
		event.ChildOpened{SessionID: c.session.id, Owner: owner, Name: name, Stream: streamPath(c.session.id)},
		event.ChildSent{SessionID: c.session.id, ChildDeliveryID: d.id, CallID: callID},
	)
	return open.child
}

func (t *Turn) collect(callID string, child *Turn) (reply string) {
	select {
	case <-child.done:
	case <-t.ctx.Done():
	}
	t.step(func() {
		reply = child.said
		settled := event.CallSettled{CallID: callID, Outcome: event.Completed, Output: quote(reply)}
		if child.outcome != event.Completed {
			settled = event.CallSettled{CallID: callID, Outcome: event.Failed, Error: event.ErrorInfo{Code: "AGENT_FAILED", Message: "The agent gave no reply."}}
		}
		t.settle(settled, t.spend(event.Ref{Kind: event.RefCall, ID: callID}, child.usage))
	})
	return reply
}
