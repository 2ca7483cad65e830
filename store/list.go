package store

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/storage"
)

// admit returns why a call about a caller's chats cannot be made, or nil.
func (p *Pool) admit(caller Caller) error {
	switch {
	case caller.ID == "":
		return errNoCaller
	case !p.HasStorage():
		return ErrNoStorage
	case p.ctx.Err() != nil:
		return ErrClosed
	}
	return nil
}

// Create adds an empty chat to the caller's list, and returns its id for Acquire.
// It asks nothing of the server: the first message creates the session. Without a
// title, the chat takes that message's beginning.
func (p *Pool) Create(ctx context.Context, caller Caller, title string) (id string, err error) {
	if err := p.admit(caller); err != nil {
		return "", err
	}
	key := storage.Key{Owner: caller.ID, ID: newDraftID()}
	summary := storage.Summary{Title: strings.TrimSpace(title), ActiveAt: time.Now()}
	_, err = p.opts.Store.Storage.Write(ctx, key, &storage.Batch{Streams: []storage.Stream{{}}, Summary: summary})
	if err != nil {
		return "", err
	}
	p.lists.announce(caller.ID)
	return key.ID, nil
}

// Owns reports whether a chat is the caller's: one that they have created, started or
// acquired, and not deleted. While storage is down it knows only of warm stores.
func (p *Pool) Owns(ctx context.Context, caller Caller, id string) (bool, error) {
	if err := p.admit(caller); err != nil {
		return false, err
	}
	known, err := p.lookUp(ctx, storage.Key{Owner: caller.ID, ID: id})
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return false, nil
	case known.stored || known.shown:
		return true, nil
	}
	return false, errors.Join(err, known.outage)
}

// Chat returns the entry of one of the caller's chats.
func (p *Pool) Chat(ctx context.Context, caller Caller, id string) (storage.Chat, error) {
	if err := p.admit(caller); err != nil {
		return storage.Chat{}, err
	}
	return p.opts.Store.Storage.Stat(ctx, storage.Key{Owner: caller.ID, ID: id})
}

// Chats returns a page of the caller's chats, the most recently active first.
func (p *Pool) Chats(ctx context.Context, caller Caller, opts storage.ListOptions) (storage.Page, error) {
	if err := p.admit(caller); err != nil {
		return storage.Page{}, err
	}
	return p.opts.Store.Storage.List(ctx, caller.ID, opts)
}

// listPoll is how soon a watcher sees what another instance has written.
const listPoll = 3 * time.Second

// WatchChats yields a page now and whenever it changes, until ctx ends or the pool is
// closed. If storage fails it yields the error once, and then the page when that is back.
func (p *Pool) WatchChats(ctx context.Context, caller Caller, opts storage.ListOptions) iter.Seq2[storage.Page, error] {
	return func(yield func(storage.Page, error) bool) {
		if err := p.admit(caller); err != nil {
			yield(storage.Page{}, err)
			return
		}
		changed := p.lists.add(caller.ID)
		defer p.lists.remove(caller.ID, changed)
		poll := time.NewTicker(listPoll)
		defer poll.Stop()
		var last *listing
		for {
			var now listing
			now.page, now.err = p.Chats(ctx, caller, opts)
			if ctx.Err() != nil || p.ctx.Err() != nil {
				return
			}
			if (last == nil || !now.equals(*last)) && !yield(now.page, now.err) {
				return
			}
			last = &now
			select {
			case <-changed:
			case <-poll.C:
			case <-ctx.Done():
			case <-p.ctx.Done():
			}
		}
	}
}

type listing struct {
	page storage.Page
	err  error
}

func (l listing) equals(other listing) bool {
	same := func(a, b storage.Chat) bool { return a.ID == b.ID && a.Summary == b.Summary }
	return (l.err == nil) == (other.err == nil) && l.page.Next == other.page.Next && slices.EqualFunc(l.page.Chats, other.page.Chats, same)
}

// Rename gives one of the caller's chats a title, of up to [storage.MaxText] bytes.
func (p *Pool) Rename(ctx context.Context, caller Caller, id, title string) error {
	key, err := p.flushed(ctx, caller, id)
	if err != nil {
		return err
	}
	defer p.lists.announce(caller.ID)
	return p.opts.Store.Storage.Rename(ctx, key, strings.TrimSpace(title))
}

// endPatience is how long Delete waits for the server.
const endPatience = 3 * time.Second

// Delete removes one of the caller's chats with all its children, and closes its
// store. It then asks the server to end the session. If that fails the session is
// left to expire, and the chat is deleted all the same.
func (p *Pool) Delete(ctx context.Context, caller Caller, id string) error {
	key, err := p.flushed(ctx, caller, id)
	if err != nil {
		return err
	}
	chat, err := p.opts.Store.Storage.Stat(ctx, key)
	if err != nil {
		return err
	}
	if err := p.opts.Store.Storage.Delete(ctx, key); err != nil {
		return err
	}
	p.drop(key)
	p.drop(storage.Key{Owner: caller.ID, ID: chat.ID})
	p.lists.announce(caller.ID)
	if chat.Ended || isDraft(chat.ID) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, endPatience)
	defer cancel()
	_, err = p.client.With(caller.Auth).Attach(client.Cursor{SessionID: chat.ID}).End(ctx, "")
	if err != nil && !errors.Is(err, client.ErrNotActive) {
		p.warn("store: the session of a deleted chat was not ended", err)
	}
	return nil
}

// flushed returns a chat's key, once storage has what a warm store has of it.
func (p *Pool) flushed(ctx context.Context, caller Caller, id string) (storage.Key, error) {
	if err := p.admit(caller); err != nil {
		return storage.Key{}, err
	}
	key := storage.Key{Owner: caller.ID, ID: id}
	if e := p.warm(key); e != nil {
		_ = e.store.Flush(ctx) // the next call has its own error
	}
	return key, nil
}

// drop closes the store of a chat that has been deleted.
func (p *Pool) drop(key storage.Key) {
	p.mu.Lock()
	e := p.entries[key]
	if e != nil {
		p.remove(e)
	}
	p.mu.Unlock()
	if e == nil {
		return
	}
	e.store.update(func(c *chat) {
		c.keeper.err = storage.ErrDeleted
		c.keeper.stop()
	})
	_ = e.store.close() // nothing is to be saved
}

func (p *Pool) warn(text string, err error) {
	if logger := p.opts.Store.Logger; logger != nil {
		logger.Warn(text, "error", err)
	}
}

// listWatchers wakes those who watch an owner's list.
type listWatchers struct {
	mu      sync.Mutex
	byOwner map[string][]chan struct{}
}

func (w *listWatchers) add(owner string) chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byOwner == nil {
		w.byOwner = map[string][]chan struct{}{}
	}
	changed := make(chan struct{}, 1)
	w.byOwner[owner] = append(w.byOwner[owner], changed)
	return changed
}

func (w *listWatchers) remove(owner string, changed chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.byOwner[owner] = slices.DeleteFunc(w.byOwner[owner], func(other chan struct{}) bool { return other == changed })
	if len(w.byOwner[owner]) == 0 {
		delete(w.byOwner, owner)
	}
}

func (w *listWatchers) announce(owner string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, changed := range w.byOwner[owner] {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}
