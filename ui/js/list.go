package js

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/ops"
	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/storage"
)

type listState struct {
	Revision uint64    `json:"revision"`
	Chats    []entry   `json:"chats"`
	HasOlder bool      `json:"hasOlder"`
	Words    wordTable `json:"words"`
}

type entry struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	ActiveAt string `json:"activeAt"`
	Status   status `json:"status,omitzero"`
}

func timeOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func (s *stream) followList(ctx context.Context, wanted *watch, send func(frame)) error {
	var sent listState
	opts := storage.ListOptions{Limit: min(max(wanted.Count, 1), storage.MaxLimit)}
	for page, err := range s.pool.WatchChats(ctx, s.visit.Who, opts) {
		if err != nil {
			return service.FromStorage(err)
		}
		now := listState{Revision: sent.Revision + 1, HasOlder: page.Next != "" && opts.Limit < storage.MaxLimit, Words: s.words}
		for _, chat := range page.Chats {
			shown := s.opts.Words.Entry(chat)
			now.Chats = append(now.Chats, entry{ID: chat.ID, Name: shown.Name, ActiveAt: timeOf(chat.ActiveAt), Status: statusOf(shown.Status)})
		}
		patch, err := now.since(sent)
		if err != nil {
			return err
		}
		next := frame{Patches: []event.JSON{event.JSON(patch)}}
		if sent.Revision == 0 {
			next.Series = rand.Text()
		}
		send(next)
		sent = now
	}
	return nil
}

func (l listState) since(old listState) ([]byte, error) {
	if old.Revision == 0 {
		state, err := jsonout.Marshal(l)
		return ops.Whole(l.Revision, state), err
	}
	w := ops.Begin(old.Revision, l.Revision)
	ops.List(w, "chats", old.Chats, l.Chats, func(e *entry) string { return e.ID }, func(was, is *entry) bool { return *was == *is })
	ops.Required(w, "hasOlder", old.HasOlder, l.HasOlder)
	return w.End()
}
