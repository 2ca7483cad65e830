package evefyne

import (
	"context"
	"errors"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

// commandPatience outlasts the 20 s for which the client retries a command.
const commandPatience = 30 * time.Second

// run carries a command out on another goroutine, and shows its failure while the
// feed has that store.
func (f *Feed) run(command func(context.Context, *store.Store) error) {
	s := f.store
	if s == nil {
		return
	}
	f.setProblem("")
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), commandPatience)
		defer cancel()
		err := command(ctx, s)
		if err == nil || errors.Is(err, store.ErrReplaced) {
			return
		}
		onLoop(context.Background(), func() { f.report(s, err) })
	}()
}

func (f *Feed) report(s *store.Store, err error) {
	if f.store == s {
		f.setProblem(f.opts.Words.Explain(err))
	}
}

func (f *Feed) answer(given event.Answer) {
	f.run(func(ctx context.Context, s *store.Store) error { return ui.Answer(ctx, s, given) })
}

func (f *Feed) stopTurn() {
	turnID := f.chat.Stoppable()
	if turnID == "" {
		return
	}
	f.run(func(ctx context.Context, s *store.Store) error {
		_, err := s.CancelTurn(ctx, turnID)
		return err
	})
}

func (f *Feed) retry(messageID string) {
	f.run(func(ctx context.Context, s *store.Store) error {
		// It may have to wait behind one that is unconfirmed.
		_, err := s.Retry(context.WithoutCancel(ctx), messageID)
		if errors.Is(err, client.ErrAnonymous) || errors.Is(err, store.ErrClosed) {
			return err // nothing was sent
		}
		return nil // the message shows how it went
	})
}

func (f *Feed) discard(messageID string) {
	f.run(func(_ context.Context, s *store.Store) error {
		_ = s.Discard(messageID) // after a second click there is nothing to discard
		return nil
	})
}

func (f *Feed) reconnect() {
	f.run(func(ctx context.Context, s *store.Store) error { return s.Resume(ctx) })
}

// send keeps messages in order without waiting for the server. If one fails and the
// chat has no trace of it, it calls giveBack.
func (f *Feed) send(m client.Message, giveBack func()) {
	s := f.store
	before := f.lastShown
	shown := make(chan struct{})
	f.lastShown = shown
	f.problem = ""
	f.sent++
	f.announceControls()
	go func() {
		if before != nil {
			<-before
		}
		ctx, returned := context.WithCancel(context.Background())
		last := lastPending(s.Snapshot())
		go func() {
			defer close(shown)
			for id := range store.Select(s.Watch(ctx), lastPending) {
				if id != "" && id != last {
					return
				}
			}
		}()
		_, err := s.Send(context.Background(), m)
		returned()
		if errors.Is(err, store.ErrClosed) || errors.Is(err, store.ErrReplaced) {
			onLoop(context.Background(), func() {
				giveBack()
				f.report(s, err)
			})
		}
	}()
}

// lastPending returns the id of the last message if that is on its way.
func lastPending(snap *store.Snapshot) string {
	if m := snap.Messages().Last(); m != nil && m.Metadata().Status == reducer.Submitted {
		return m.ID()
	}
	return ""
}
