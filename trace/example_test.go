package trace_test

import (
	"context"
	"fmt"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
)

func ExampleOf() {
	server := evetest.NewServer(nil)
	defer server.Close()
	ctx := context.Background()
	c, err := client.New(server.URL, nil)
	if err != nil {
		panic(err)
	}
	_, d, err := c.Start(ctx, client.Text("delegate weather"))
	if err == nil {
		_, err = d.Result(ctx)
	}
	if err != nil {
		panic(err)
	}
	snap, err := store.Load(ctx, c, &store.Options{SessionID: d.SessionID, FollowAgents: observe.All})
	if err != nil {
		panic(err)
	}

	for _, span := range trace.Of(snap.Conversation()).Walk() {
		if span.Kind == trace.Session || span.Kind == trace.Call {
			fmt.Println(span.Kind, span.Name, span.State, span.Usage.InputTokens)
		}
	}
	// Output:
	// session evetest idle 400
	// call Worker completed 200
	// session worker completed 200
	// call Weather completed 0
}
