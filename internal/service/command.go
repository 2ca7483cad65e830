package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

const (
	// commandPatience bounds a command, retries included.
	commandPatience = 30 * time.Second
	// receiptPatience is how long a response waits for a message to be accepted. The
	// chat shows how it stands, and the store goes on with it.
	receiptPatience = time.Second
)

// ForCommand returns a context that outlasts its request, since a second click, or
// closing the tab, must not take the first back.
func ForCommand(request context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(request), commandPatience)
}

// Clean returns a text as a person meant it. Forms put CRLF at the ends of lines.
func Clean(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD")
}

// Message gives a draft that is sent twice one idempotency key. The content counts too,
// since a page may use its key again, as Back does with an old form.
func Message(key, text string, files []client.FilePart) client.Message {
	m := client.Text(text, files...)
	if key == "" {
		return m
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q%q", key, text)
	for _, file := range files {
		fmt.Fprintf(sum, "%q%d:", file.Filename, len(file.Data))
		sum.Write(file.Data)
	}
	m.IdempotencyKey = fmt.Sprintf("form:%x", sum.Sum(nil)[:16])
	return m
}

// Send returns the chat's name, which is new if this is its first message. After an
// error the message does not show in the chat.
func (v Visit) Send(ctx context.Context, m client.Message) (name string, err error) {
	if err := m.Check(); err != nil {
		return v.Chat, err
	}
	if v.Chat == "" {
		return v.start(ctx, m)
	}
	return v.Chat, v.deliver(ctx, func(ctx context.Context, chat *store.Store) error {
		_, err := chat.Send(ctx, m)
		if errors.Is(err, store.ErrClosed) {
			return err
		}
		return nil // the message shows it, and can be retried
	})
}

func (v Visit) start(ctx context.Context, m client.Message) (name string, err error) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	id, err := v.Pool.Start(ctx, v.Who, m)
	if id == "" || errors.Is(err, client.ErrUnauthorized) { // they could not open the chat
		return "", err
	}
	return v.NameOf(id), nil
}

// deliver returns when a message is accepted, or has been on show for a moment.
func (v Visit) deliver(ctx context.Context, send func(context.Context, *store.Store) error) error {
	chat, release, err := v.Acquire(ctx)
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

// Retry sends a message again that has failed or is unconfirmed.
func (v Visit) Retry(ctx context.Context, messageID string) error {
	return v.deliver(ctx, func(ctx context.Context, chat *store.Store) error {
		_, err := chat.Retry(ctx, messageID)
		if errors.Is(err, client.ErrAnonymous) {
			return err // nothing was sent
		}
		return nil // after a second click there is nothing to retry
	})
}

// Discard gives such a message up.
func (v Visit) Discard(ctx context.Context, messageID string) error {
	chat, release, err := v.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	_ = chat.Discard(messageID) // as for Retry
	if v.Pool.HasStorage() {
		_ = chat.Flush(ctx) // for the instance that serves the next page; a failure shows there
	}
	return nil
}

// Answer is [ui.Answer].
func (v Visit) Answer(ctx context.Context, given event.Answer) error {
	chat, release, err := v.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	return ui.Answer(ctx, chat, given)
}

// Stop names the turn, so that a page that is out of date cannot stop a later one.
func (v Visit) Stop(ctx context.Context, turnID string) error {
	chat, release, err := v.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	_, err = chat.CancelTurn(ctx, turnID)
	return err
}

// Rename gives the chat a title.
func (v Visit) Rename(ctx context.Context, title string) error {
	id, err := v.ownedID(ctx)
	if err != nil {
		return err
	}
	return FromStorage(v.Pool.Rename(ctx, v.Who, id, title))
}

// Delete deletes the chat.
func (v Visit) Delete(ctx context.Context) error {
	id, err := v.ownedID(ctx)
	if err == nil {
		err = v.Pool.Delete(ctx, v.Who, id)
	}
	if errors.Is(err, storage.ErrDeleted) {
		return nil
	}
	return FromStorage(err)
}

// Limits of a message.
const (
	MaxText          = 256 << 10
	DefaultMaxUpload = 10 << 20
)
