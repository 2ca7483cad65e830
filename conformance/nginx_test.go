//go:build eve

package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/evestore/evestore/client"
	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realeve"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

// A reload cuts the streams of the old worker.
const nginxConfig = `
daemon off;
pid nginx.pid;
worker_shutdown_timeout 200ms;
events {}
http {
	access_log access.log;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	limit_req_zone $server_port zone=all:1m rate=4r/s;
	server {
		listen %s;
		location / {
			limit_req zone=all burst=1 nodelay;
			limit_req_status 429;
			proxy_http_version 1.1;
			proxy_pass %s;
		}
	}
}`

// An nginx is a rate limiter in front of an agent.
type nginx struct {
	address, dir string
	process      *os.Process
}

func startNginx(t *testing.T, upstream string) nginx {
	t.Helper()
	listener := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	n := nginx{address: listener.Addr().String(), dir: t.TempDir()}
	Check(listener.Close())
	Check(os.WriteFile(filepath.Join(n.dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, n.address, upstream), 0o600))
	cmd := exec.CommandContext(t.Context(), "nginx", "-p", n.dir, "-c", "nginx.conf", "-e", "error.log")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it ends its worker
	cmd.WaitDelay = 10 * time.Second
	Check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it reports the signal
	n.process = cmd.Process
	eventually(t, "nginx listens", func() bool {
		_, err := os.Stat(filepath.Join(n.dir, "nginx.pid"))
		return err == nil
	})
	return n
}

func (n nginx) log() string { return string(Must(os.ReadFile(filepath.Join(n.dir, "access.log")))) }

// eventually polls what another process does.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx := Context(t)
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	for !done() {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func allEnded(snap *store.Snapshot) bool {
	for _, child := range snap.Walk() {
		if child.Observation.Conversation.View().Session().Status != view.StatusEnded {
			return false
		}
	}
	return snap.View().Session().Status == view.StatusEnded
}

// The production server deletes the history at the end, so only a reader that kept
// all its streams gets the whole tree.
func TestEvetraceThroughNginx(t *testing.T) {
	own := Must(realeve.Start(realeve.Production))
	defer own.Close()
	proxy := startNginx(t, own.URL)
	program := filepath.Join(t.TempDir(), "evetrace")
	Must(exec.CommandContext(Context(t), "go", "build", "-o", program, "../cmd/evetrace").Output())

	c := Must(client.New(own.URL, nil))
	direct := Observe(t, c, store.Options{FollowAgents: observe.All, NoOptimistic: true})
	d := Must(direct.Send(Context(t), client.Text("nest (slow 250) + fanout 4 slow 100")))
	var stdout, stderr bytes.Buffer
	evetrace := exec.CommandContext(Context(t), program, "-json", "-url", "http://"+proxy.address, "-session", d.SessionID)
	evetrace.Stdout = &stdout
	evetrace.Stderr = &stderr
	Check(evetrace.Start())

	Wait(t, direct, func(snap *store.Snapshot) bool {
		for path, child := range snap.Walk() {
			if last := child.Observation.Conversation.Messages().Last(); len(path) == 3 && last != nil {
				return len(strings.Fields(last.Text())) > 60 && last.Role() == "assistant"
			}
		}
		return false
	})
	Check(proxy.process.Signal(syscall.SIGHUP))
	Must(d.Result(Context(t)))
	Must(Must(direct.End(Context(t), "")).Result(Context(t)))
	want := Wait(t, direct, allEnded)

	if err := evetrace.Wait(); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	var got Object
	Check(json.Unmarshal(stdout.Bytes(), &got))
	described := Describe(want.Conversation())
	described["sessionId"] = d.SessionID
	SameJSON(t, "the tree", got, described)
	Equal(t, "children", strings.Count(stdout.String(), `"observation":`), 7)
	Equal(t, "some requests were refused", strings.Contains(proxy.log(), `" 429 `), true)
	Equal(t, "the reload cut the root's stream", strings.Count(proxy.log(), d.SessionID+"/stream?follow=false") > 1, true)
}
