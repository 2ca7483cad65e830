//go:build unix

package storage_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/evetest"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// serveApart starts a server in another process, so that its work is not counted.
func serveApart(b *testing.B, pace string) *client.Client {
	b.Helper()
	server := exec.CommandContext(b.Context(), os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkLive$")
	server.Env = append(os.Environ(), paceVariable+"="+pace)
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

// BenchmarkLive measures the CPU of turns that stream to a subscriber, without storage
// and with it, in alternation.
func BenchmarkLive(b *testing.B) {
	if pace := os.Getenv(paceVariable); pace != "" {
		fmt.Println(evetest.NewServer(&evetest.Options{Pace: Must(time.ParseDuration(pace))}).URL)
		Must(io.Copy(io.Discard, os.Stdin))
		return
	}
	for _, load := range []struct {
		name, pace, message string
		chats               int
	}{
		{"1 chat, 100 words a second", "10ms", "slow 300", 1},
		{"1 chat, 30 words a second", "33ms", "slow 150", 1},
		{"50 chats, 100 words a second", "10ms", "slow 300", 50},
		{"4 children, 100 words a second", "10ms", "fanout 4 slow 100", 1},
		{"1 chat, unpaced", "0", "slow 5000", 1},
	} {
		b.Run(load.name, func(b *testing.B) {
			c := serveApart(b, load.pace)
			sides := [][]*store.Store{
				openChats(b, c, store.Options{FollowAgents: observe.All}, load.chats),
				openChats(b, c, store.Options{Storage: openDB(b)}, load.chats),
			}
			cpu := make([]time.Duration, len(sides))
			for b.Loop() {
				for i, stores := range sides {
					began := cpuTime()
					chatAtOnce(b, stores, load.message)
					cpu[i] += cpuTime() - began
				}
			}
			b.ReportMetric(cpu[0].Seconds()*1000/float64(b.N), "ms-without")
			b.ReportMetric(cpu[1].Seconds()*1000/float64(b.N), "ms-with")
			b.ReportMetric(100*(cpu[1].Seconds()/cpu[0].Seconds()-1), "%-added")
		})
	}
}

func openChats(b *testing.B, c *client.Client, opts store.Options, chats int) (stores []*store.Store) {
	for range chats {
		s := store.New(c, &opts)
		b.Cleanup(func() { Check(s.Close()) })
		s.Subscribe(func(*store.Snapshot) {})
		stores = append(stores, s)
	}
	chatAtOnce(b, stores, "say hello")
	return stores
}

// chatAtOnce returns when each has had its reply, and has saved that.
func chatAtOnce(b *testing.B, stores []*store.Store, message string) {
	var chatting sync.WaitGroup
	for _, s := range stores {
		chatting.Go(func() {
			defer s.Observe()()
			Send(b, s, message)
			Wait(b, s, func(snap *store.Snapshot) bool {
				saved, kept := snap.Saved()
				return saved.All || !kept
			})
		})
	}
	chatting.Wait()
}
