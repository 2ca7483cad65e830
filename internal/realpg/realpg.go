//go:build unix

// Package realpg runs Debian's PostgreSQL for tests, on loopback and with data of its own.
package realpg

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver named pgx
)

const patience = time.Minute

// A Server is one cluster.
type Server struct {
	bin, dir string
	port     int
	// as is set for root, whom PostgreSQL refuses.
	as *syscall.Credential
}

// Start makes a cluster and waits until it is ready. The caller closes it.
func Start() (*Server, error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if len(found) == 0 {
		return nil, errors.New("install Debian's package postgresql")
	}
	dir, err := os.MkdirTemp("", "evestore-postgres-")
	if err != nil {
		return nil, err
	}
	s := &Server{bin: filepath.Dir(found[len(found)-1]), dir: dir}
	if err := s.setUp(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

func (s *Server) setUp() error {
	if err := s.chooseUser(); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port = listener.Addr().(*net.TCPAddr).Port
	if err := listener.Close(); err != nil {
		return err
	}
	if err := s.run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C"); err != nil {
		return err
	}
	return s.Resume()
}

func (s *Server) chooseUser() error {
	if os.Geteuid() != 0 {
		return nil
	}
	owner, err := user.Lookup("postgres")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(owner.Uid) // on Unix they are numbers
	gid, _ := strconv.Atoi(owner.Gid)
	s.as = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(s.dir, uid, gid)
}

func (s *Server) run(program string, args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, program), append(args, "--pgdata=data")...)
	cmd.Dir = s.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.as}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

// Crash stops the server without a checkpoint.
func (s *Server) Crash() error { return s.run("pg_ctl", "stop", "--mode=immediate") }

// Resume starts it again.
func (s *Server) Resume() error {
	options := fmt.Sprintf("--options=-h 127.0.0.1 -p %d -k ''", s.port)
	return s.run("pg_ctl", "start", "--wait", "--log=server.log", options)
}

// NewURL returns the address of a schema that is empty.
func (s *Server) NewURL() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	schema := "test_" + strings.ToLower(rand.Text())
	url := fmt.Sprintf("postgres://test@127.0.0.1:%d/postgres?sslmode=disable&search_path=%s", s.port, schema)
	db, err := sql.Open("pgx", url)
	if err != nil {
		return "", err
	}
	_, err = db.ExecContext(ctx, "CREATE SCHEMA "+schema)
	return url, errors.Join(err, db.Close())
}

// Close stops the server and deletes its data.
func (s *Server) Close() error { return errors.Join(s.Crash(), os.RemoveAll(s.dir)) }
