package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/evestore/evestore/event"
)

// Health is the answer of an agent that is ready.
type Health struct {
	Status     string `json:"status"`
	WorkflowID string `json:"workflowId"`
}

// Health returns an error unless the agent is ready.
func (c *Client) Health(ctx context.Context) (Health, error) {
	health, err := call[Health](ctx, c, request{method: http.MethodGet, route: []string{"health"}})
	if err != nil {
		return Health{}, err
	}
	if health.Status != "ready" || health.WorkflowID == "" {
		return Health{}, errors.New("eve: the health reply is not that of a ready agent")
	}
	c.peer.met.Store(true)
	return health, nil
}

// Info describes an agent. Raw has all that the server said.
type Info struct {
	Name, Description string
	ModelID           string
	// Mode is "development" or "production".
	Mode                                   string
	Tools, Skills, Subagents, RemoteAgents []Capability
	Raw                                    event.JSON
}

// Capability is something that an agent can call.
type Capability struct {
	Name             string     `json:"name"`
	Description      string     `json:"description"`
	InputSchema      event.JSON `json:"inputSchema,omitzero"`
	RequiresApproval bool       `json:"requiresApproval,omitzero"`
}

const infoVersion = 5

// Info inspects the agent. Servers allow that to operators only, and answer
// others with [ErrUnauthorized].
func (c *Client) Info(ctx context.Context) (Info, error) {
	raw, err := call[event.JSON](ctx, c, request{method: http.MethodGet, route: []string{"info"}})
	if err != nil {
		return Info{}, err
	}
	var w struct {
		Version int
		Mode    string
		Agent   struct {
			Name, Description string
			Model             struct{ ID string }
		}
		Tools, Skills struct{ Static []Capability }
		Subagents     struct{ Local []Capability }
		RemoteAgents  struct{ Entries []Capability }
	}
	err = raw.Decode(&w)
	if w.Version != infoVersion { // which would explain any error
		return Info{}, fmt.Errorf("%w: the agent's info has version %d, and this client reads %d", errors.ErrUnsupported, w.Version, infoVersion)
	}
	if err != nil {
		return Info{}, fmt.Errorf("eve: reading the agent's info: %w", err)
	}
	return Info{
		Name:         w.Agent.Name,
		Description:  w.Agent.Description,
		ModelID:      w.Agent.Model.ID,
		Mode:         w.Mode,
		Tools:        w.Tools.Static,
		Skills:       w.Skills.Static,
		Subagents:    w.Subagents.Local,
		RemoteAgents: w.RemoteAgents.Entries,
		Raw:          raw,
	}, nil
}
