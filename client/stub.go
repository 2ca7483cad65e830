package client

import (
	"slices"

	"github.com/evestore/evestore/event"
)

// A Stub answers the calls of one tool in the tool's place, for tests of an agent.
type Stub struct {
	// ID is unique among a session's stubs.
	ID string `json:"id"`
	// Tool is a name such as "weather", or "worker/weather" for a subagent's.
	Tool string `json:"tool"`
	// Match gives a JSON Schema for each member that a call's input must have.
	Match map[string]event.JSON `json:"match,omitempty"`
	// Outcomes serve the calls in turn.
	Outcomes []StubOutcome `json:"outcomes"`
}

// A StubOutcome is either a Response or an error to Throw.
type StubOutcome struct {
	Response event.JSON `json:"response,omitzero"`
	Throw    StubError  `json:"throw,omitzero"`
}

// A StubError is what a stubbed tool throws.
type StubError struct {
	Message string `json:"message"`
	Name    string `json:"name,omitzero"`
}

// WithStubs returns a client whose new sessions have the stubs. The server must
// allow the caller to use them.
func (c *Client) WithStubs(stubs ...Stub) *Client {
	with := *c
	with.stubs = slices.Clone(stubs)
	return &with
}
