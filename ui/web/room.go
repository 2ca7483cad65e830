package web

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

const (
	frameInterval = 50 * time.Millisecond
	// linger lets a page's stream, and each renewal of it, go on where it was.
	linger = 10 * time.Second
	// window is how many messages a page begins with, and gets for asking for earlier ones.
	window = 40
	// A stream that is further behind than the log reaches starts afresh.
	maxFrames, maxFrameBytes = 256, 1 << 20
)

const messagesID = "eve-messages"

type roomKey struct {
	store *store.Store
	place place
}

// A room is the rendering of one chat, which all its viewers share.
type room struct {
	roomKey

	// The handler's lock guards these.
	visitors, watchers int
	closing            *time.Timer
	stopWatching       context.CancelFunc

	mu       sync.Mutex
	painter  painter
	snap     *store.Snapshot
	chat     ui.Chat
	thread   *threadView
	controls controls
	// epoch names a series of frames, and the log has the newest of them.
	epoch    string
	next     int
	log      [][]byte
	logBytes int
	// changed is closed by the next frame.
	changed chan struct{}
	// over is closed when the store is.
	over chan struct{}
}

// enter returns the room of a chat, brought up to the store's present state.
func (h *Handler) enter(key roomKey) (r *room, leave func()) {
	h.mu.Lock()
	r = h.rooms[key]
	if r == nil {
		r = &room{roomKey: key, painter: painter{scope: h.scopeAt(key.place)}, changed: make(chan struct{}), over: make(chan struct{})}
		h.rooms[key] = r
	}
	r.visitors++
	if r.closing != nil {
		r.closing.Stop()
	}
	h.mu.Unlock()
	r.advance(key.store.Snapshot())
	return r, func() { h.leave(r) }
}

func (h *Handler) leave(r *room) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r.visitors--
	if r.visitors > 0 {
		return
	}
	r.closing = time.AfterFunc(linger, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if r.visitors == 0 && h.rooms[r.roomKey] == r {
			delete(h.rooms, r.roomKey)
		}
	})
}

// watch has the room make frames until every caller has stopped it.
func (h *Handler) watch(r *room) (stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r.watchers++
	if r.watchers == 1 {
		var ctx context.Context
		ctx, r.stopWatching = context.WithCancel(context.Background())
		go r.follow(ctx)
	}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		r.watchers--
		if r.watchers == 0 {
			r.stopWatching()
		}
	}
}

func (r *room) follow(ctx context.Context) {
	for snap := range r.store.WatchEvery(ctx, frameInterval) {
		r.advance(snap)
	}
	if ctx.Err() != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.over:
	default:
		close(r.over)
	}
}

// advance makes the frame that leads to a snapshot, unless the room is there already.
func (r *room) advance(snap *store.Snapshot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.snap != nil && snap.Revision() <= r.snap.Revision() {
		return
	}
	old := r.chat
	first := r.snap == nil
	r.snap = snap
	r.chat = ui.Of(snap, r.painter.Words)
	if first {
		r.restart()
		return
	}
	changes := r.chat.Since(old)
	if changes.All || isCleared(changes.Edits) {
		r.restart()
		return
	}
	r.thread.advance(&r.painter, r.chat.Thread(), changes.ThreadChanges)
	if changes.Controls {
		r.controls.advance(&r.painter, r.chat)
	}
	if len(r.painter.edits) > 0 {
		r.append(frame{Edits: r.painter.edits, Cursor: r.cursorAt(r.next + 1)}.event())
		clear(r.painter.edits)
		r.painter.edits = r.painter.edits[:0]
	}
}

// isCleared reports a change after which pages need another window.
func isCleared(edits []ui.Edit) bool {
	return len(edits) >= window && slices.ContainsFunc(edits, func(e ui.Edit) bool { return e.Kind == reducer.Removed }) ||
		len(edits) > 0 && edits[0].Kind == reducer.Removed && edits[0].Index == 0
}

// restart begins a new series of frames, so that every stream starts afresh.
func (r *room) restart() {
	r.thread = newThreadView(messagesID, r.chat.Thread(), false)
	r.controls = newControls()
	r.controls.advance(&r.painter, r.chat)
	r.painter.edits = nil
	r.epoch = rand.Text()[:10]
	r.log = nil
	r.logBytes = 0
	r.announce()
}

func (r *room) append(event []byte) {
	r.next++
	r.log = append(r.log, event)
	r.logBytes += len(event)
	for len(r.log) > 1 && (len(r.log) > maxFrames || r.logBytes > maxFrameBytes) {
		r.logBytes -= len(r.log[0])
		r.log = r.log[1:]
	}
	r.announce()
}

func (r *room) announce() {
	close(r.changed)
	r.changed = make(chan struct{})
}

// A cursor names the frame that a page needs next.
func (r *room) cursorAt(frame int) string { return r.epoch + "." + strconv.Itoa(frame) }

// since returns the frames from a cursor on, if the log has them.
func (r *room) since(cursor string) (events [][]byte, ok bool) {
	epoch, number, _ := strings.Cut(cursor, ".")
	frame, err := strconv.Atoi(number)
	missed := r.next - frame
	if err != nil || epoch != r.epoch || frame < 0 || missed < 0 || missed > len(r.log) {
		return nil, false
	}
	return r.log[len(r.log)-missed:], true
}

// firstShown returns the index at which a page begins that asks for one.
func (r *room) firstShown(asked string) int {
	newest := max(r.chat.Thread().Len()-window, 0)
	from, err := strconv.Atoi(asked)
	if err != nil {
		return newest
	}
	return min(max(from, 0), newest)
}

type earlierData struct {
	scope
	// From is the index of the first message that shows, and Next is after a click.
	From, Next int
	Link       string
}

func (r *room) earlier(from int) string {
	data := earlierData{scope: r.painter.with("eve-earlier"), From: from, Next: max(from-window, 0)}
	data.Link = r.place.pageURL("chat-from", strconv.Itoa(data.Next))
	if from > 0 {
		data.Link += "#" + childID(messagesID, r.chat.Thread().Message(from-1).ID)
	}
	return data.element("earlier", data)
}

func (r *room) messages(from int) string {
	return htmlOf(func(out *strings.Builder) {
		emptyMessages.write(out, func() { r.thread.write(&r.painter, out, from, r.chat.Thread().Len()) })
	})
}

var emptyMessages = shell{id: messagesID, html: `<div id="` + messagesID + `">` + slot + `</div>`}
