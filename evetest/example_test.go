package evetest_test

import (
	"context"
	"fmt"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
)

func ExampleNewServer() {
	server := evetest.NewServer(&evetest.Options{Agent: func(turn *evetest.Turn) {
		turn.Call("read_logs", `{"since":"1h"}`, `{"errors":0}`)
		replies := turn.Delegate("checker", evetest.Demo, "say All is well.")
		turn.Say(turn.Message + " " + replies[0])
	}})
	defer server.Close()

	c, err := client.New(server.URL, nil)
	if err != nil {
		panic(err)
	}
	_, d, err := c.Start(context.Background(), client.Text("Status?"))
	if err != nil {
		panic(err)
	}
	res, err := d.Result(context.Background())
	fmt.Println(res.Reply, err)
	// Output: Status? All is well. <nil>
}
