package ui

import (
	"cmp"
	"strconv"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/title"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// An Agent is a child session.
type Agent struct {
	// ID is unique among its parent's agents.
	ID string
	// Name has a number, so that it differs from those of its siblings.
	Name string
	// CallID is the call that it shows under.
	CallID string
	Status Status
	Thread Thread
}

// Agents returns the thread's own agents, in the order they were opened.
func (t Thread) Agents() (agents []Agent) {
	for i := range t.NumAgents() {
		agents = append(agents, t.AgentAt(i))
	}
	return agents
}

// NumAgents returns the number of the thread's own agents.
func (t Thread) NumAgents() int { return t.conversation.NumAgents() }

// AgentAt returns agent i, for a list that asks only for its visible rows.
func (t Thread) AgentAt(i int) Agent { return t.agentOf(t.conversation.AgentAt(i)) }

// Agent returns the agent that a path of ids leads to, beginning with one of the thread's own.
func (t Thread) Agent(path ...string) (found Agent, ok bool) {
	for _, id := range path {
		agent, ok := t.conversation.Agent(id)
		if !ok {
			return Agent{}, false
		}
		found = t.agentOf(agent)
		t = found.Thread
	}
	return found, len(path) > 0
}

// AgentsOf returns those that a call opened.
func (t Thread) AgentsOf(callID string) (agents []Agent) {
	for _, agent := range t.conversation.OpenedBy(callID) {
		agents = append(agents, t.agentOf(agent))
	}
	return agents
}

func (t Thread) agentOf(agent reducer.Agent) Agent {
	inside := t.threadOf(agent)
	return Agent{
		ID:     agent.SessionID,
		Name:   t.words.nameOf(agent),
		CallID: t.conversation.Opener(agent),
		Status: inside.agentStatus(agent.Observation),
		Thread: inside,
	}
}

func (t Thread) threadOf(agent reducer.Agent) Thread {
	seen := agent.Observation
	return Thread{conversation: seen.Conversation, words: t.words, over: t.over || seen.Reason == reducer.ReasonExpired}
}

func (w *Words) nameOf(agent reducer.Agent) string {
	name := Fill(w.AgentName, "number", strconv.Itoa(agent.Number))
	return Fill(name, "name", cmp.Or(title.Short(title.Of(agent.Name)), w.Agent))
}

// agentStatus prefers what the agent's own lines say to how they are being read.
func (t Thread) agentStatus(seen reducer.Observation) Status {
	w := t.words
	v := t.conversation.View()
	turn, hasTurn := v.LatestTurn()
	failure, failed := v.Failure(turn.TurnID)
	gap := w.gapOf(seen)
	switch {
	case failed:
		return Status{Text: w.Failed, Tone: Bad, Detail: failure.Message}
	case turn.Outcome == event.Completed && v.Idle():
		return Status{Text: w.Done, Tone: Good}
	case turn.Outcome == event.Cancelled && v.Idle():
		return Status{Text: w.Stopped}
	case gap != "" && hasTurn:
		return Status{Text: gap, Detail: w.Incomplete}
	case gap != "":
		return Status{Text: gap}
	case v.Position() == 0 && !seen.CaughtUp:
		return Status{Text: w.Loading, Tone: Busy}
	case t.over, hasTurn && turn.Outcome != "" && v.Idle():
		return Status{Text: w.NotFinished}
	case !hasTurn:
		return Status{Text: w.Starting, Tone: Busy}
	case asksAPerson(v):
		return Status{Text: w.WaitingForYou, Tone: Waiting}
	}
	return Status{Text: w.Working, Tone: Busy}
}

func asksAPerson(v *view.View) bool {
	for _, ask := range v.OpenInteractions(view.InteractionFilter{}) {
		if !ask.Answered() {
			return true
		}
	}
	return false
}

// gapOf words why an agent is not being read, or is empty.
func (w *Words) gapOf(seen reducer.Observation) string {
	switch {
	case seen.Reason == reducer.ReasonExpired:
		return w.HistoryDeleted
	case seen.Reason == reducer.ReasonUnauthorized:
		return w.NoAccess
	case seen.Reason == reducer.ReasonDepthLimit, seen.Reason == reducer.ReasonSessionLimit:
		return w.TooMany
	case seen.Status == reducer.Unavailable, seen.Reason == reducer.ReasonCycle:
		return w.Unreadable
	case seen.Status == reducer.NotFollowed:
		return w.NotLoaded
	}
	return ""
}
