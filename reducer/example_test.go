package reducer_test

import (
	"context"
	"fmt"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/reducer"
)

func ExampleOf() {
	server := evetest.NewServer(nil)
	defer server.Close()
	ctx := context.Background()
	c, err := client.New(server.URL, nil)
	if err != nil {
		panic(err)
	}
	_, d, err := c.Start(ctx, client.Text("hello"))
	if err == nil {
		_, err = d.Result(ctx)
	}
	if err != nil {
		panic(err)
	}
	events, _, err := c.Attach(client.Cursor{SessionID: d.SessionID}).Snapshot(ctx)
	if err != nil {
		panic(err)
	}

	conversation, err := reducer.Of(events...)
	if err != nil {
		panic(err)
	}
	for _, m := range conversation.Messages().All() {
		fmt.Printf("%s: %s\n", m.Role(), m.Text())
	}
	// Output:
	// user: hello
	// assistant: You said: hello
}
