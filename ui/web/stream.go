package web

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/storage"
)

// A frame is one event of a stream.
type frame struct {
	Edits  []edit `json:"edits,omitzero"`
	Cursor string `json:"cursor,omitzero"`
	// Moved says that the chat has another address now.
	Moved *address `json:"moved,omitzero"`
	// Renew asks for a new stream at once.
	Renew bool `json:"renew,omitzero"`
}

// An address is all that the script needs to know of where a chat is.
type address struct {
	Page   string `json:"page"`
	Events string `json:"events"`
	Send   string `json:"send"`
}

func addressOf(p place) *address {
	return &address{Page: p.pageURL(), Events: p.verbURL("events"), Send: p.verbURL("send")}
}

func (f frame) event() []byte {
	out := bytes.NewBufferString("data: ")
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(f) // it has only strings and numbers
	out.WriteByte('\n')
	return out.Bytes()
}

// A tab is a page, as its stream knows it.
type tab struct {
	cursor string
	// from is the index of the first message that it wants. before is the element that
	// it begins with now, if it has asked for earlier ones.
	from, before string
}

// catchUp returns the events that bring a page up to the room, and a channel that is
// closed when there are more.
func (r *room) catchUp(page *tab) (events [][]byte, changed <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	events, ok := r.since(page.cursor)
	page.cursor = r.cursorAt(r.next)
	switch {
	case !ok:
		events = [][]byte{r.afresh(page).event()}
	case page.before != "":
		events = append(slices.Clip(events), r.extend(page).event())
	}
	page.before = ""
	return events, r.changed
}

func (r *room) afresh(page *tab) frame {
	from := r.firstShown(page.from)
	page.from = strconv.Itoa(from)
	f := frame{Cursor: page.cursor, Edits: []edit{
		{Op: opWhole, ID: messagesID, HTML: r.messages(from)},
		{Op: opWhole, ID: "eve-earlier", HTML: r.earlier(from)},
	}}
	for _, element := range []shell{r.controls.connection, r.controls.footer, r.controls.wholeDock(), r.controls.stop} {
		f.Edits = append(f.Edits, edit{Op: opWhole, ID: element.id, HTML: element.html})
	}
	return f
}

// extend puts earlier messages before those that a page has.
func (r *room) extend(page *tab) frame {
	thread := r.chat.Thread()
	from := r.firstShown(page.from)
	for to := from; to < min(from+2*window, thread.Len()); to++ {
		if childID(messagesID, thread.Message(to).ID) == page.before {
			return frame{Edits: []edit{
				{Op: opInsert, ID: messagesID, HTML: htmlOf(func(out *strings.Builder) { r.thread.write(&r.painter, out, from, to) })},
				{Op: opWhole, ID: "eve-earlier", HTML: r.earlier(from)},
			}}
		}
	}
	return r.afresh(page)
}

// stream brings a page up to the present, and keeps it there for one lease.
func (v *visit) stream() error {
	ctx, cancel := context.WithTimeout(v.r.Context(), service.Lease)
	defer cancel()
	query := v.r.URL.Query()
	s := eventStream{visit: v, page: tab{cursor: query.Get("cursor"), from: query.Get("from"), before: query.Get("before")}}
	if v.chat != "" {
		chat, release, err := v.acquire(ctx)
		if err != nil {
			return err
		}
		defer release()
		var leave func()
		s.room, leave = v.enter(roomKey{store: chat, place: v.place})
		defer leave()
		defer v.watch(s.room)()
	}
	service.BeginEvents(v.w)
	s.run(ctx)
	return nil
}

type eventStream struct {
	*visit
	room *room // nil for a new chat
	id   string
	page tab
	// list and heading are as last sent.
	list, heading  shell
	titled, broken bool
}

func (s *eventStream) run(ctx context.Context) {
	var changed, over <-chan struct{}
	if s.room != nil {
		over = s.room.over
		changed = s.catchUp()
	}
	lists := s.watchList(ctx)
	beat := time.NewTicker(service.Heartbeat)
	defer beat.Stop()
	s.write(frame{}.event())
	for !s.broken {
		select {
		case <-changed:
			changed = s.catchUp()
		case list := <-lists:
			s.showList(ctx, list)
		case <-beat.C:
			s.write(frame{}.event())
			s.broken = s.broken || s.room != nil && service.IsRefused(s.room.store.Snapshot())
		case <-over:
			return
		case <-ctx.Done():
			s.write(frame{Renew: true}.event())
			return
		}
	}
}

func (s *eventStream) catchUp() <-chan struct{} {
	events, changed := s.room.catchUp(&s.page)
	s.write(events...)
	snap := s.room.store.Snapshot()
	if id := snap.ChatID(); id != s.id {
		s.id = id
		if name := s.asCaller().NameOf(id); name != s.chat { // a draft has got its session
			s.write(frame{Moved: addressOf(s.at(name))}.event())
		}
	}
	// With storage, the heading changes with the list.
	if !s.pool.HasStorage() && !s.titled {
		s.titled = snap.Messages().Len() > 0
		s.showHeading(s.r.Context())
	}
	return changed
}

func (s *eventStream) write(events ...[]byte) {
	if err := service.WriteEvents(s.w, events...); err != nil {
		s.broken = true
	}
}

// send writes an element if it has changed.
func (s *eventStream) send(element *shell, now shell) {
	if *element != now {
		*element = now
		s.write(frame{Edits: []edit{{Op: opWhole, ID: now.id, HTML: now.html}}}.event())
	}
}

func (s *eventStream) watchList(ctx context.Context) <-chan listing {
	if !s.pool.HasStorage() {
		return nil
	}
	lists := make(chan listing)
	after := s.r.URL.Query().Get("chats-after")
	go func() {
		for page, err := range s.pool.WatchChats(ctx, s.who, storage.ListOptions{After: after}) {
			select {
			case lists <- listing{page: page, err: err}:
			case <-ctx.Done():
			}
		}
	}()
	return lists
}

func (s *eventStream) showList(ctx context.Context, list listing) {
	s.send(&s.list, s.renderList(list))
	if s.room != nil {
		s.showHeading(ctx)
	}
}

func (s *eventStream) showHeading(ctx context.Context) {
	s.send(&s.heading, s.renderHeading(s.titleOf(ctx, s.room.store.Snapshot())))
}
