package main

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

var demoSuggestions = []Suggestion{
	{"slow 80", "Reasoning, then a streamed reply"},
	{"weather Lima", "A tool call"},
	{"approval production", "A call that needs your approval"},
	{"question", "The agent asks you"},
	{"nest slow 40", "Agents three levels deep"},
	{"fanout 4 slow 40", "Four agents at once"},
	{"stall", "A reply for you to stop"},
	{"fail", "A turn that fails"},
}

// demoAgent runs evetest's scripted agent in this process, without a socket.
func demoAgent(pace time.Duration) (*agent, error) {
	server := evetest.NewServer(&evetest.Options{Pace: pace, InMemory: true})
	c, err := client.New(server.URL, &client.Options{HTTPClient: server.HTTPClient()})
	if err != nil {
		server.Close()
		return nil, err
	}
	return &agent{
		client: c, address: "demo", name: "Demo agent", suggestions: demoSuggestions,
		remind: func(snap *store.Snapshot) error { return putBack(server, snap) },
		close:  server.Close,
	}, nil
}

// putBack gives a new server the sessions that its predecessor took with it, so
// that a restored chat can go on.
func putBack(server *evetest.Server, snap *store.Snapshot) error {
	rootID := snap.Cursor().SessionID
	sessions := map[string]*reducer.Conversation{rootID: snap.Conversation()}
	for _, child := range snap.Walk() {
		sessions[child.SessionID] = child.Observation.Conversation
	}
	for id, conversation := range sessions {
		lines, err := storedLines(conversation)
		if err != nil {
			return err
		}
		cancelOpenWork(server.Play(id, evetest.Recording{Root: lines}, 0), conversation.View())
	}
	return nil
}

// storedLines returns a session's lines at their old positions. A conversation
// drops finished deltas and the server counts lines, so empty commits fill the gaps.
func storedLines(conversation *reducer.Conversation) ([]string, error) {
	var stream bytes.Buffer
	if _, err := conversation.WriteTo(&stream); err != nil {
		return nil, err
	}
	lines := slices.Repeat([]string{`{"facts":[]}`}, conversation.View().Position())
	for batch, err := range (event.Reader{}).Batches(&stream) {
		if err != nil {
			return nil, err
		}
		for _, line := range batch {
			if len(line.Events) > 0 {
				lines[line.Next.Position-1] = line.Text
			}
		}
	}
	return lines, nil
}

// cancelOpenWork settles what was under way at the last exit. The script that would
// have finished it is gone, so the chat would stay busy for ever.
func cancelOpenWork(session *evetest.Session, v *view.View) {
	var facts []event.Data
	turn, open := v.ActiveTurn()
	if open {
		facts = cancellationOf(turn.TurnID, v)
	}
	for _, d := range v.Deliveries(view.DeliveryFilter{}) {
		if d.Status != view.StatusSettled {
			facts = append(facts, event.DeliverySettled{DeliveryID: d.DeliveryID, Outcome: event.Handled, TurnID: d.TurnID})
		}
	}
	if len(facts) > 0 {
		session.CommitIn(event.Scope{TurnID: turn.TurnID}, facts...)
	}
}

func cancellationOf(turnID string, v *view.View) (facts []event.Data) {
	for _, p := range v.ContentPreviews(view.PreviewFilter{}) {
		text, _ := json.Marshal(p.Text) // strings always marshal
		facts = append(facts, event.ContentCompleted{
			PartID: p.PartID, RunID: p.RunID, Kind: p.Kind, Phase: event.PhaseNarration, Value: event.JSON(text), Interrupted: true,
		})
	}
	for _, i := range v.OpenInteractions(view.InteractionFilter{}) {
		facts = append(facts, event.InteractionSettled{InteractionID: i.InteractionID, Outcome: event.Interrupted})
	}
	for _, call := range v.Calls(view.CallFilter{TurnID: turnID}) {
		if call.Outcome == "" {
			facts = append(facts, event.CallSettled{CallID: call.CallID, Outcome: event.Interrupted})
		}
	}
	for _, task := range v.Tasks(view.TaskFilter{State: view.TaskWorking}) {
		facts = append(facts, event.TaskEnded{TaskID: task.TaskID, Outcome: event.Cancelled})
	}
	for _, run := range v.Runs(view.RunFilter{TurnID: turnID}) {
		if run.Status != view.StatusSettled {
			facts = append(facts, event.ModelSettled{RunID: run.RunID, Outcome: event.Interrupted})
		}
	}
	return append(facts, event.TurnSettled{TurnID: turnID, Outcome: event.Cancelled})
}
