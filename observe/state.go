package observe

import (
	"iter"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/enum"
	"github.com/evestore/evestore/reducer"
)

// Phase is how the reading of a session stands.
//
//	Idle ─▶ CatchingUp ─▶ Live ─▶ Dormant
//	 ▲          │  ▲        │        │
//	 └──────────┤  └────────┼────────┘
//	            └───────────┴─▶ Ended, Failed or Lost
type Phase int

// The phases.
const (
	// Idle is not being read, and has not caught up.
	Idle Phase = iota
	CatchingUp
	// Live has caught up and reads on, through any failure that can pass.
	Live
	// Dormant had caught up when it was last read.
	Dormant
	// Ended has no more lines.
	Ended
	// Failed had a definite refusal.
	Failed
	// Lost is a session that was [Gone] before its end was read.
	Lost
)

func (p Phase) String() string {
	return enum.Name(p, "idle", "catching up", "live", "dormant", "ended", "failed", "lost")
}

// Reading reports whether requests are being made.
func (p Phase) Reading() bool { return p == CatchingUp || p == Live }

// Gone describes a session that its server no longer has.
type Gone struct {
	Reason GoneReason `json:"reason"`
	// SawEnd means that the session was read to its end first, so nothing is missing.
	SawEnd bool `json:"sawEnd"`
}

// GoneReason says how it is known that a session is gone.
type GoneReason string

// The reasons.
const (
	SessionUnknown GoneReason = "unknown"
	HistoryDeleted GoneReason = "deleted"
	// HistoryShorter means that the server has fewer lines than have been read.
	HistoryShorter GoneReason = "shorter"
)

// A State is a tree at one moment. Where a field does not say, it is about the root.
type State struct {
	Conversation *reducer.Conversation
	Phase        Phase
	// Connected means that the server has answered since reading began.
	Connected bool
	// Err is what keeps new lines from coming: for now while reading, and otherwise
	// for good.
	Err error
	// GaveUp is set once a read has used up its attempts. Nobody should wait for it
	// any longer, though it goes on.
	GaveUp error
	Gone   Gone
	// Over means that nothing more can happen in the session.
	Over bool
	// Checked is the latest [Tree.Check] that is done.
	Checked int
	// TreeCaughtUp means that each selected descendant has caught up or is unavailable.
	TreeCaughtUp bool
	// Listening means that each stream which is wanted has opened, or is late. eve
	// sends a session's last lines only to streams that are open when it ends.
	Listening bool
	// Unauthorized means that the root or a descendant was refused its credentials.
	Unauthorized bool

	// Milestones are the turns, contexts and sessions that began or ended live
	// since the last state.
	Milestones []event.Event
	// Events yields, once, the events since the last state. It is nil without any.
	Events iter.Seq[event.Event]
}

// Take returns the present state, and before it those that KeepTurns has made since
// the last call. It takes time in proportion to what changed.
func (t *Tree) Take() (earlier []State, now State) {
	t.mu.Lock()
	defer t.mu.Unlock()
	earlier = t.journal.states
	t.journal.states = nil
	now = t.capture()
	if t.news {
		t.news = false
		t.changed = nil
	}
	return earlier, now
}

func (t *Tree) capture() State {
	t.reviewAll()
	t.root.flush()
	root := &t.root.reader
	deciding := t.selection.running || len(t.selection.questions) > 0
	detached := !t.observed() && t.selection.count > 0
	s := State{
		Conversation: t.root.reducer.Conversation(),
		Phase:        root.phase,
		Connected:    root.connected(),
		Err:          root.trouble(),
		GaveUp:       root.gaveUp,
		Over:         root.phase == Ended || t.root.interrupted,
		Checked:      root.answered,
		TreeCaughtUp: t.behind == 0 && !deciding && !detached,
		Unauthorized: len(t.unauthorized) > 0,
	}
	if t.demand.Listening && s.TreeCaughtUp {
		s.Listening = !t.root.isOpening() && !slices.ContainsFunc(t.nodes, (*node).isOpening)
	}
	if root.loss.reason != "" {
		s.Gone = Gone{Reason: root.loss.reason, SawEnd: root.phase == Ended}
	}
	s.Milestones, s.Events = t.journal.take()
	return s
}

func (n *node) isOpening() bool { return n.reader.flowing() && n.reader.stream.lease.number == 0 }

func (t *Tree) observed() bool { return t.session != nil && t.demand.Observed }
