package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/internal/witness"
)

// Create starts a session without a message, so that it is warm for the first. The
// agent can tell: its sandbox starts as the caller, and its onMessage takes the
// first message for one to a session that exists. [Client.Start] avoids both.
func (c *Client) Create(ctx context.Context) (*Session, error) {
	created, err := c.create(ctx, wireMessage{OperationID: rand.Text()}, nil)
	if err != nil {
		return nil, err
	}
	return c.Attach(Cursor{SessionID: created.SessionID, Inbox: created.Inbox}), nil
}

// Start creates a session with its first message, in one request. If the reply is
// lost, it is sent again like any message and runs once.
//
// eve does not allow an anonymous caller that. The message is then sent only once,
// whatever its key, and a lost reply gives [ErrOutcomeUnknown] with [ErrAnonymous].
// To be sure of one run, such a caller can use [Client.Create] and [Session.Send].
func (c *Client) Start(ctx context.Context, m Message) (*Session, *Delivery, error) {
	if len(m.Answers) > 0 {
		return nil, nil, invalid("a new session has nothing to answer")
	}
	body, err := m.wire()
	if err != nil {
		return nil, nil, err
	}
	body.TurnPolicy = ""
	body.OperationID = cmp.Or(m.IdempotencyKey, rand.Text())
	header := m.Header.Clone()
	created, err := c.create(ctx, body, header)
	if err != nil {
		return nil, nil, err
	}
	if created.keyed && (created.repeated || m.mayBeRepeat(ctx)) {
		created.acceptance, err = c.settleRace(ctx, created.acceptance, body, header)
		if err != nil {
			return nil, nil, err
		}
	}
	if created.DeliveryID == "" {
		return nil, nil, errNoReceipt
	}
	s := c.Attach(Cursor{SessionID: created.SessionID, Inbox: created.Inbox})
	return s, &Delivery{Receipt: created.Receipt, session: s, header: header, reconnect: m.Reconnect, witness: witness.From(ctx)}, nil
}

// A creation is the reply to a create.
type creation struct {
	acceptance
	// keyed means that it was sent with its operation id.
	keyed bool
}

// create leaves the operation id out for a caller who is anonymous.
func (c *Client) create(ctx context.Context, body wireMessage, header http.Header) (creation, error) {
	// With a forwarded principal, it is that one who counts.
	ownIdentity := body.ForwardedPrincipal == nil
	if !ownIdentity || !c.isAnonymous(ctx, header) {
		created, err := c.postCreate(ctx, body, header)
		if !refusesOperationID(err) {
			return creation{acceptance: created, keyed: true}, err
		}
		if ownIdentity {
			c.peer.anonymous.Store(c.fingerprint(ctx, header))
		}
	}
	if witness.From(ctx).InDoubt {
		return creation{}, fmt.Errorf("%w; %w", ErrOutcomeUnknown, ErrAnonymous)
	}
	body.OperationID = ""
	created, err := c.postCreate(ctx, body, header)
	if errors.Is(err, ErrOutcomeUnknown) {
		err = fmt.Errorf("%w; %w", err, ErrAnonymous)
	}
	return creation{acceptance: created}, err
}

func (c *Client) postCreate(ctx context.Context, body wireMessage, header http.Header) (acceptance, error) {
	body.Stubs = c.stubs
	data, err := jsonout.Marshal(body)
	if err != nil {
		return acceptance{}, invalid("its stubs have no JSON: %v", err)
	}
	// Repeating an empty create leaves at worst a spare session, which expires.
	repeatable := body.OperationID != "" || body.Message == ""
	created, err := c.post(ctx, command{route: []string{"session"}, body: data, header: header, repeatable: repeatable})
	if err == nil && created.SessionID == "" {
		return acceptance{}, fmt.Errorf("%w: %w: the reply names no session", ErrOutcomeUnknown, ErrNotEve)
	}
	return created, err
}

func refusesOperationID(err error) bool {
	refusal, ok := errors.AsType[*ResponseError](err)
	return ok && refusal.StatusCode == http.StatusBadRequest && strings.Contains(refusal.Body, "operationId")
}

// isAnonymous reports whether the server has refused these very credentials an
// operation id. A caller who has signed in since gets another try.
func (c *Client) isAnonymous(ctx context.Context, header http.Header) bool {
	known := c.peer.anonymous.Load()
	if known == nil {
		return false
	}
	now := c.fingerprint(ctx, header)
	return now != nil && *now == *known
}

type fingerprint [sha256.Size]byte

func (c *Client) fingerprint(ctx context.Context, extra http.Header) *fingerprint {
	header, err := c.headers(ctx, extra)
	if err != nil {
		return nil
	}
	sum := sha256.New()
	_ = header.Write(sum) // a hash takes anything
	return new(fingerprint(sum.Sum(nil)))
}

// settleRace returns the session that runs the message. Creates that share an
// operation id and overlap may each be given a session, of which only one starts.
// A repeat names that one once it has started.
func (c *Client) settleRace(ctx context.Context, created acceptance, body wireMessage, header http.Header) (acceptance, error) {
	const startup = 5 * time.Second
	began := time.Now()
	for round := 1; !c.hasStarted(ctx, created.Receipt, header); round++ {
		if time.Since(began) >= retryWindow {
			return acceptance{}, fmt.Errorf("%w: no session has started with the message", ErrOutcomeUnknown)
		}
		if err := pace.Sleep(ctx, pace.Backoff(round, 100*time.Millisecond, 2*time.Second)); err != nil {
			return acceptance{}, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		}
		if round < minAttempts {
			continue // it is most likely the one, and only slow
		}
		again, err := c.postCreate(ctx, body, header)
		if err != nil {
			return acceptance{}, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		}
		if again.SessionID == created.SessionID && time.Since(began) >= startup {
			break
		}
		created = again
	}
	return created, nil
}

// hasStarted reports whether a session has admitted a delivery, or will never say.
// One whose history is deleted has freed its operation id, so a repeat would run again.
func (c *Client) hasStarted(ctx context.Context, receipt Receipt, header http.Header) bool {
	once := &StreamOptions{Bounded: true, Header: header, Reconnect: &ReconnectPolicy{Disabled: true}}
	for e, err := range c.Attach(Cursor{SessionID: receipt.SessionID}).Stream(ctx, once) {
		if err != nil {
			return errors.Is(err, ErrExpired) || errors.Is(err, ErrUnauthorized) || errors.Is(err, ErrUnsupportedVersion)
		}
		if admitted, ok := e.Data.(event.DeliveryAdmitted); ok && admitted.DeliveryID == receipt.DeliveryID {
			return true
		}
	}
	return false
}
