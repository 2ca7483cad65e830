package client

import "github.com/evestore/evestore/event"

// A ForwardedPrincipal is who a message is sent for, by a caller whom the agent
// trusts to say so.
type ForwardedPrincipal struct {
	Current Principal `json:"current"`
	// Initiator began the work, if that was someone else.
	Initiator Principal `json:"initiator,omitzero"`
}

// A Principal is an identity, as an agent's authenticators describe one.
type Principal struct {
	ID string `json:"principalId"`
	// Type is "user", for example.
	Type          string `json:"principalType"`
	Authenticator string `json:"authenticator"`
	Issuer        string `json:"issuer,omitzero"`
	Subject       string `json:"subject,omitzero"`
	// Attributes holds strings, and lists of them.
	Attributes map[string]event.JSON `json:"attributes"`
}
