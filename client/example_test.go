package client_test

import (
	"context"
	"fmt"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
)

func Example() {
	server := evetest.NewServer(nil)
	defer server.Close()
	ctx := context.Background()
	c, err := client.New(server.URL, nil)
	if err != nil {
		panic(err)
	}
	session, d, err := c.Start(ctx, client.Text("approval production"))
	if err != nil {
		panic(err)
	}
	res, err := d.Result(ctx)
	if err != nil {
		panic(err)
	}
	ask := res.Interactions[0]
	fmt.Println(res.Status, ask.Request.Prompt)

	d, err = session.Respond(ctx, event.Answer{InteractionID: ask.InteractionID, OptionID: event.OptionApprove})
	if err != nil {
		panic(err)
	}
	for e, err := range d.Stream(ctx) {
		if err != nil {
			panic(err)
		}
		if delta, ok := e.Data.(event.ContentDelta); ok {
			fmt.Print(delta.Delta)
		}
	}
	// Output:
	// awaiting-input Approve deploy?
	// Deployed to production.
}

func ExampleAsk() {
	server := evetest.NewServer(nil)
	defer server.Close()
	ctx := context.Background()
	c, err := client.New(server.URL, nil)
	if err != nil {
		panic(err)
	}
	session, err := c.Create(ctx)
	if err != nil {
		panic(err)
	}
	type summary struct {
		Title string   `json:"title"`
		Count int      `json:"count"`
		Tags  []string `json:"tags"`
	}
	got, _, err := client.Ask[summary](ctx, session, client.Text("Summarize it."))
	fmt.Println(got, err)
	// Output: {Scripted 3 [a b]} <nil>
}
