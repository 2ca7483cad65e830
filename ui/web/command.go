package web

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/internal/service"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

// A command carries out a posted form. It may change the visit's chat, which is where
// the person goes next.
type command func(v *visit, ctx context.Context, form url.Values) error

var commands = map[string]command{
	"send":    (*visit).send,
	"answer":  (*visit).answer,
	"stop":    (*visit).stop,
	"retry":   (*visit).retry,
	"discard": (*visit).discard,
	"rename":  (*visit).rename,
	"delete":  (*visit).delete,
}

const (
	// replyPatience is how long a form without a script waits, so that its next page has the reply.
	replyPatience = 2 * time.Second
	// secondClick is how long that page is held back at least, so that it cannot come
	// between the two clicks of a double click.
	secondClick = 500 * time.Millisecond
)

func (v *visit) command(run command) error {
	form, err := v.readForm()
	if err != nil {
		return err
	}
	began := time.Now()
	ctx, cancel := service.ForCommand(v.r.Context())
	defer cancel()
	if err := run(v, ctx, form); err != nil {
		return err
	}
	if v.fromScript() {
		v.w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(v.w).Encode(addressOf(v.place)) // it fails only if the person has left
		return nil
	}
	v.awaitReply()
	if v.verb == "answer" {
		_ = pace.Sleep(v.r.Context(), secondClick-time.Since(began)) // they have left, if it fails
	}
	http.Redirect(v.w, v.r, v.pageURL(), http.StatusSeeOther)
	return nil
}

func (v *visit) awaitReply() {
	if v.chat == "" || v.verb == "rename" || v.verb == "discard" {
		return
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), replyPatience)
	defer cancel()
	chat, release, err := v.acquire(ctx)
	if err != nil {
		return // the page will say
	}
	defer release()
	_, _ = chat.Wait(ctx, func(snap *store.Snapshot) bool { // the page shows how far it got
		return snap.Status() == store.Idle && snap.Messages().Len() > 0 || len(ui.Of(snap, nil).Requests()) > 0 && v.verb != "answer"
	})
}

func (v *visit) send(ctx context.Context, _ url.Values) (err error) {
	v.chat, err = v.asCaller().Send(ctx, service.Message(v.draft.key, v.draft.text, v.draft.files))
	return err
}

func (v *visit) retry(ctx context.Context, form url.Values) error {
	return v.asCaller().Retry(ctx, form.Get("message"))
}

func (v *visit) discard(ctx context.Context, form url.Values) error {
	return v.asCaller().Discard(ctx, form.Get("message"))
}

func (v *visit) answer(ctx context.Context, form url.Values) error {
	given := event.Answer{InteractionID: form.Get("request"), OptionID: form.Get("option")}
	if given.OptionID == "" {
		given.Text = v.draft.text
	}
	v.draft = draft{} // it is no message
	return v.asCaller().Answer(ctx, given)
}

func (v *visit) stop(ctx context.Context, form url.Values) error {
	return v.asCaller().Stop(ctx, form.Get("turn"))
}

func (v *visit) rename(ctx context.Context, form url.Values) error {
	return v.asCaller().Rename(ctx, form.Get("title"))
}

func (v *visit) delete(ctx context.Context, _ url.Values) error {
	if err := v.asCaller().Delete(ctx); err != nil {
		return err
	}
	v.chat = ""
	return nil
}
