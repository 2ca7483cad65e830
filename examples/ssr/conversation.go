package main

import (
	"cmp"
	"strconv"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
)

// A fragment is a template's data: an element's id, and what the element shows.
type fragment[T any] struct {
	ID   string
	Data T
}

func newNode[T any](id, template string, data T) *node {
	return &node{id: id, html: execute(template, fragment[T]{id, data})}
}

type messageData struct {
	Role   reducer.Role
	Result event.JSON
	Ending notice
}

// agentsByCall holds one session's children, which show under the calls that opened them.
type agentsByCall map[string][]reducer.Agent

// messageNodes renders the root's or a nested agent's messages from an index on.
// It reuses what it can of their old nodes.
func messageNodes(parentID string, c *reducer.Conversation, from int, old []*node) []*node {
	agents := agentsByCall{}
	for agent := range c.Agents() {
		agents[agent.CallID] = append(agents[agent.CallID], agent)
	}
	messages, earlier := c.Messages(), indexOf(old)
	nodes := make([]*node, 0, messages.Len()-from)
	for i := from; i < messages.Len(); i++ {
		m := messages.At(i)
		meta := m.Metadata()
		data := messageData{Role: m.Role(), Result: meta.Result}
		if i+1 == messages.Len() || messages.At(i+1).Metadata().TurnID != meta.TurnID {
			data.Ending = turnEnding(c.View(), meta.TurnID)
		}
		n := newNode(childID(parentID, m.ID()), "message", data)
		n.children = partNodes(n.id, m, agents, childrenOf(earlier[n.id]))
		nodes = append(nodes, n)
	}
	return nodes
}

func partNodes(parentID string, m *reducer.Message, agents agentsByCall, old []*node) (nodes []*node) {
	earlier := indexOf(old)
	for i, part := range m.Parts().All() {
		var opened []reducer.Agent
		if call, ok := part.(reducer.ToolPart); ok {
			if opened = agents[call.CallID]; len(opened) == 0 && !call.ShowsActivity() {
				continue
			}
		}
		id := childID(parentID, part.Type()+"/"+cmp.Or(part.Key(), strconv.Itoa(i)))
		n := partNode(id, m.Role(), part, earlier[id])
		n.children = agentNodes(id, opened, childrenOf(earlier[id]))
		nodes = append(nodes, n)
	}
	return nodes
}

func partNode(id string, role reducer.Role, part reducer.Part, old *node) *node {
	if old != nil && old.part == part {
		return &node{id: id, html: old.html, part: part}
	}
	template := part.Type()
	if _, isText := part.(reducer.TextPart); isText && role == reducer.User {
		template = "plain-text"
	}
	n := newNode(id, template, part)
	n.part = part
	return n
}

func agentNodes(parentID string, agents []reducer.Agent, old []*node) (nodes []*node) {
	earlier := indexOf(old)
	for _, agent := range agents {
		id := childID(parentID, agent.SessionID)
		n := earlier[id]
		if n == nil || n.agent != agent {
			n = newNode(id, "agent", agent)
			n.agent, n.children = agent, messageNodes(id, agent.Observation.Conversation, 0, childrenOf(earlier[id]))
		}
		nodes = append(nodes, n)
	}
	return nodes
}
