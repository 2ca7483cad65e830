package viewer

import (
	"time"

	"github.com/evestore/evestore/trace"
)

// An Axis is the scale that all bars share. Each of the root's turns begins at its left
// end, so that the pauses of a conversation take no room and turns can be compared.
// Zoomed, it covers one span, and everything is placed by the clock.
type Axis struct {
	Length time.Duration
	// Ticks are evenly spaced from 0, at most six. A narrow view may skip some.
	Ticks  []Tick
	Zoomed bool
}

// A Tick is a label on an [Axis].
type Tick struct {
	// At runs from 0 to 1.
	At    float64
	Label string
}

// A Bar is the time that a span covers, in fractions of the [Axis]. If Shown, draw at
// least a sliver. The root has none.
type Bar struct {
	From, To float64
	Shown    bool
}

// A scale turns times into bars.
type scale struct {
	root   *trace.Span
	now    time.Time
	origin time.Time // zero unless zoomed
	length time.Duration
}

func (m *Model) scale() scale {
	s := scale{root: m.root.span, now: m.now}
	all := m.root.kids.Sum()
	if spans := m.spansTo(&m.zoom); len(spans) > 1 {
		zoomed := &node{span: spans[len(spans)-1]}
		s.origin = zoomed.span.Start
		all = zoomed.sum()
	}
	s.length = max(all.longest, time.Millisecond)
	if all.firstOpen != 0 {
		s.length = max(s.length, m.now.Sub(time.UnixMilli(all.firstOpen)))
	}
	return s
}

// bar places a span that is in or below top, a child of the root.
func (s scale) bar(top, span *trace.Span) Bar {
	origin := s.origin
	if origin.IsZero() {
		origin = top.Start
	}
	if span == s.root || span.Start.IsZero() || origin.IsZero() {
		return Bar{}
	}
	length := span.Duration(s.now)
	if span.State == trace.Idle {
		length = span.Latest.Sub(span.Start)
	}
	from := float64(span.Start.Sub(origin)) / float64(s.length)
	to := from + float64(length)/float64(s.length)
	if !s.origin.IsZero() && (to < 0 || from > 1) {
		return Bar{}
	}
	return Bar{From: min(max(from, 0), 1), To: min(max(to, 0), 1), Shown: true}
}

// Axis returns the time axis.
func (m *Model) Axis() Axis {
	s := m.scale()
	axis := Axis{Length: s.length, Zoomed: !s.origin.IsZero(), Ticks: []Tick{{Label: "0"}}}
	step := tickStep(s.length)
	for i := range s.length / step {
		at := (i + 1) * step
		axis.Ticks = append(axis.Ticks, Tick{At: float64(at) / float64(s.length), Label: tickLabel(at)})
	}
	return axis
}

const maxSteps = 5

func tickStep(length time.Duration) time.Duration {
	for _, unit := range [...]struct {
		size  time.Duration
		steps []time.Duration
	}{
		{size: time.Millisecond, steps: []time.Duration{1, 2, 5, 10, 20, 50, 100, 200, 500}},
		{size: time.Second, steps: []time.Duration{1, 2, 5, 10, 30}},
		{size: time.Minute, steps: []time.Duration{1, 2, 5, 10, 30}},
		{size: time.Hour, steps: []time.Duration{1, 2, 6, 12}},
	} {
		for _, step := range unit.steps {
			if length/(step*unit.size) <= maxSteps {
				return step * unit.size
			}
		}
	}
	const day = 24 * time.Hour
	return (length/day/maxSteps + 1) * day
}

// Zoom fits the axis to the selected span or, if it is fitted to that, to everything again.
func (m *Model) Zoom() {
	spans := m.rowOf(&m.selected).spans()
	m.choose(spans, 0)
	if m.zoom.key == m.selected.key {
		m.zoom = cursor{}
	} else {
		m.zoom = m.selected
	}
}
