package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/store"
)

func TestWriteHTMLReplacesAFile(t *testing.T) {
	snap := store.New(nil, &store.Options{Events: Events(Load("tool-call").Root)}).Snapshot()
	dir := t.TempDir()
	path := filepath.Join(dir, "trace.html")
	Check(os.WriteFile(path, []byte("old"), 0o600))
	Check(writeHTML(path, snap))
	Equal(t, "it has the call", strings.Contains(string(Must(os.ReadFile(path))), "Look at the sky over Oslo"), true)

	for _, wrong := range []string{dir, filepath.Join(dir, "missing", "trace.html")} {
		if err := writeHTML(wrong, snap); err == nil || !strings.Contains(err.Error(), wrong+":") {
			t.Errorf("got %v, want an error that names %s", err, wrong)
		}
	}
	Equal(t, "files", len(Must(os.ReadDir(dir))), 1)
}
