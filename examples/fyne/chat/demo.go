package chat

import (
	"errors"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// demoSuggestions are messages that [evetest.Demo] acts on.
var demoSuggestions = []string{"slow 60", "weather Lima", "approval", "question", "nest", "fanout 3 slow", "fail"}

// A demo is a scripted agent in this process.
type demo struct{ server *evetest.Server }

func startDemo() *demo {
	return &demo{evetest.NewServer(&evetest.Options{Agent: evetest.Demo, Pace: 50 * time.Millisecond, InMemory: true})}
}

func (d *demo) client() (*client.Client, error) {
	return client.New(d.server.URL, &client.Options{HTTPClient: d.server.HTTPClient()})
}

// remember gives the server, which forgets everything at exit, a restored chat to
// go on with.
func (d *demo) remember(snap *store.Snapshot) error {
	if snap.Cursor().SessionID == "" {
		return nil
	}
	err := d.putBack(snap.Cursor().SessionID, snap.Conversation())
	for _, agent := range snap.Walk() {
		err = errors.Join(err, d.putBack(agent.SessionID, agent.Observation.Conversation))
	}
	return err
}

func (d *demo) putBack(id string, c *reducer.Conversation) error {
	session := d.server.AddSession(id)
	defer session.Interrupt() // the script that would have finished its turn is gone
	_, err := c.WriteTo(session)
	return err
}
