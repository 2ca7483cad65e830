package main

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/evetest"
)

// traffic is the lines that are appended once the store under test is ready.
type traffic struct {
	mode    string
	rate    float64
	count   int
	stagger time.Duration
	written atomic.Int64
}

func (t *traffic) addFlags() {
	flag.StringVar(&t.mode, "live", "", "root or children for time-stamped deltas; turns for the root's last turns")
	flag.Float64Var(&t.rate, "live-rate", 0, "lines a second for each session; 0 is as fast as possible")
	flag.IntVar(&t.count, "live-count", 1000, "deltas for each session, or turns")
	flag.DurationVar(&t.stagger, "live-stagger", 0, "spread the sessions' first deltas over this long")
}

func (t *traffic) prepare(server *evetest.Server, rec evetest.Recording) (start func(), err error) {
	var ids []string
	switch t.mode {
	case "":
	case "turns":
		return t.holdTurns(server, rec)
	case "root":
		ids = []string{"root"}
	case "children":
		ids = slices.Sorted(maps.Keys(rec.Children))
	default:
		return nil, fmt.Errorf("-live cannot be %q", t.mode)
	}
	server.Play("root", rec, 0)
	for _, id := range ids {
		openTurn(server.Session(id))
	}
	return func() {
		for i, id := range ids {
			time.AfterFunc(t.stagger*time.Duration(i)/time.Duration(len(ids)), func() { t.emit(server.Session(id), t.count, stampedDelta) })
		}
	}, nil
}

func turnEnds(lines []string) (ends []int) {
	for i, line := range lines {
		if strings.Contains(line, `"type":"turn.settled"`) {
			ends = append(ends, i+1)
		}
	}
	return ends
}

func (t *traffic) holdTurns(server *evetest.Server, rec evetest.Recording) (start func(), err error) {
	ends := turnEnds(rec.Root)
	if len(ends) <= t.count {
		return nil, fmt.Errorf("-live turns needs more than %d turns", t.count)
	}
	at := ends[len(ends)-t.count-1]
	held := rec.Root[at:]
	rec.Root = rec.Root[:at]
	root := server.Play("root", rec, 0)
	return func() { go t.emit(root, len(held), func(i int) string { return held[i] }) }, nil
}

// openTurn adds the turn and run that the deltas belong to, after gen.mjs's last turn.
func openTurn(s *evetest.Session) {
	turn := event.Ref{Kind: event.RefTurn, ID: "turn_live"}
	s.Commit(event.DeliveryAdmitted{DeliveryID: "d_live"})
	s.CommitIn(event.Scope{TurnID: turn.ID},
		event.TurnStarted{TurnID: turn.ID, Cause: event.Ref{Kind: event.RefDelivery, ID: "d_live"}, Follows: fmt.Sprint("turn_", len(turnEnds(s.Lines()))-1)},
		event.DeliveryConsumed{DeliveryID: "d_live", TurnID: turn.ID, Parts: []event.UserPart{{Kind: event.ContentText, Text: "Go on."}}},
	)
	inRun := event.Scope{TurnID: turn.ID, RunID: "run_live"}
	s.CommitIn(inRun, event.ModelRequested{RunID: inRun.RunID, Owner: turn})
	s.CommitIn(inRun, event.ModelStarted{RunID: inRun.RunID, ModelID: "lab/model-1"})
}

// stampedDelta's text is the time in Unix microseconds, so that a reader can tell its lag.
func stampedDelta(i int) string {
	kind := ""
	if i == 0 {
		kind = `"kind":"text",`
	}
	return fmt.Sprintf(`{"progress":{"type":"content.delta","scope":{"turnId":"turn_live","runId":"run_live"},"data":{"partId":"part_live",%s"delta":"%016d "}}}`,
		kind, time.Now().UnixMicro())
}

// emit keeps to its schedule, however far behind the readers are.
func (t *traffic) emit(to *evetest.Session, n int, line func(int) string) {
	began := time.Now()
	for i := range n {
		if t.rate > 0 {
			time.Sleep(time.Until(began.Add(time.Duration(float64(i) / t.rate * float64(time.Second)))))
		}
		to.Append(line(i))
		t.written.Add(1)
	}
}
