package view

import (
	"cmp"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fallback"
	"github.com/evestore/evestore/internal/fold"
)

// Session is the session itself.
type Session struct {
	// Status is new, open or ended.
	Status  Status          `json:"status"`
	Outcome event.Outcome   `json:"outcome,omitzero"`
	Error   event.ErrorInfo `json:"error,omitzero"`
	Runtime event.Runtime   `json:"runtime,omitzero"`
	Parent  event.Parent    `json:"parent,omitzero"`
	Timing
}

// Session returns the session's status and identity.
func (v *View) Session() Session {
	s, open := &v.tables().Session, StatusNew
	if s.Started {
		open = StatusOpen
	}
	return Session{stage(s.Life, open, StatusEnded), s.Outcome, s.Error, s.Runtime, s.Parent, timing(s.Life)}
}

// Failure returns the error of the turn if it failed, or else of the session if
// that failed. An empty turnID asks about the session alone.
func (v *View) Failure(turnID string) (event.ErrorInfo, bool) {
	t := v.tables()
	if turn := t.Turns.Get(turnID); turn != nil && turn.Outcome == event.Failed {
		return cmp.Or(fold.Value(turn.Error), fallback.TurnFailed), true
	}
	if t.Session.Outcome == event.Failed {
		return cmp.Or(t.Session.Error, fallback.SessionFailed), true
	}
	return event.ErrorInfo{}, false
}

// Usage is what a session spent, with what its settled calls delegated.
type Usage struct {
	Total  event.Usage            `json:"total"`
	ByKind map[string]event.Usage `json:"byKind"`
}

// Usage returns the session's totals.
func (v *View) Usage() Usage {
	t := v.tables()
	usage := Usage{t.Usage, make(map[string]event.Usage, t.UsageByKind.Len())}
	for _, row := range t.UsageByKind.All() {
		usage.ByKind[row.Kind] = row.Usage
	}
	return usage
}

// Child is a link to a child session, whose history is in its own stream.
type Child struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	// CallID is the call that opened the child, or that started the task that did.
	CallID string `json:"callId,omitzero"`
}

// Children returns the child sessions in the order they were opened.
func (v *View) Children() []Child {
	t := v.tables()
	return collect(t.Children.All(), nil, func(row *fold.Child) Child {
		task := fold.Value(t.Tasks.Get(row.Owner.IDOf(event.RefTask)))
		return Child{row.ID, row.Name, cmp.Or(row.Owner.IDOf(event.RefCall), task.CallID)}
	})
}

// Interruption returns the facts that would settle, as interrupted, all that the
// session has open.
func (v *View) Interruption() []event.Data { return v.tables().Interruption() }
