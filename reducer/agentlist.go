package reducer

// NumAgents returns the number of the session's own children.
func (c *Conversation) NumAgents() int { return c.tables().Children.Len() }

// AgentAt returns child i, in the order they were opened, or the zero Agent.
func (c *Conversation) AgentAt(i int) Agent {
	agent, _ := c.agentAt(i)
	return agent
}
