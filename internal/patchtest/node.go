package patchtest

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/realeve"
)

// InNode has the JavaScript mirror follow each series of steps: in order, with a gap, and backwards.
func InNode(t *testing.T, series [][]Step) {
	t.Helper()
	node := exec.CommandContext(fixture.Context(t), "node", realeve.Testdata("../ui/js/testdata/mirror.mjs"))
	node.Stdin = bytes.NewReader(fixture.Must(json.Marshal(series)))
	if out, err := node.CombinedOutput(); err != nil {
		t.Fatalf("node (24 or later): %v\n%.4000s", err, out)
	}
}
