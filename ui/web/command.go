package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/storage"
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
	// commandPatience bounds a command, retries included.
	commandPatience = 30 * time.Second
	// receiptPatience is how long a response waits for a message to be accepted. The
	// chat shows how it stands, and the store goes on with it.
	receiptPatience = time.Second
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
	// A second click, or closing the tab, must not take the first back.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(v.r.Context()), commandPatience)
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

func (v *visit) send(ctx context.Context, _ url.Values) error {
	m := v.draft.message()
	if err := m.Check(); err != nil {
		return err
	}
	if v.chat == "" {
		return v.start(ctx, m)
	}
	return v.deliver(ctx, func(ctx context.Context, chat *store.Store) error {
		_, err := chat.Send(ctx, m)
		if errors.Is(err, store.ErrClosed) {
			return err
		}
		return nil // the message shows it, and can be retried
	})
}

func (v *visit) start(ctx context.Context, m client.Message) error {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	id, err := v.pool.Start(ctx, v.who, m)
	if id == "" || errors.Is(err, client.ErrUnauthorized) { // they could not open the chat
		return err
	}
	v.chat = v.nameOf(id)
	return nil
}

// deliver returns when a message is accepted, or has been on show for a moment.
func (v *visit) deliver(ctx context.Context, send func(context.Context, *store.Store) error) error {
	chat, release, err := v.acquire(ctx)
	if err != nil {
		return err
	}
	if !ui.Of(chat.Snapshot(), nil).TakesInput() {
		release()
		return errEnded
	}
	done := make(chan error, 1)
	go func() {
		defer release()
		// It may have to wait behind one that is unconfirmed.
		const patience = 10 * time.Minute
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		done <- send(ctx, chat)
	}()
	timer := time.NewTimer(receiptPatience)
	defer timer.Stop()
	select {
	case err := <-done:
		return err
	case <-timer.C:
		return nil
	}
}

func (v *visit) retry(ctx context.Context, form url.Values) error {
	return v.deliver(ctx, func(ctx context.Context, chat *store.Store) error {
		_, err := chat.Retry(ctx, form.Get("message"))
		if errors.Is(err, client.ErrAnonymous) {
			return err // nothing was sent
		}
		return nil // after a second click there is nothing to retry
	})
}

func (v *visit) discard(ctx context.Context, form url.Values) error {
	chat, release, err := v.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	_ = chat.Discard(form.Get("message")) // as for retry
	if v.pool.HasStorage() {
		_ = chat.Flush(ctx) // for the instance that serves the next page; a failure shows there
	}
	return nil
}

func (v *visit) answer(ctx context.Context, form url.Values) error {
	chat, release, err := v.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	given := event.Answer{InteractionID: form.Get("request"), OptionID: form.Get("option")}
	if given.OptionID == "" {
		given.Text = v.draft.text
	}
	v.draft = draft{} // it is no message
	return ui.Answer(ctx, chat, given)
}

// stop names the turn, so that a page that is out of date cannot stop a later one.
func (v *visit) stop(ctx context.Context, form url.Values) error {
	chat, release, err := v.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	_, err = chat.CancelTurn(ctx, form.Get("turn"))
	return err
}

func (v *visit) rename(ctx context.Context, form url.Values) error {
	id, err := v.ownedID(ctx)
	if err != nil {
		return err
	}
	return fromStorage(v.pool.Rename(ctx, v.who, id, form.Get("title")))
}

func (v *visit) delete(ctx context.Context, _ url.Values) error {
	id, err := v.ownedID(ctx)
	if err == nil {
		err = v.pool.Delete(ctx, v.who, id)
	}
	if errors.Is(err, storage.ErrDeleted) {
		err = nil
	}
	if err == nil {
		v.chat = ""
	}
	return fromStorage(err)
}

func fromStorage(err error) error {
	if err == nil {
		return nil
	}
	return errors.Join(errStorage, err)
}
