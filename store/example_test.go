package store_test

import (
	"bytes"
	"context"
	"fmt"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/store"
)

func Example() {
	server := evetest.NewServer(nil)
	defer server.Close()
	ctx := context.Background()
	c, err := client.New(server.URL, nil)
	if err != nil {
		panic(err)
	}
	s := store.New(c, nil)
	defer s.Observe()()
	if _, err := s.Send(ctx, client.Text("hello")); err != nil {
		panic(err)
	}
	for snap := range s.Watch(ctx) {
		if snap.Status() == store.Idle {
			fmt.Println(snap.Messages().Last().Text())
			break
		}
	}
	// Output: You said: hello
}

func ExampleRestore() {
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
	snap, err := store.Load(ctx, c, &store.Options{SessionID: d.SessionID})
	if err != nil {
		panic(err)
	}
	var archive bytes.Buffer
	if err := snap.WriteArchive(&archive); err != nil {
		panic(err)
	}

	offline, err := store.Restore(nil, &archive, nil)
	if err != nil {
		panic(err)
	}
	fmt.Println(offline.Snapshot().Conversation().Transcript(0).Messages)
	// Output: [{user hello} {assistant You said: hello}]
}

func ExamplePool_Acquire() {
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

	pool := store.NewPool(c, nil)
	defer pool.Close()
	s, release, err := pool.Acquire(ctx, store.Caller{ID: "user-1", Auth: client.Bearer("token")}, d.SessionID)
	if err != nil {
		panic(err)
	}
	defer release()
	fmt.Println(s.Snapshot().Messages().Len())
	// Output: 2
}
