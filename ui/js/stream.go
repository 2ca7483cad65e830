package js

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/store"
)

const (
	frameInterval = time.Second / 30
	// retryInterval is how soon a chat is acquired again after a failure that may pass.
	retryInterval = 3 * time.Second
	maxWatches    = 64
)

// A watch is a chat, or the list of them, that a page wants.
type watch struct {
	List bool   `json:"list"`
	Chat string `json:"chat"`
	// Count is how many of the newest messages, or chats, it wants at least.
	Count int `json:"count"`
	// Series and Revision say what it has, if anything.
	Series   string `json:"series"`
	Revision uint64 `json:"revision"`
}

// A frame is one event of a stream. An empty one shows that the stream lives.
type frame struct {
	// Watch is an index into the request's watches.
	Watch event.Optional[int] `json:"watch,omitzero"`
	// Series names the revisions of the patches from here on. With it, the watch is live.
	Series  string          `json:"series,omitzero"`
	Patches []event.JSON    `json:"patches,omitzero"`
	Error   service.Failure `json:"error,omitzero"`
	// Renew asks for a new stream at once.
	Renew bool `json:"renew,omitzero"`
}

// A stream carries all that one page watches. Each watch makes its next patch only when
// the last is written, so a slow page gets fewer and nothing piles up.
type stream struct {
	*Handler
	visit service.Visit
	end   context.CancelFunc

	mu sync.Mutex
	w  http.ResponseWriter
}

// stream keeps a page up to date for one lease.
func (h *Handler) stream(ctx context.Context, w http.ResponseWriter, visit service.Visit, watches []watch) error {
	if len(watches) > maxWatches {
		return client.ErrInvalidMessage
	}
	ctx, cancel := context.WithTimeout(ctx, service.Lease)
	defer cancel()
	s := &stream{Handler: h, visit: visit, end: cancel, w: w}
	service.BeginEvents(w)
	s.send(frame{})
	var watching sync.WaitGroup
	for i, wanted := range watches {
		watching.Go(func() { s.serveWatch(ctx, i, wanted) })
	}
	for pace.Sleep(ctx, service.Heartbeat) == nil {
		s.send(frame{})
	}
	watching.Wait()
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		s.send(frame{Renew: true})
	}
	return nil
}

func (s *stream) send(f frame) {
	data, err := jsonout.Marshal(f)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		err = service.WriteEvents(s.w, slices.Concat([]byte("data: "), data, []byte("\n\n")))
	}
	if err != nil {
		s.end()
	}
}

func (s *stream) serveWatch(ctx context.Context, index int, wanted watch) {
	send := func(f frame) {
		f.Watch = event.Some(index)
		s.send(f)
	}
	follow := s.followChat
	if wanted.List {
		follow = s.followList
	}
	for {
		err := follow(ctx, &wanted, send)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			failure := s.report(err)
			send(frame{Error: failure})
			if !failure.IsOurs() {
				return
			}
		}
		if pace.Sleep(ctx, retryInterval) != nil {
			return
		}
	}
}

// followChat notes in the watch what the page has. It returns nil if the chat should be
// acquired again, which tells why its store has stopped.
func (s *stream) followChat(ctx context.Context, wanted *watch, send func(frame)) error {
	visit := s.visit
	visit.Chat = wanted.Chat
	chat, release, err := acquire(ctx, visit)
	if err != nil {
		return err
	}
	defer release()
	c, leave := s.copies.enter(wanted.Series, chat, func() *model { return newModel(s.Handler, visit.NameOf) })
	defer leave()
	if c.series != wanted.Series {
		wanted.Series = c.series
		wanted.Revision = 0
	}
	next := frame{Series: c.series}
	for snap := range chat.WatchEvery(ctx, frameInterval) {
		next.Patches, wanted.Revision, err = c.since(wanted.Revision, wanted.Count)
		if err != nil {
			return err
		}
		if next.Series != "" || len(next.Patches) > 0 {
			send(next)
		}
		next = frame{}
		if service.IsRefused(snap) {
			break
		}
	}
	return nil
}

// acquire gives a chat that has not begun an empty store.
func acquire(ctx context.Context, visit service.Visit) (chat *store.Store, release func(), err error) {
	if visit.Chat != "" {
		return visit.Acquire(ctx)
	}
	chat = store.New(nil, nil)
	return chat, func() { _ = chat.Close() }, nil // it has nothing to save
}
