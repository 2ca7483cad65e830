//go:build eve

package patch_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/patchtest"
)

func TestJavaScriptMirror(t *testing.T) {
	var cases [][]step
	for _, history := range patchtest.Histories(t) {
		cases = append(cases, stepsOf(history), feedSteps(t, history, 1))
	}
	node := exec.CommandContext(Context(t), "node", "testdata/check.mjs")
	node.Stdin = bytes.NewReader(Must(json.Marshal(cases)))
	if out, err := node.CombinedOutput(); err != nil {
		t.Fatalf("node (24 or later): %v\n%.4000s", err, out)
	}
}
