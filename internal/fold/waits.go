package fold

import (
	"time"

	"github.com/evestore/evestore/event"
)

// Wait is how long a call, a turn or the session has had a request open. Requests
// that overlap count once.
type Wait struct {
	// Of is zero for the session.
	Of   event.Ref
	Open int
	// Since is when the present wait began. Total leaves that wait out.
	Since event.Timestamp
	Total time.Duration
}

// WaitOf returns the wait of a call, a turn or, for the zero Ref, the session.
func (f *Facts) WaitOf(ref event.Ref) Wait {
	if f.Waits.Len() == 0 {
		return Wait{}
	}
	return Value(f.Waits.Get(waitKey(ref)))
}

func waitKey(ref event.Ref) string { return string(ref.Kind) + ":" + ref.ID }

func (f *Folder) beginWaits(ask *Interaction) {
	turn := f.Turns.Get(f.turnOf(ask.Anchor))
	if turn == nil || turn.Outcome != "" {
		turn = f.ActiveTurn()
	}
	if turn != nil {
		ask.Stalls = event.Ref{Kind: event.RefTurn, ID: turn.ID}
	}
	ask.Holder = ask.Stalls
	if call := f.callBehind(ask.Anchor); call != nil {
		ask.Holder = event.Ref{Kind: event.RefCall, ID: call.ID}
	}
	for _, ref := range ask.waiters() {
		wait := ensure(f, &f.Waits, waitKey(ref))
		if wait.Open == 0 {
			wait.Of = ref
			wait.Since = f.at
		}
		wait.Open++
	}
}

func (f *Folder) endWaits(ask *Interaction) {
	for _, ref := range ask.waiters() {
		wait := ensure(f, &f.Waits, waitKey(ref))
		wait.Open--
		if wait.Open == 0 {
			wait.Total += Between(wait.Since, f.at)
			wait.Since = ""
		}
	}
}

// Between returns the time from one timestamp to another, or 0 if either is
// malformed or the clock stepped back.
func Between(from, to event.Timestamp) time.Duration {
	start := from.Time()
	if start.IsZero() {
		return 0
	}
	return max(to.Time().Sub(start), 0)
}

// callBehind returns the call itself, or the one that a task is serving.
func (f *Facts) callBehind(anchor event.Ref) *Call {
	task := f.Tasks.Get(anchor.IDOf(event.RefTask))
	if task == nil {
		return f.Calls.Get(anchor.IDOf(event.RefCall))
	}
	if i, _, ok := f.WorkOf(task.ID).Calls.Last(); ok {
		return f.Calls.At(i)
	}
	return f.Calls.Get(task.CallID)
}

func (ask *Interaction) waiters() []event.Ref {
	refs := []event.Ref{{}}
	if ask.Stalls.Kind != "" {
		refs = append(refs, ask.Stalls)
	}
	if ask.Holder != ask.Stalls {
		refs = append(refs, ask.Holder)
	}
	return refs
}
