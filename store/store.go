package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/view"
)

var (
	// ErrClosed is returned once the store is closed.
	ErrClosed = errors.New("store: closed")
	// ErrNoSession is returned by what needs a session before there is one.
	ErrNoSession = errors.New("store: there is no session yet")
	// ErrReplaced ends the calls that [Store.NewSession] interrupts.
	ErrReplaced = errors.New("store: the session was replaced")

	// ErrPooled refuses Close, NewSession and Reset on a store that a [Pool] shares.
	// The first two also report it to OnError.
	ErrPooled = errors.New("store: it is shared by a pool")

	errNoClient = errors.New("store: it has no client")
)

// A Store is one chat: eve's SessionStore.
type Store struct {
	client    *client.Client
	opts      Options
	kind      kind
	hasEvents bool // in its options
	feed      feed
	callbacks callbacks
	entry     *poolEntry // nil unless it is pooled

	mu   sync.Mutex // guards the rest, and everything in a chat
	chat *chat
	// retired are chats that NewSession has left, and that are still being kept.
	retired   []*chat
	follow    observe.Predicate
	observers int
}

// A kind says whose a store is.
type kind int

const (
	standalone kind = iota
	loading
	pooled
)

// New returns a store. It asks nothing of the server yet. Without a client, it can
// only show the events that it is given, or what storage has.
//
// It waits up to 2 s for storage. [Snapshot.Saved] has any error from there.
func New(c *client.Client, opts *Options) *Store {
	return open(c, cmp.Or(opts, &Options{}), standalone)
}

func open(c *client.Client, opts *Options, k kind) *Store {
	s := build(c, opts, k)
	s.start(s.chat.tree.Replay(opts.Events))
	s.awaitStored()
	return s
}

// build makes a store that has no snapshot yet.
func build(c *client.Client, opts *Options, k kind) *Store {
	s := &Store{client: c, opts: *opts, kind: k}
	s.hasEvents = len(opts.Events) > 0
	s.opts.Events = nil
	s.callbacks.opts = &s.opts
	s.feed.callbacks = &s.callbacks
	s.follow = s.guarded(opts.FollowAgents)
	cursor := opts.Cursor
	cursor.SessionID = cmp.Or(opts.SessionID, cursor.SessionID)
	s.chat = newChat(s, cursor)
	return s
}

// start makes the first snapshot, which shows err or else any recorded failure.
func (s *Store) start(err error) {
	c := s.chat
	c.update(func() {
		c.exchange()
		c.err = cmp.Or(err, recordedFailure(c.view()))
	})
	context.AfterFunc(c.tree.Changed(), c.pump)
}

// Observe makes the store read: it catches up, then follows the session and the
// selected children. It also tries again whatever had been refused. Reading stops
// when every caller has released it, which leaves the agent's work alone.
// Releasing twice is harmless.
func (s *Store) Observe() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observers++
	s.chat.distrustMessageHeaders()
	if s.observers == 1 || s.chat.read.Phase != observe.Dormant {
		s.chat.reopen()
	} else {
		s.chat.tree.Reauthorize() // FollowWhile has had its say
	}
	if s.observers == 1 {
		s.chat.prewarmIfAsked()
	}
	s.chat.publish()
	return sync.OnceFunc(s.unobserve)
}

// observeQuietly is Observe, but only a first observer tries anything again.
func (s *Store) observeQuietly() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observers++
	if s.observers == 1 {
		s.chat.reopen()
	}
	s.chat.publish()
	return s.unobserve
}

func (s *Store) unobserve() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observers--
	s.chat.publish()
}

// FollowAgents changes which children are read, as when a person expands a node.
// A child that is no longer selected keeps what was read.
func (s *Store) FollowAgents(follow observe.Predicate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.follow = s.guarded(follow)
	s.chat.tree.Select(s.follow)
	s.chat.publish()
}

// guarded makes a panic in a predicate mean no.
func (s *Store) guarded(follow observe.Predicate) observe.Predicate {
	if follow == nil && s.opts.Storage != nil {
		return observe.All
	}
	if follow == nil {
		return nil
	}
	return func(child observe.Child) bool {
		defer s.callbacks.rescue("FollowAgents")
		return follow(child)
	}
}

// followWhile makes a panic in FollowWhile mean yes.
func (s *Store) followWhile() func(*view.View) bool {
	if s.opts.FollowWhile == nil {
		return nil
	}
	return func(v *view.View) (follow bool) {
		follow = true
		defer s.callbacks.rescue("FollowWhile")
		return s.opts.FollowWhile(v)
	}
}

// Resume returns once the root has been read up to its present end. Children are
// not waited for. It also tries again whatever had been refused, and reopens a
// stream that FollowWhile closed.
func (s *Store) Resume(ctx context.Context) error {
	c, release, err := s.holdChat(ctx)
	if err != nil {
		return err
	}
	defer release()
	return c.check(ctx)
}

// update changes the present chat under the lock, and publishes that.
func (s *Store) update(change func(*chat)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chat
	change(c)
	c.publish()
}

// NewSession empties the store, so that the next message starts a new session.
// The old one goes on at the server; [Store.Reset] ends it too. With storage, it is
// still followed and kept until it is quiet.
func (s *Store) NewSession() {
	s.update(func(c *chat) {
		if !s.refusesAsPooled("NewSession") {
			s.replace(c, nil)
		}
	})
}

// replace begins a new chat, with commands that the old one has yet to send.
func (s *Store) replace(old *chat, commands []*command) {
	if old.ctx.Err() != nil {
		return
	}
	old.end(ErrReplaced)
	c := newChat(s, client.Cursor{})
	s.chat = c
	if old.keeper != nil {
		s.retire(old)
	} else {
		old.tree.Close()
	}
	for _, cmd := range commands {
		c.queue.add(cmd, c, nil)
	}
	c.prewarmIfAsked()
	c.publish()
	context.AfterFunc(c.tree.Changed(), c.pump)
}

// Close stops all reading for good, interrupts calls in progress and ends every
// Watch. The last snapshot stays readable.
//
// With storage it saves what is left, for up to 30 s, and returns an [ErrUnsaved] if
// it cannot. Without, a store that nobody observes and that is not busy with a command
// holds no resources, and need not be closed.
func (s *Store) Close() error {
	if s.kind == pooled {
		s.update(func(*chat) { s.refusesAsPooled("Close") })
		return ErrPooled
	}
	return s.close()
}

func (s *Store) close() error {
	var chats []*chat
	s.update(func(c *chat) {
		c.end(ErrClosed)
		chats = append(slices.Clone(s.retired), c)
		for _, c := range chats {
			c.tree.Close()
		}
	})
	var err error
	for _, c := range chats {
		if c.keeper != nil {
			err = errors.Join(err, c.keeper.close())
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.feed.close()
	return err
}

// refusesAsPooled tells OnError and the Logger, for methods that return no error.
func (s *Store) refusesAsPooled(method string) bool {
	if s.kind != pooled {
		return false
	}
	err := fmt.Errorf("%s: %w", method, ErrPooled)
	s.callbacks.error(err)
	s.callbacks.warn(err)
	return true
}
