//go:build unix

package realeve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

// Mode is the npm script that serves the agent.
type Mode string

// The modes. Production deletes a session's history when it ends, and has no
// remote agent.
const (
	Development Mode = "dev"
	Production  Mode = "start"
)

// announced matches the ready line. Early releases word it differently.
var announced = regexp.MustCompile(`(ready|listening) at`)

// An Agent is the scripted agent, on loopback.
type Agent struct {
	URL string

	mode   Mode
	dir    string
	port   int
	server *exec.Cmd
}

// Start starts the agent and waits until it is ready. The caller closes it.
func Start(mode Mode) (*Agent, error) {
	dir, err := workdir(Version(), Testdata("agent"))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	defer cancel()
	a := &Agent{mode: mode, dir: dir}
	if err = a.choosePort(ctx); err == nil && mode == Production {
		if out, buildErr := a.npm(ctx, "build").CombinedOutput(); buildErr != nil {
			err = fmt.Errorf("building the agent: %w\n%s", buildErr, out)
		}
	}
	if err == nil {
		err = a.Restart()
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *Agent) choosePort(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	a.URL, a.port = "http://"+listener.Addr().String(), listener.Addr().(*net.TCPAddr).Port
	return listener.Close()
}

func (a *Agent) npm(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "npm", "run", script)
	cmd.Dir, cmd.Env = a.dir, append(os.Environ(), "EVE_TELEMETRY_DISABLED=1", "PORT="+strconv.Itoa(a.port))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// Restart kills the server with SIGKILL and starts it again on the same port and data.
func (a *Agent) Restart() error {
	a.kill()
	log, err := os.Create(filepath.Join(a.dir, "server.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server := a.npm(context.Background(), string(a.mode))
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		return err
	}
	a.server = server
	var said []byte
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		// In development, a request before this line may never be answered.
		said, _ = os.ReadFile(log.Name())
		if (a.mode == Production || announced.Match(said)) && a.healthy() {
			return nil
		}
	}
	return fmt.Errorf("the agent did not start:\n%s", said)
}

func (a *Agent) healthy() bool {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, a.URL+"/eve/v1/health", nil)
	if err != nil {
		return false
	}
	req.Close = true
	res, err := http.DefaultClient.Do(req)
	return err == nil && res.Body.Close() == nil && res.StatusCode == http.StatusOK
}

func (a *Agent) kill() {
	if a.server != nil {
		_ = syscall.Kill(-a.server.Process.Pid, syscall.SIGKILL) // it may have died already
		_ = a.server.Wait()                                      // it reports the signal
		a.server = nil
	}
}

// Close stops the agent and deletes its sessions.
func (a *Agent) Close() error {
	a.kill()
	return os.RemoveAll(a.dir)
}
