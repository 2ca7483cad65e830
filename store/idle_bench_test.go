//go:build unix

package store_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

const (
	idleServerVariable = "EVESTORE_IDLE_SERVER"
	// idleWindow is how long deltas are timed beside the children. It is the server's
	// lease too, so that every stream is renewed in it: twice as often as eve has it.
	idleWindow = 30 * time.Second
	idlePace   = 10 * time.Millisecond
)

func processCPU() time.Duration {
	var usage syscall.Rusage
	Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func serveIdleChildren() {
	server := evetest.NewServer(&evetest.Options{Pace: idlePace, Lease: idleWindow})
	server.Play("alone", Tree(0, 0), 0)
	server.Play("crowded", Tree(2000, 1), 0)
	fmt.Println(server.URL)
	Must(io.Copy(io.Discard, os.Stdin))
}

// dialIdleChildren starts the server in another process, so that its work is not counted.
func dialIdleChildren(b *testing.B) *client.Client {
	b.Helper()
	server := exec.CommandContext(b.Context(), os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkIdleChildren$")
	server.Env = append(os.Environ(), idleServerVariable+"=1")
	Must(server.StdinPipe())
	out := bufio.NewReader(Must(server.StdoutPipe()))
	Check(server.Start())
	b.Cleanup(func() { _ = server.Wait() }) // the context has killed it
	line := ""
	for !strings.HasPrefix(line, "http") {
		line = Must(out.ReadString('\n'))
	}
	return Must(client.New(strings.TrimSpace(line), nil))
}

// cpuPerDelta has a reply stream to a subscriber for about so long, once the store has settled.
func cpuPerDelta(b *testing.B, c *client.Client, opts store.Options, settle, window time.Duration) time.Duration {
	s := store.New(c, &opts)
	defer s.Close()
	s.Subscribe(func(*store.Snapshot) {})
	s.Observe()
	Wait(b, s, store.TreeCaughtUp)
	time.Sleep(settle)

	deltas := window / idlePace
	began := processCPU()
	Send(b, s, fmt.Sprint("slow ", int(deltas)))
	return (processCPU() - began) / deltas
}

// BenchmarkIdleChildren measures the CPU for a delta that arrives alone, 100 a second,
// beside 2,000 children that have long been quiet. Before and after, it does so in a
// chat without children.
func BenchmarkIdleChildren(b *testing.B) {
	if os.Getenv(idleServerVariable) != "" {
		serveIdleChildren()
		return
	}
	c := dialIdleChildren(b)
	var alone, beside time.Duration
	for b.Loop() {
		without := store.Options{SessionID: "alone", FollowAgents: observe.All}
		alone += cpuPerDelta(b, c, without, 0, 8*time.Second) / 2
		// After 10 s, polls and heartbeats come at their lasting rate.
		beside += cpuPerDelta(b, c, store.Options{SessionID: "crowded", FollowAgents: observe.All}, 10*time.Second, idleWindow)
		alone += cpuPerDelta(b, c, without, 0, 8*time.Second) / 2
	}
	b.ReportMetric(alone.Seconds()*1e6/float64(b.N), "µs-alone")
	b.ReportMetric(beside.Seconds()*1e6/float64(b.N), "µs-beside")
	b.ReportMetric(beside.Seconds()/alone.Seconds(), "x")
}
