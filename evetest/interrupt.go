package evetest

import (
	"io"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

func (s *Session) view() *view.View {
	var events []event.Event
	for position, text := range s.Lines() {
		for _, e := range decode(text).Events {
			e.Meta.Position.Line = position
			events = append(events, e)
		}
	}
	return view.Of(events...)
}

// Interrupt settles, as cancelled, all that the session's lines leave open. Use it
// before sending to a session that was recorded in mid-turn, since no script is
// there to finish that turn.
func (s *Session) Interrupt() {
	facts := s.view().Interruption()
	for i, fact := range facts {
		facts[i] = asCancelled(fact)
	}
	if len(facts) > 0 {
		s.Commit(facts...)
	}
}

// Restore gives the server a session that another had, from its lines, and interrupts
// it. A store's conversation can write them.
func (s *Server) Restore(id string, lines io.WriterTo) error {
	session := s.AddSession(id)
	if _, err := lines.WriteTo(session); err != nil {
		return err
	}
	session.Interrupt()
	return nil
}

// asCancelled gives a fact the outcome that eve writes when a person cancels.
func asCancelled(fact event.Data) event.Data {
	switch fact := fact.(type) {
	case event.TaskEnded:
		fact.Outcome = event.Cancelled
		return fact
	case event.TurnSettled:
		fact.Outcome = event.Cancelled
		return fact
	case event.DeliverySettled:
		fact.Outcome = event.Handled
		return fact
	}
	return fact
}
