package chat

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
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
func (d *demo) remember(snap *store.Snapshot) (err error) {
	id := snap.Cursor().SessionID
	if id == "" {
		return nil
	}
	recording := evetest.Recording{Children: map[string][]string{}}
	if recording.Root, err = linesOf(snap.Conversation()); err != nil {
		return err
	}
	for _, agent := range snap.Walk() {
		if recording.Children[agent.SessionID], err = linesOf(agent.Observation.Conversation); err != nil {
			return err
		}
	}
	d.server.Play(id, recording, 0)
	return nil
}

// linesOf returns one line for each position, which is how the server counts. The
// marker that stands for dropped deltas is repeated in the place of each.
func linesOf(c *reducer.Conversation) (stored []string, err error) {
	var stream bytes.Buffer
	if _, err := c.WriteTo(&stream); err != nil {
		return nil, err
	}
	for batch, err := range (event.Reader{}).Batches(&stream) {
		if err != nil {
			return nil, err
		}
		for _, line := range batch {
			for len(stored) < line.Next.Position {
				stored = append(stored, line.Text)
			}
		}
	}
	return stored, nil
}

// stopAllTurns runs before the demo exits. Its scripts die with the process, so a
// turn that was saved open would never end.
func stopAllTurns(s *store.Store) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var err error
	for err == nil && hasOpenTurn(s.Snapshot().Conversation()) { // a queued message starts the next
		var stop *client.Delivery
		if stop, err = s.Cancel(ctx); err == nil {
			_, err = stop.Result(ctx)
		}
	}
	if err == nil {
		_, err = s.Wait(ctx, childrenAtRest)
	}
	if err != nil {
		return fmt.Errorf("could not stop the demo: %w", err)
	}
	return nil
}

func hasOpenTurn(c *reducer.Conversation) bool {
	_, open := c.View().ActiveTurn()
	return open || len(c.View().Queue()) > 0
}

func childrenAtRest(snap *store.Snapshot) bool {
	for _, agent := range snap.Walk() {
		if hasOpenTurn(agent.Observation.Conversation) {
			return false
		}
	}
	return snap.Cursor().SessionID == "" || store.TreeCaughtUp(snap)
}
