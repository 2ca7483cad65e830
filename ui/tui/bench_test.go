package tui_test

import (
	"fmt"
	"runtime"
	"testing"

	tea "charm.land/bubbletea/v2"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui/tui"
	"github.com/evestore/evestore/ui/viewer"
)

// A shape writes a history of about so many spans. Its last run is open.
type shape struct {
	name  string
	write func(spans int) (root *Script, agents int)
}

var shapes = []shape{
	{"turns", func(spans int) (*Script, int) {
		s := new(Script)
		for range spans / 4 {
			s.Begin().Calls(2, 50).Say(1).End()
		}
		return s.Begin(), 0
	}},
	{"calls", func(spans int) (*Script, int) { return new(Script).Begin().Calls(spans, 50), 0 }},
	{"agents", func(spans int) (*Script, int) {
		s := new(Script).Begin()
		for i := range spans / 4 {
			s.Open(fmt.Sprint("agent", i))
		}
		return s, spans / 4
	}},
}

const framesInScene = 2000

// scene returns a shape's history, and then the conversation after each further line: a
// reply that streams, with calls in between. Among agents, a middle one is at work.
func scene(shape shape, spans int) (frames []*reducer.Conversation) {
	script, agents := shape.write(spans)
	var root, busy reducer.Reducer
	observe := func(agent int, c *reducer.Conversation) {
		root.Observe(fmt.Sprint("agent", agent), reducer.Observation{Status: reducer.CaughtUp, Conversation: c})
	}
	worker := &root
	if agents > 0 {
		for _, line := range Decode(script.Lines) {
			root.Apply(line)
		}
		done := Fold(new(Script).Begin().Say(1).End().Lines)
		for i := range agents {
			observe(i, done)
		}
		worker = &busy
		script = new(Script).Begin()
	}
	history := len(script.Lines)
	for len(script.Lines) < history+framesInScene {
		script.Say(40).Calls(1, 700)
	}
	for i, line := range Decode(script.Lines) {
		worker.Apply(line)
		if i >= history-1 {
			observe(agents/2, busy.Conversation())
			frames = append(frames, root.Conversation())
		}
	}
	return frames
}

// BenchmarkFrame goes from a snapshot's conversation to the text of a whole screen.
// Run it with -benchtime 2000x, or it sets its scenes up many times.
func BenchmarkFrame(b *testing.B) {
	views := []struct {
		name  string
		state viewer.State
	}{
		{"plain", viewer.State{}},
		{"unfolded", viewer.State{Unfolding: viewer.AllUnfolded}},
		{"search", viewer.State{Search: "words"}},
		{"miss", viewer.State{Search: "nowhere"}},
		{"filter", viewer.State{Filter: trace.Completed}},
	}
	for _, shape := range shapes {
		for _, spans := range []int{100, 100_000} {
			var frames []*reducer.Conversation
			for _, view := range views {
				b.Run(fmt.Sprintf("%s/%s/%d", shape.name, view.name, spans), func(b *testing.B) {
					if frames == nil {
						frames = scene(shape, spans)
					}
					benchmarkFrames(b, frames, view.state)
				})
			}
		}
	}
}

func benchmarkFrames(b *testing.B, frames []*reducer.Conversation, state viewer.State) {
	var follower trace.Follower
	m := tui.New(b.Context(), nil, nil)
	m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	draw := func(c *reducer.Conversation) {
		m.Viewer().Show(follower.Follow("id", c), store.Connection{State: store.Live})
		m.View()
	}
	next := len(frames)
	for b.Loop() {
		if next == len(frames) {
			b.StopTimer()
			draw(frames[0])
			m.Viewer().Restore(state)
			next = 1
			runtime.GC()
			b.StartTimer()
		}
		draw(frames[next])
		next++
	}
}

// BenchmarkWhole times what has to visit every span.
func BenchmarkWhole(b *testing.B) {
	for _, shape := range shapes {
		c := scene(shape, 100_000)[0]
		m := viewer.New(&viewer.Options{Shared: true})
		b.Run(shape.name+"/open", func(b *testing.B) {
			for b.Loop() {
				m.Show(trace.Of(c), store.Connection{})
			}
		})
		m.Show(trace.Of(c), store.Connection{})
		b.Run(shape.name+"/search", func(b *testing.B) {
			for b.Loop() {
				m.Search("word")
				m.Search("")
			}
		})
		b.Run(shape.name+"/entries", func(b *testing.B) {
			for b.Loop() {
				for range m.Entries() {
				}
			}
		})
	}
}
