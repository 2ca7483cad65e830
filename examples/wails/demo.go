package main

import (
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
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
		session := server.AddSession(id)
		if _, err := conversation.WriteTo(session); err != nil {
			return err
		}
		session.Interrupt() // the script that would have finished its turn is gone
	}
	return nil
}
