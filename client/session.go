package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/witness"
)

// A Session is a handle on one session. It never creates a replacement: once the
// session has ended, commands fail with [ErrNotActive].
type Session struct {
	Reader
	// signIns holds the ids of those that its results have listed.
	signIns sync.Map
}

// Send returns once the server has accepted the message. For 20 s it retries while
// the server asks it to or the reply is lost; the message runs once.
func (s *Session) Send(ctx context.Context, m Message) (*Delivery, error) {
	w, err := m.wire()
	if err != nil {
		return nil, err
	}
	for _, answer := range m.Answers {
		if _, isSignIn := s.signIns.Load(answer.InteractionID); isSignIn {
			return nil, ErrSignIn
		}
	}
	w.IdempotencyKey = cmp.Or(m.IdempotencyKey, rand.Text())
	w.Inbox = s.Cursor().Inbox
	body, err := jsonout.Marshal(w)
	if err != nil {
		return nil, invalid("it has no JSON: %v", err)
	}
	d, err := s.deliver(ctx, command{body: body, header: m.Header.Clone(), repeatable: true})
	if err != nil {
		return nil, err
	}
	d.reconnect = m.Reconnect
	if m.mayBeRepeat(ctx) {
		d.start = 0 // it may have been admitted long ago
	}
	return d, nil
}

// Respond sends a message of answers. It refuses one to a sign-in that a result of
// this handle has listed.
func (s *Session) Respond(ctx context.Context, answers ...event.Answer) (*Delivery, error) {
	return s.Send(ctx, Message{Answers: answers})
}

// Cancel stops the running turn and the working tasks. It is not repeated after
// a lost reply, because it could then stop later work.
func (s *Session) Cancel(ctx context.Context) (*Delivery, error) {
	return s.deliver(ctx, command{route: []string{"cancel"}, body: []byte("{}")})
}

// CancelTurn stops that turn if it is running, and is otherwise ignored. An empty
// turnID is eve's null guard, which matches no turn.
func (s *Session) CancelTurn(ctx context.Context, turnID string) (*Delivery, error) {
	body, err := jsonout.Marshal(event.Ref{Kind: event.RefTurn, ID: turnID})
	if err != nil {
		return nil, err
	}
	if turnID == "" {
		body = []byte(`{"turnId":null}`)
	}
	return s.deliver(ctx, command{route: []string{"cancel"}, body: body, repeatable: true})
}

// Compact replaces the model's context with a summary. After a lost reply it is
// not repeated, and the error is [ErrOutcomeUnknown].
func (s *Session) Compact(ctx context.Context) (*Delivery, error) {
	return s.deliver(ctx, command{route: []string{"compact"}, body: []byte("{}")})
}

// Clear stops all work and empties the model's context. After a lost reply it is
// not repeated, and the error is [ErrOutcomeUnknown].
func (s *Session) Clear(ctx context.Context) (*Delivery, error) {
	return s.deliver(ctx, command{route: []string{"clear"}, body: []byte("{}")})
}

// End ends the session for good. The reason may be empty.
func (s *Session) End(ctx context.Context, reason string) (*Delivery, error) {
	body, err := jsonout.Marshal(struct {
		Reason string `json:"reason,omitzero"`
	}{reason})
	if err != nil {
		return nil, err
	}
	d, err := s.deliver(ctx, command{route: []string{"end"}, body: body, repeatable: true})
	if errors.Is(err, ErrNotActive) && errors.Is(err, ErrOutcomeUnknown) {
		// The attempt whose reply was lost did it.
		return &Delivery{Receipt: Receipt{SessionID: s.root}, ends: true}, nil
	}
	if err != nil {
		return nil, err
	}
	d.ends = true
	return d, nil
}

// PrewarmStatus is the server's answer to [Session.Prewarm].
type PrewarmStatus string

// The answers to a prewarm.
const (
	PrewarmReady           PrewarmStatus = "ready"
	PrewarmAccepted        PrewarmStatus = "accepted"
	PrewarmUnsupported     PrewarmStatus = "unsupported"
	PrewarmNoActiveSession PrewarmStatus = "no_active_session"
)

// Prewarm readies an idle session for its next message. It starts no turn.
func (s *Session) Prewarm(ctx context.Context) (PrewarmStatus, error) {
	accepted, err := s.post(ctx, command{body: []byte("{}"), repeatable: true})
	return accepted.Status, err
}

func (s *Session) post(ctx context.Context, cmd command) (acceptance, error) {
	if s.root == "" {
		return acceptance{}, errNoSession
	}
	cmd.route = append([]string{"session", s.root}, cmd.route...)
	return s.client.post(ctx, cmd)
}

func (s *Session) deliver(ctx context.Context, cmd command) (*Delivery, error) {
	start := s.Cursor().StreamIndex
	accepted, err := s.post(ctx, cmd)
	if hasStatus(err, http.StatusBadRequest) || hasStatus(err, http.StatusNotFound) {
		return nil, cmp.Or(s.checkVersion(ctx, cmd.header), err)
	}
	if err != nil {
		return nil, err
	}
	if accepted.DeliveryID == "" || accepted.SessionID != s.root {
		return nil, cmp.Or(s.checkVersion(ctx, cmd.header), errNoReceipt)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cursor.Inbox = cmp.Or(accepted.Inbox, s.cursor.Inbox)
	return &Delivery{Receipt: accepted.Receipt, session: s, start: start, header: cmd.header, witness: witness.From(ctx)}, nil
}

var errNoReceipt = fmt.Errorf("%w: the reply is no receipt for this session", ErrOutcomeUnknown)

// checkVersion returns an error if the server is of another version. Such a server
// has other routes and fields, but only its stream says so.
func (s *Session) checkVersion(ctx context.Context, header http.Header) error {
	conn, err := s.open(ctx, pastAnyEnd, true, header)
	if err == nil {
		return conn.body.Close()
	}
	if judge(err) == definite && errors.Is(err, ErrUnsupportedVersion) {
		return err
	}
	return nil
}
