//go:build eve

package patch_test

import (
	"testing"

	"github.com/evestore/evestore/internal/patchtest"
)

func TestJavaScriptMirror(t *testing.T) {
	var series [][]patchtest.Step
	for _, history := range patchtest.Histories(t) {
		series = append(series, stepsOf(history), feedSteps(t, history, 1))
	}
	patchtest.InNode(t, series)
}
