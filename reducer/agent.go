package reducer

import (
	"cmp"
	"iter"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// An Agent is a child session, as its parent links to it.
type Agent struct {
	SessionID string
	Name      string
	// Owner is the call or task that opened the child.
	Owner                  event.Ref
	CallID, TurnID, TaskID string
	Observation            Observation
	// Number counts the session's children from 1, in the order they were opened.
	Number int
}

// An Observation is what a reader knows of a child session.
type Observation struct {
	Status ObservationStatus
	Reason Reason
	// Key identifies the child's stream, however it was reached.
	Key string
	// CaughtUp means that the reader has reached the end that the stream had
	// when it last asked. The child may still be working.
	CaughtUp bool
	// Conversation is empty, not nil, before the first read. After a failure it
	// keeps what was read.
	Conversation *Conversation
}

// Position returns the number of the child's next line.
func (o Observation) Position() int { return o.Conversation.View().Position() }

// ObservationStatus says how a child is being read.
type ObservationStatus string

// The states of an observation.
const (
	NotFollowed ObservationStatus = "not-followed"
	Queued      ObservationStatus = "queued"
	Following   ObservationStatus = "following"
	CaughtUp    ObservationStatus = "caught-up"
	// Interrupted is a failure that is being retried, or a reader that stopped.
	Interrupted ObservationStatus = "interrupted"
	Unavailable ObservationStatus = "unavailable"
)

// Reason says why a child is not followed, interrupted or unavailable.
type Reason string

// The reasons.
const (
	ReasonPredicate    Reason = "predicate"
	ReasonDepthLimit   Reason = "depth-limit"
	ReasonSessionLimit Reason = "session-limit"
	ReasonCycle        Reason = "cycle"
	ReasonUnauthorized Reason = "unauthorized"
	ReasonExpired      Reason = "expired"
	ReasonUnsupported  Reason = "unsupported"
	ReasonTransport    Reason = "transport"
	ReasonDetached     Reason = "detached"
)

var unobserved = Observation{Status: NotFollowed, Conversation: &empty}

func (c *Conversation) agentAt(i int) (Agent, bool) {
	children := &c.tables().Children
	if i < 0 || i >= children.Len() {
		return Agent{}, false
	}
	row := children.At(i)
	return Agent{
		SessionID:   row.ID,
		Name:        row.Name,
		Owner:       row.Owner,
		CallID:      row.Owner.IDOf(event.RefCall),
		TurnID:      row.TurnID,
		TaskID:      row.TaskID,
		Observation: c.observation(i),
		Number:      i + 1,
	}, true
}

func (c *Conversation) observation(i int) Observation {
	if o, ok := c.observations.Get(i); ok {
		return *o
	}
	return unobserved
}

// Agent returns the child with the session id.
func (c *Conversation) Agent(sessionID string) (Agent, bool) {
	i, _ := c.tables().Children.Find(sessionID)
	return c.agentAt(i)
}

// Agents yields the session's own children in the order they were opened.
func (c *Conversation) Agents() iter.Seq[Agent] {
	return func(yield func(Agent) bool) {
		for i := range c.tables().Children.Len() {
			if agent, _ := c.agentAt(i); !yield(agent) {
				return
			}
		}
	}
}

// Opener returns the call that opened a child, or that started the task which did.
func (c *Conversation) Opener(agent Agent) (callID string) {
	return cmp.Or(agent.CallID, fold.Value(c.tables().Tasks.Get(agent.Owner.IDOf(event.RefTask))).CallID)
}

// OpenedBy returns the children whose [Conversation.Opener] is a call, in order.
func (c *Conversation) OpenedBy(callID string) (agents []Agent) {
	t := c.tables()
	call := t.Calls.Get(callID)
	if call == nil {
		return nil
	}
	rows := call.Rare().Children.Keys()
	if taskID := call.Rare().OwnTaskID; taskID != "" {
		rows = append(rows, t.WorkOf(taskID).Children.Keys()...)
	}
	slices.Sort(rows)
	for _, i := range slices.Compact(rows) {
		if agent, _ := c.agentAt(i); c.Opener(agent) == callID {
			agents = append(agents, agent)
		}
	}
	return agents
}

// Walk yields every descendant, parents first, with the session ids that lead
// to it. The path ends with the agent's own id, so its length is the depth.
func (c *Conversation) Walk() iter.Seq2[[]string, Agent] {
	return func(yield func([]string, Agent) bool) { c.walk(nil, yield) }
}

func (c *Conversation) walk(parent []string, yield func([]string, Agent) bool) bool {
	for i := range c.tables().Children.Len() {
		agent, _ := c.agentAt(i)
		path := append(slices.Clip(parent), agent.SessionID)
		if !yield(path, agent) || !agent.Observation.Conversation.walk(path, yield) {
			return false
		}
	}
	return true
}
