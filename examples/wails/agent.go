package main

import (
	"net/url"
	"strings"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/store"
)

// An agent is who the app talks to.
type agent struct {
	client *client.Client
	// address tells agents apart. name is for showing, so it has no credentials.
	address, name string
	suggestions   []Suggestion
	// remind is given a restored chat before the store reads on.
	remind func(*store.Snapshot) error
	close  func()
}

func remoteAgent(baseURL, token string) (*agent, error) {
	c, err := client.New(baseURL, &client.Options{Auth: client.Bearer(token)})
	if err != nil {
		return nil, err
	}
	address := strings.TrimRight(baseURL, "/")
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	return &agent{
		client: c, address: address, name: parsed.Host + parsed.Path,
		// A real server keeps its own sessions, and outlives the app.
		remind: func(*store.Snapshot) error { return nil },
		close:  func() {},
	}, nil
}
