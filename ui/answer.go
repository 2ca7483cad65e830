package ui

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

// Answer gives a person's answer to one of [Chat.Requests], if that takes it, and waits
// a moment to see whether it counted. Giving the same answer twice is no error.
func Answer(ctx context.Context, s *store.Store, given event.Answer) error {
	err := respond(ctx, s, given)
	if err != nil && !errors.Is(err, store.ErrNotOpen) {
		return err
	}
	return verdictOn(ctx, s, given)
}

func respond(ctx context.Context, s *store.Store, given event.Answer) error {
	requests := Of(s.Snapshot(), nil).Requests()
	i := slices.IndexFunc(requests, func(r Request) bool { return r.ID == given.InteractionID })
	if i < 0 || requests[i].Status.Tone == Busy {
		return store.ErrNotOpen
	}
	if err := requests[i].Takes(given); err != nil {
		return err
	}
	_, err := s.Respond(ctx, given)
	return err
}

// verdictOn waits for the stream to show an answer, and says whether it is this one.
// The person may be following another instance, which could not tell.
func verdictOn(ctx context.Context, s *store.Store, given event.Answer) error {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var ask view.Interaction
	_, _ = s.Wait(ctx, func(snap *store.Snapshot) bool { // without a verdict, the request shows how it stands
		ask, _ = snap.View().Interaction(given.InteractionID)
		return ask.Status != view.StatusOpen || ask.Answered() || ask.Refusal != "" && snap.Status() == store.Idle
	})
	switch {
	case ask.Overrules(given):
		return store.ErrAnsweredElsewhere
	case ask.Status != view.StatusOpen && ask.Outcome != event.Accepted && ask.Outcome != event.Declined:
		return store.ErrNotOpen
	}
	return nil
}
