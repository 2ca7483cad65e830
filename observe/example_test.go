package observe_test

import (
	"context"
	"fmt"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

func ExamplePredicate() {
	server := evetest.NewServer(nil)
	defer server.Close()
	ctx := context.Background()
	c, err := client.New(server.URL, nil)
	if err != nil {
		panic(err)
	}
	_, d, err := c.Start(ctx, client.Text("nest"))
	if err == nil {
		_, err = d.Result(ctx)
	}
	if err != nil {
		panic(err)
	}

	shallow := func(child observe.Child) bool { return child.Depth <= 2 }
	snap, err := store.Load(ctx, c, &store.Options{SessionID: d.SessionID, FollowAgents: shallow})
	if err != nil {
		panic(err)
	}
	for path, agent := range snap.Walk() {
		fmt.Println(len(path), agent.Observation.Status)
	}
	// Output:
	// 1 caught-up
	// 2 caught-up
	// 3 not-followed
}
