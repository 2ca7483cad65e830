package store

import (
	"context"
	"errors"
	"time"

	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/storage"
)

// A keeper keeps one chat in storage. Under the store's lock it only counts changes
// and sets a timer. The work is done in passes, one at a time and outside the lock:
//
//	load, if asked ─▶ capture ─▶ survey ─▶ write what storage lacks
//
// What is not yet saved is in the chat's own history, so an outage needs no buffer.
type keeper struct {
	chat *chat
	ctx  context.Context
	stop context.CancelFunc

	// Only a pass uses these two.
	ledger ledger
	survey survey

	// The store's lock guards the rest.
	timer *time.Timer
	alarm time.Time // when timer fires; zero if it is not set
	// urgency and dueAt are of what has changed since the last pass began.
	urgency urgency
	dueAt   time.Time
	// begun and ended count the passes.
	begun, ended int
	endedAt      time.Time

	noted noted
	// changes counts what there is to save. The others are its value as of the last
	// survey and the last write.
	changes, surveyed, saved int
	// revision is the stored chat's, as far as this keeper has seen all before it.
	revision int64
	position int // of the root in storage
	backlog  backlog
	messages map[string]messageMark
	// givenUp says why this store stopped asking about a stored message. It does not
	// take that up again, or two instances would hand it to and fro for ever.
	givenUp map[string]error
	// needsLoad means that storage may have what the chat lacks.
	needsLoad bool
	// imports means that the chat comes from an archive, and is yet to be written.
	imports bool

	err      error
	failures int
	retryAt  time.Time

	attendance attendance
}

// An urgency is how soon a change is written.
type urgency int

const (
	unasked urgency = iota
	routine
	// prompt is for what a list shows, and for messages.
	prompt
	// awaited has a caller waiting.
	awaited
)

// How long a change waits for others to go with it.
const (
	routinePause = 2 * time.Second
	promptPause  = 100 * time.Millisecond
	// checkPause is between passes that only look.
	checkPause = time.Second
)

// noted is what the keeper last saw of the chat.
type noted struct {
	conversation *reducer.Conversation
	treeRead     bool
	standing
}

// A standing is the part of a chat's state whose changes are written promptly.
type standing struct {
	sessionID string
	active    bool
	gone      observe.GoneReason
	over      bool
}

func newKeeper(c *chat) *keeper {
	k := &keeper{chat: c, needsLoad: c.id() != "", messages: map[string]messageMark{}, givenUp: map[string]error{}}
	ctx, cancel := context.WithCancelCause(context.Background())
	k.ctx = ctx
	k.stop = func() { cancel(ErrClosed) }
	return k
}

// note follows every change of the chat.
func (k *keeper) note() {
	c := k.chat
	_, active := c.view().ActiveTurn()
	now := noted{conversation: c.read.Conversation, treeRead: c.treeIsRead()}
	now.standing = standing{
		sessionID: c.cursor.SessionID,
		active:    active || c.queue.busy(),
		gone:      c.read.Gone.Reason,
		over:      c.read.Over,
	}
	switch {
	case now == k.noted:
	case now.sessionID != k.noted.sessionID && c.origin == observe.Created:
		k.change(awaited) // nothing else could find the session again
	case now.over, now.standing != k.noted.standing, now.treeRead != k.noted.treeRead && !now.active:
		k.change(prompt)
	default:
		k.change(routine)
	}
	k.noted = now
	k.reconsider()
	k.plan()
}

func (k *keeper) change(u urgency) {
	k.changes++
	k.hurry(u)
}

func (k *keeper) hurry(u urgency) {
	if u <= k.urgency {
		return
	}
	k.urgency = u
	dueAt := time.Now().Add([...]time.Duration{routine: routinePause, prompt: promptPause, awaited: 0}[u])
	if k.dueAt.IsZero() || dueAt.Before(k.dueAt) {
		k.dueAt = dueAt
	}
}

func (k *keeper) hasWork() bool { return k.saved < k.changes || k.needsLoad }

// halted reports whether storage has refused the chat for good.
func (k *keeper) halted() bool { return k.err != nil && isFinal(k.err) }

func isFinal(err error) bool {
	return errors.Is(err, storage.ErrDeleted) || errors.Is(err, storage.ErrDamaged) ||
		errors.Is(err, storage.ErrVersion) || errors.Is(err, storage.ErrInvalid)
}

// due returns when the next pass is, if there is to be one.
func (k *keeper) due() (time.Time, bool) {
	switch {
	case k.ctx.Err() != nil || k.begun > k.ended:
		return time.Time{}, false
	case k.urgency == awaited:
		return k.dueAt, true
	case k.halted():
		return time.Time{}, false
	case k.err != nil:
		return k.retryAt, true
	case k.urgency != unasked:
		return k.dueAt, true
	case k.hasWork(), k.attendance.busy == closing, k.chat.queue.some(isElsewhere):
		return k.endedAt.Add(checkPause), true
	case k.isWatchedAtWork():
		return k.endedAt.Add(routinePause), true
	}
	return time.Time{}, false
}

// isWatchedAtWork reports whether someone should see what other instances queue.
func (k *keeper) isWatchedAtWork() bool {
	s := k.chat.store
	return s.entry != nil && s.observers > 0 && k.attendance.busy == working
}

func (k *keeper) plan() {
	due, ok := k.due()
	if !ok || k.timer != nil && !due.Before(k.alarm) {
		return
	}
	if k.timer != nil && !k.timer.Stop() {
		return // the pass is about to begin
	}
	k.alarm = due
	k.timer = time.AfterFunc(time.Until(due), k.pass)
}

// finishPass records how a pass ended.
func (k *keeper) finishPass(err error) {
	k.ended++
	k.endedAt = time.Now()
	if err != nil && (k.err == nil || isFinal(err) && !k.halted()) && k.ctx.Err() == nil {
		k.chat.store.callbacks.error(err)
		k.chat.store.callbacks.warn(err)
	}
	k.err = err
	if err == nil {
		k.failures = 0
		return
	}
	k.failures++
	k.retryAt = k.endedAt.Add(pace.Backoff(k.failures, 250*time.Millisecond, 5*time.Second))
}

// flush returns once all that the chat has now is saved, or an attempt at that has failed.
func (k *keeper) flush(ctx context.Context) error {
	wanted := 0
	k.chat.update(func() {
		k.chat.exchange()
		if k.hasWork() {
			wanted = k.begun + 1
			k.hurry(awaited)
		}
	})
	var err error
	waitErr := k.chat.awaitWithin(ctx, k.ctx, func() bool {
		err = k.err
		return k.ended >= wanted
	})
	if waitErr != nil {
		return waitErr
	}
	return err
}

// writeAheadPatience is how long a command waits for storage.
const writeAheadPatience = time.Second

// writeAhead saves what a crash just after the next request must not lose. Storage
// that is failing or slow does not hold the request up.
func (k *keeper) writeAhead(ctx context.Context) {
	if k.chat.store.Snapshot().saved.Err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, writeAheadPatience)
	defer cancel()
	_ = k.flush(ctx) // the snapshot shows it
}
