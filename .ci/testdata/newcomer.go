// Newcomer is a program outside the module that observes a session.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	"github.com/evestore/evestore/store"
)

func main() {
	ctx, server := context.Background(), evetest.NewServer(nil)
	defer server.Close()
	c, err := client.New(server.URL, nil)
	if err != nil {
		log.Fatal(err)
	}
	_, d, err := c.Start(ctx, client.Text("hello"))
	if err != nil {
		log.Fatal(err)
	}
	s := store.New(c, &store.Options{SessionID: d.SessionID})
	defer s.Observe()()
	for snap := range s.Watch(ctx) {
		if snap.Messages().Len() == 2 && snap.Status() == store.Idle {
			fmt.Println(snap.Messages().Last().Text())
			return
		}
	}
}
