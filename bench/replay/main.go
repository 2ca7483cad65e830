// Replay serves a folder of streams to peer.mjs, through evetest. It adds seeded
// faults, live traffic that starts on POST /live/start, and GET /stats.
//
//	replay [flags] DIR
//
// It prints its base URL, on loopback, as the first line of standard output.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/evestore/evestore/evetest"
)

func main() {
	log.SetFlags(0)
	log.Fatal("replay: ", run())
}

func run() error {
	var faults faults
	var traffic traffic
	faults.addFlags()
	traffic.addFlags()
	latency := flag.Duration("latency", 0, "delay before each response")
	lifetime := flag.Duration("lifetime", time.Hour, "exit after this long")
	flag.Parse()

	rec, err := evetest.ReadRecording(os.DirFS(flag.Arg(0)))
	if err != nil {
		return err
	}
	server := evetest.NewServer(&evetest.Options{InMemory: true, Latency: *latency, Fault: faults.draw})
	start, err := traffic.prepare(server, rec)
	if err != nil {
		return err
	}
	start = sync.OnceFunc(start)

	routes := http.NewServeMux()
	routes.Handle("/eve/", server)
	routes.HandleFunc("POST /live/start", func(http.ResponseWriter, *http.Request) { start() })
	routes.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) {
		n := server.Stats()
		_ = json.NewEncoder(w).Encode(map[string]int{ // the client has gone
			"requests": n.Requests, "openStreams": n.OpenStreams, "peakStreams": n.PeakStreams,
			"faults": n.Faults, "liveLines": int(traffic.written.Load()),
		})
	})
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	time.AfterFunc(*lifetime, func() { os.Exit(0) })
	return http.Serve(listener, routes)
}
