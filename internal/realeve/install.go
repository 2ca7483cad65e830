// Package realeve runs eve itself for tests: the scripted agent in testdata/agent,
// and scripts that use eve's TypeScript client. It needs Node 24 and npm.
package realeve

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const pinned = "1.9.0"

// Version returns the eve release that agents run: $EVE_VERSION, or the one that
// this module is a port of.
func Version() string { return cmp.Or(os.Getenv("EVE_VERSION"), pinned) }

// Testdata returns a path under the module's testdata folder.
func Testdata(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "testdata", name)
}

// Workdir returns a new folder, for the caller to remove, with a copy of source.
// Node finds the pinned eve from there.
func Workdir(source string) (string, error) { return workdir(pinned, source) }

func workdir(version, source string) (string, error) {
	home, err := install(version)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(home, "run-")
	if err != nil {
		return "", err
	}
	return dir, os.CopyFS(dir, os.DirFS(source))
}

// install puts the agent's packages in the user's cache, once for each release.
func install(version string) (home string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	if err := checkNode(ctx); err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	home = filepath.Join(cache, "evestore", "eve-"+version)
	if exists(home) {
		return home, nil
	}
	manifest, err := os.ReadFile(Testdata("agent/package.json"))
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(home), 0o750)); err != nil {
		return "", err
	}
	// Several test binaries may install at once. The first rename wins.
	staging, err := os.MkdirTemp(filepath.Dir(home), "install-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	manifest = bytes.Replace(manifest, []byte(`"eve": "`+pinned), []byte(`"eve": "`+version), 1)
	if err := os.WriteFile(filepath.Join(staging, "package.json"), manifest, 0o600); err != nil {
		return "", err
	}
	npm := exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps")
	npm.Dir = staging
	if out, err := npm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing eve %s: %w\n%s", version, err, out)
	}
	if err := os.Rename(staging, home); err != nil && !exists(home) {
		return "", err
	}
	return home, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func checkNode(ctx context.Context) error {
	out, err := exec.CommandContext(ctx, "node", "--version").Output()
	if err != nil {
		return fmt.Errorf("eve needs Node 24 or later on the PATH: %w", err)
	}
	version := strings.TrimSpace(string(out))
	major, _, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	if n, _ := strconv.Atoi(major); n < 24 {
		return fmt.Errorf("eve needs Node 24 or later, and the PATH has %s", version)
	}
	return nil
}
