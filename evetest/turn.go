package evetest

import (
	"context"
	"strings"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/pace"
)

// An Agent acts out one turn, which completes when it returns. A message that
// comes meanwhile gets the next turn, unless the agent takes it in with [Turn.Steered].
type Agent func(t *Turn)

// A Turn is an agent's script for one message. Once the turn has been cancelled or
// has failed, its methods do nothing and return at once.
type Turn struct {
	// Message is the text that was sent.
	Message string
	// User sent it. ClientContext and OutputSchema are set if it had them.
	User                        string
	ClientContext, OutputSchema event.JSON
	// Stubs are those that the session was created with, for the agent to honour.
	Stubs event.JSON

	*chat
	id         string
	ctx        context.Context
	cancel     context.CancelFunc
	done       chan struct{}
	deliveries []string               // that have not settled
	run        string                 // the open run
	part       event.ContentCompleted // being streamed
	text       strings.Builder
	reply      []string
	said       string
	calls      map[string]*call // open
	asks       map[string]*ask  // open
	usage      event.Usage
	outcome    event.Outcome
}

func (c *chat) startTurn(d delivery) *Turn {
	t := &Turn{
		User: d.user, ClientContext: d.ClientContext, OutputSchema: d.OutputSchema, Stubs: c.stubs, chat: c, id: newID("turn"),
		done: make(chan struct{}), deliveries: []string{d.id}, calls: map[string]*call{}, asks: map[string]*ask{},
	}
	t.ctx, t.cancel = context.WithCancel(c.server.ctx)
	t.Message = d.text()
	c.admit(d)
	t.commit(
		event.TurnStarted{TurnID: t.id, Cause: event.Ref{Kind: event.RefDelivery, ID: d.id}, Follows: c.lastTurn},
		event.DeliveryConsumed{DeliveryID: d.id, TurnID: t.id, Parts: d.parts},
	)
	c.turn, c.lastTurn = t, t.id
	c.server.running.Go(func() {
		defer t.step(func() {
			t.endRun(event.PhaseReply)
			t.stop(event.Completed, event.ErrorInfo{})
			c.next()
		})
		c.agent(t)
	})
	return t
}

// step makes a change unless the turn is over, and reports whether it did.
func (t *Turn) step(change func()) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	running := t.ctx.Err() == nil
	if running {
		change()
	}
	return running
}

func (t *Turn) commit(facts ...event.Data) {
	t.session.CommitIn(event.Scope{TurnID: t.id, RunID: t.run}, facts...)
}

// Context ends when the turn is over or the server closes.
func (t *Turn) Context() context.Context { return t.ctx }

// Steered takes into this turn the messages that have come since it began, and
// returns their texts. eve does that between the model's steps. Messages that were
// sent to be queued are left, and so are all behind a control.
func (t *Turn) Steered() (messages []string) {
	t.step(func() {
		var left []delivery
		for i, d := range t.queue {
			if d.parts == nil {
				left = append(left, t.queue[i:]...)
				break
			}
			if d.TurnPolicy == "queue" {
				left = append(left, d)
				continue
			}
			t.endRun(event.PhaseNarration)
			t.admit(d, event.DeliveryConsumed{DeliveryID: d.id, TurnID: t.id, Parts: d.parts})
			t.deliveries = append(t.deliveries, d.id)
			messages = append(messages, d.text())
		}
		t.queue = left
	})
	return messages
}

func (d delivery) text() (text string) {
	for _, part := range d.parts {
		text += part.Text
	}
	return text
}

// Sleep waits for d, or until the turn is cancelled.
func (t *Turn) Sleep(d time.Duration) { _ = pace.Sleep(t.ctx, d) }

// Say streams text, word by word. What the turn says last is its reply.
func (t *Turn) Say(text string) { t.stream(event.ContentText, text) }

// Think streams reasoning, word by word.
func (t *Turn) Think(text string) { t.stream(event.ContentReasoning, text) }

func (t *Turn) stream(kind event.ContentKind, text string) {
	for word := range strings.SplitAfterSeq(text, " ") {
		if word == "" || !t.step(func() {
			delta := event.ContentDelta{PartID: t.part.PartID, Delta: word}
			if t.part.Kind != kind {
				t.beginPart(kind)
				delta.PartID, delta.Kind = t.part.PartID, kind
			}
			t.text.WriteString(word)
			t.commit(delta)
		}) {
			return
		}
		t.Sleep(t.server.opts.Pace)
	}
}

// Result gives the turn structured output.
func (t *Turn) Result(value event.JSON) {
	t.step(func() {
		t.beginPart(event.ContentResult)
		t.part.Value = value
		t.endPart(event.PhaseReply)
	})
}

// Fail ends the turn as failed.
func (t *Turn) Fail(message string) {
	t.step(func() {
		t.stop(event.Failed, event.ErrorInfo{Code: "MODEL_CALL_FAILED", Message: message})
		t.next()
	})
}

func (t *Turn) beginRun() {
	if t.run == "" {
		t.run, t.reply = newID("run"), nil
		t.commit(event.ModelRequested{RunID: t.run, Owner: event.Ref{Kind: event.RefTurn, ID: t.id}})
		t.commit(event.ModelStarted{RunID: t.run, ModelID: "evetest/script"})
	}
}

func (t *Turn) beginPart(kind event.ContentKind) {
	t.endPart(event.PhaseNarration)
	t.beginRun()
	t.part = event.ContentCompleted{PartID: newID("part"), RunID: t.run, Kind: kind}
}

func (t *Turn) endPart(phase event.Phase) {
	part := t.part
	if part.PartID == "" {
		return
	}
	if part.Phase = phase; part.Kind == event.ContentReasoning {
		part.Phase = event.PhaseNarration
	}
	if part.Value == "" {
		part.Value = quote(t.text.String())
	}
	if part.Phase == event.PhaseReply {
		t.reply, t.said = append(t.reply, part.PartID), t.text.String()
	}
	t.commit(part)
	t.part = event.ContentCompleted{}
	t.text.Reset()
}

func quote(text string) event.JSON {
	quoted, _ := jsonout.Marshal(text) // strings always marshal
	return event.JSON(quoted)
}

func (t *Turn) endRun(phase event.Phase) {
	if t.endPart(phase); t.run == "" {
		return
	}
	settled := event.ModelSettled{RunID: t.run, Outcome: event.Completed, FinishReason: "tool-calls"}
	if phase == event.PhaseReply {
		settled.FinishReason = "stop"
	}
	t.commit(settled, t.spend(event.Ref{Kind: event.RefRun, ID: t.run}, event.Usage{InputTokens: 100, OutputTokens: 10}))
	t.run = ""
}

func (t *Turn) spend(owner event.Ref, usage event.Usage) event.Data {
	t.usage = t.usage.Add(usage)
	return event.UsageRecorded{Owner: owner, Kind: "model", Usage: usage}
}

// stop settles the turn and all that is still open in it.
func (t *Turn) stop(outcome event.Outcome, failure event.ErrorInfo) {
	if t.outcome != "" {
		return
	}
	t.outcome, t.part.Interrupted = outcome, true
	t.endPart(event.PhaseNarration)
	var facts []event.Data
	for id := range t.asks {
		delete(t.signIns, id)
		facts = append(facts, event.InteractionSettled{InteractionID: id, Outcome: event.Interrupted})
	}
	for id, open := range t.calls {
		facts = append(facts, event.CallSettled{CallID: id, Outcome: event.Interrupted, Reason: "turn-cancelled"})
		if open.child != nil {
			open.child.stop(event.Cancelled, event.ErrorInfo{})
			facts = append(facts, event.TaskEnded{TaskID: open.taskID, Outcome: event.Cancelled, Reason: "turn-cancelled"})
		}
	}
	if settled := (event.ModelSettled{RunID: t.run, Outcome: event.Interrupted, Error: failure}); t.run != "" {
		if outcome == event.Failed {
			settled.Outcome = event.Failed
		}
		facts = append(facts, settled)
	}
	facts = append(facts, event.TurnSettled{TurnID: t.id, Outcome: outcome, Reply: t.reply, Error: failure})
	t.commit(append(facts, t.settleDeliveries(event.Handled)...)...)
	t.cancel()
	t.turn = nil
	close(t.done)
}

func (t *Turn) settleDeliveries(outcome event.Outcome) (facts []event.Data) {
	for _, id := range t.deliveries {
		facts = append(facts, event.DeliverySettled{DeliveryID: id, Outcome: outcome, TurnID: t.id})
	}
	t.deliveries = nil
	return facts
}
