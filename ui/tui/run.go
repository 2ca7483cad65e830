package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

// Run shows a session and all of its agents on the terminal, live, until the person
// quits or ctx ends. If reading the session had failed by then, it returns why.
func Run(ctx context.Context, c *client.Client, sessionID string) error {
	if sessionID == "" {
		return errors.New("tui: there is no session id")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := store.New(c, &store.Options{SessionID: sessionID, FollowAgents: observe.All})
	program := tea.NewProgram(New(ctx, s, nil))
	context.AfterFunc(ctx, program.Quit)
	_, err := program.Run()
	return errors.Join(err, s.Snapshot().Connection().Err, s.Close())
}
