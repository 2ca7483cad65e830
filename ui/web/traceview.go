package web

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/ui/viewer"
)

const (
	traceInterval = 100 * time.Millisecond
	// traceTick is how often the bars of open spans grow when nothing else happens.
	traceTick = 500 * time.Millisecond

	maxTraceRequest = 4 << 20
	maxTraceActions = 64
)

// A traceRequest asks for the next frame. It has all that an instance needs which has
// never seen the page.
type traceRequest struct {
	// Page is a name that the page made up.
	Page   string
	Height int
	// State is the result of the page's first Done actions, and Actions follow them.
	State   viewer.State
	Done    int
	Actions []traceAction
	// Frame names the one that the page shows. With Wait, the reply comes when there
	// is a newer one, or after a heartbeat.
	Frame string
	Wait  bool
}

type traceReply struct {
	Frame traceFrame
	Name  string
	// Same has the indexes of the fields whose text is left out, since the page has it.
	Same []int
	// State comes after actions.
	State *viewer.State
}

func readTraceRequest(w http.ResponseWriter, r *http.Request) (req traceRequest, err error) {
	if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxTraceRequest), &req, traceJSON); err != nil {
		return req, fmt.Errorf("web: the request for a frame is malformed: %w", err)
	}
	if len(req.Actions) > maxTraceActions {
		return req, fmt.Errorf("web: the request for a frame has over %d actions", maxTraceActions)
	}
	req.Height = min(max(req.Height, 1), maxTraceHeight)
	return req, nil
}

// A traceView is the model behind one page. It is only a cache: a request can restore it.
type traceView struct {
	// The lock of traceViews guards these.
	requests int
	closing  *time.Timer

	mu sync.Mutex
	// source is nil until the caller has been let in, which they last were at admitted.
	source   *traceSource
	admitted time.Time
	model    *viewer.Model
	height   int
	done     int
	sent     sentFrame
}

type sentFrame struct {
	name     string
	at       time.Time
	revision uint64
	fields   []viewer.Field
}

// serve answers a page's request. It returns an error only if it has written nothing.
func (views *traceViews) serve(w http.ResponseWriter, r *http.Request, key traceKey, open opener) error {
	req, err := readTraceRequest(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return nil
	}
	key.page = req.Page
	view, leave := views.enter(key)
	defer leave()
	if err := views.admit(r.Context(), view, open); err != nil {
		return err
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(service.Heartbeat + service.WritePatience)) // not every writer has deadlines
	if req.Wait {
		view.await(r.Context(), req.Frame)
	}
	if err := r.Context().Err(); err != nil { // the page has asked for something newer
		return err
	}
	var body bytes.Buffer
	if err := json.MarshalWrite(&body, view.answer(req), traceJSON); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = body.WriteTo(w) // it fails only if the person has left
	return nil
}

// await returns when there may be a newer frame than the named one.
func (v *traceView) await(ctx context.Context, frame string) {
	v.mu.Lock()
	sent := v.sent
	chat := v.source.store
	patience := service.Heartbeat
	if v.model.Moving() {
		patience = traceTick
	}
	v.mu.Unlock()
	if frame != sent.name {
		_ = pace.Sleep(ctx, traceInterval) // instances that take turns must not answer at once for ever
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for snap := range chat.Watch(ctx) {
		if snap.Revision() != sent.revision {
			_ = pace.Sleep(ctx, time.Until(sent.at.Add(traceInterval))) // the caller looks at its own context
			return
		}
	}
	if ctx.Err() == nil { // the store is closed, as when its chat is deleted
		v.mu.Lock()
		v.admitted = time.Time{}
		v.mu.Unlock()
		_ = pace.Sleep(ctx, traceTick) // as above
	}
}

func (v *traceView) answer(req traceRequest) traceReply {
	v.mu.Lock()
	defer v.mu.Unlock()
	revision := v.source.show(v.model)
	if req.Height != v.height {
		v.height = req.Height
		v.model.SetHeight(req.Height)
	}
	// A request without actions that is behind was overtaken by one with some.
	if req.Done > v.done || req.Done < v.done && len(req.Actions) > 0 {
		v.model.Restore(req.State)
		v.done = req.Done
	}
	var reply traceReply
	for _, action := range req.Actions {
		action.apply(v.model)
		v.done++
	}
	if len(req.Actions) > 0 {
		reply.State = new(v.model.State())
	}
	reply.Frame = frameOf(v.model, v.height)
	reply.Name = rand.Text()

	fields := reply.Frame.Detail.Fields
	if req.Frame == v.sent.name {
		reply.Frame.Detail.Fields, reply.Same = withoutSame(fields, v.sent.fields)
	}
	v.sent = sentFrame{name: reply.Name, at: time.Now(), revision: revision, fields: fields}
	return reply
}

// withoutSame keeps a large input or output out of the frames after its first.
func withoutSame(fields, sent []viewer.Field) (lighter []viewer.Field, same []int) {
	lighter = slices.Clone(fields)
	for i := range min(len(fields), len(sent)) {
		if fields[i].Text == sent[i].Text {
			lighter[i].Text = ""
			same = append(same, i)
		}
	}
	return lighter, same
}
