package store

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/observe"
)

var (
	// ErrClosed is returned once the store is closed.
	ErrClosed = errors.New("store: closed")
	// ErrNoSession is returned by what needs a session before there is one.
	ErrNoSession = errors.New("store: there is no session yet")
	// ErrReplaced ends the calls that [Store.NewSession] interrupts.
	ErrReplaced = errors.New("store: the session was replaced")

	errNoClient = errors.New("store: it has no client")
)

// A Store is one chat: eve's SessionStore.
type Store struct {
	client    *client.Client
	opts      Options
	feed      feed
	callbacks callbacks

	mu        sync.Mutex // guards the rest, and everything in a chat
	chat      *chat
	follow    observe.Predicate
	observers int
}

// New returns a store. It reads nothing yet. Without a client, it can only show
// the events that it is given.
func New(c *client.Client, opts *Options) *Store {
	opts = cmp.Or(opts, &Options{})
	s, _ := build(c, opts, func(chat *chat) error {
		chat.err = chat.reducer.Replay(opts.Events)
		return nil
	})
	return s
}

// build makes a store whose first snapshot shows what fill has put in its chat.
func build(c *client.Client, opts *Options, fill func(*chat) error) (*Store, error) {
	s := &Store{client: c, opts: *opts}
	s.callbacks.opts, s.feed.guard = &s.opts, s.callbacks.guard
	s.follow = s.guarded(s.opts.FollowAgents)
	cursor := s.opts.Cursor
	cursor.SessionID, s.opts.Events = cmp.Or(s.opts.SessionID, cursor.SessionID), nil

	s.mu.Lock()
	defer s.mu.Unlock()
	s.chat = newChat(s, cursor)
	if err := fill(s.chat); err != nil {
		return nil, err
	}
	s.chat.err = cmp.Or(s.chat.err, s.chat.recordedFailure())
	s.chat.sync()
	return s, nil
}

// Observe makes the store read: it catches up, then follows the session and the
// selected children. Reading stops when every caller has released it, which
// leaves the agent's work alone. Releasing twice is harmless.
func (s *Store) Observe() (release func()) { return s.observe(true) }

// observe counts an observer. Releasing the last one ends all reading, except
// that a passing one leaves unsettled commands followed.
func (s *Store) observe(lasting bool) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.chat
	if s.observers++; s.observers == 1 || lasting && c.root.failed() {
		c.reopen()
	}
	c.outbox.followed = c.outbox.followed || lasting
	c.sync()
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.observers--; s.observers == 0 && lasting {
			s.chat.outbox.followed = false
		}
		s.chat.sync()
	})
}

// FollowAgents changes which children are read, as when a person expands a node.
// A child that is no longer selected keeps what was read.
func (s *Store) FollowAgents(follow observe.Predicate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.follow = s.guarded(follow); s.chat.tree != nil {
		s.chat.tree.Select(s.follow)
		s.chat.sync()
	}
}

// guarded makes a panic in a predicate mean no.
func (s *Store) guarded(follow observe.Predicate) observe.Predicate {
	if follow == nil {
		return nil
	}
	return func(child observe.Child) (wanted bool) {
		s.callbacks.guard("FollowAgents", func() { wanted = follow(child) })
		return wanted
	}
}

// Resume returns once the root has been read up to its present end. Children are
// not waited for. It also revives a stream that failed or that FollowWhile closed.
func (s *Store) Resume(ctx context.Context) error {
	op, err := s.begin(ctx, reading)
	if err != nil {
		return err
	}
	defer op.end()
	session, err := op.session()
	if err != nil {
		return err
	}
	end := 0
	if op.wasLive {
		if end, err = session.Len(op.ctx); err != nil {
			return op.explain(err)
		}
	}
	return op.catchUp(end)
}

// NewSession empties the store, so that the next message starts a new session.
// The old one goes on at the server; [Store.Reset] ends it too.
func (s *Store) NewSession() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replace(s.chat)
}

func (s *Store) replace(old *chat) {
	if old.ctx.Err() == nil {
		old.end(ErrReplaced)
		s.chat = newChat(s, client.Cursor{})
		s.chat.sync()
	}
}

// Close stops all reading for good, interrupts calls in progress and ends every
// Watch. The last snapshot stays readable. A store that nobody observes and that
// awaits no command holds no resources, and need not be closed.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chat.end(ErrClosed)
	s.chat.sync()
	s.feed.close()
}
