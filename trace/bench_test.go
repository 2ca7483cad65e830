package trace_test

import (
	"testing"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/trace"
)

// The frames of a follower are timed in ui/tui.
func BenchmarkOf(b *testing.B) {
	script := new(Script)
	for range 10_000 {
		script.Begin().Say(1).Calls(2, 50).EndRun().Run().Say(1).End()
	}
	c := Fold(script.Lines)
	for b.Loop() {
		trace.Of(c)
	}
}
