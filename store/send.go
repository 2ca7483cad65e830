package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
)

// ErrNotOpen refuses an answer to an interaction that is unknown, decided, or
// being answered by this store. The server would take it for a new message.
var ErrNotOpen = fmt.Errorf("%w: the interaction is not open", client.ErrInvalidMessage)

// Send shows a message at once and returns when the server has accepted it. It goes
// after the commands of earlier calls, and creates the session if there is none.
//
// After an error the message shows as failed, and has not run. But if the error is
// [client.ErrOutcomeUnknown] it shows as unconfirmed, and the store goes on asking
// under the same key until it knows.
//
// The message keeps its id when a turn takes it in. By the time the delivery has a
// result, the snapshot shows it. A message's Header also serves the store's reads
// and controls, until the next message.
func (s *Store) Send(ctx context.Context, m client.Message) (*client.Delivery, error) {
	k, err := s.send(ctx, m)
	if err != nil {
		return nil, err
	}
	return k.wait(ctx)
}

// Respond sends a message of answers. An answer to a sign-in gets [client.ErrSignIn].
func (s *Store) Respond(ctx context.Context, answers ...event.Answer) (*client.Delivery, error) {
	return s.Send(ctx, client.Message{Answers: answers})
}

func (s *Store) send(ctx context.Context, m client.Message) (*call, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	// The store may still be sending it when the caller has gone on.
	m = cloneMessage(m)
	return s.callMessage(ctx, func(c *chat) (*call, bool, error) { return c.submit(ctx, m) })
}

// callMessage starts a message's call under the lock, and then prepares it if asked to.
func (s *Store) callMessage(ctx context.Context, start func(*chat) (k *call, prepare bool, err error)) (*call, error) {
	var k *call
	var given client.Message
	var prepare bool
	var err error
	s.update(func(c *chat) {
		err = c.admit(ctx)
		if err != nil {
			return
		}
		k, prepare, err = start(c)
		if prepare {
			given = k.command.given
		}
	})
	if prepare {
		s.prepare(ctx, k, given)
	}
	return k, err
}

func (c *chat) submit(ctx context.Context, m client.Message) (k *call, prepare bool, err error) {
	earlier := c.queue.byKey[m.IdempotencyKey]
	if earlier != nil && !earlier.isForgotten() {
		if earlier.delivery == nil {
			earlier.given = m
		}
		return c.repeat(ctx, earlier)
	}
	for _, answer := range m.Answers {
		if !c.hasSession() || c.queue.isAnswering(answer.InteractionID) {
			return nil, false, notOpen(answer)
		}
	}
	cmd := newCommand(ctx, message)
	cmd.given = m
	cmd.key = rand.Text()
	cmd.shown.ID = "optimistic:" + strings.ToLower(cmd.key) + ":user"
	cmd.shown.Time = time.Now()
	k = c.enqueue(ctx, cmd)
	cmd.setOutgoing(m)
	c.err = nil
	return k, true, nil
}

// isForgotten reports whether a command has left neither a receipt nor a message on show.
func (cmd *command) isForgotten() bool {
	return !cmd.isText() && !cmd.state.isPending() && cmd.delivery == nil
}

func notOpen(answer event.Answer) error {
	return fmt.Errorf("%w: %q", ErrNotOpen, answer.InteractionID)
}

var errPrepareInterrupted = errors.New("it panicked")

// prepare runs PrepareSend on the caller's goroutine, while the message keeps its place.
func (s *Store) prepare(ctx context.Context, k *call, m client.Message) {
	err := errPrepareInterrupted
	defer s.update(func(*chat) { k.command.setPrepared(k.outcome, m, err) })
	if s.opts.PrepareSend == nil {
		err = nil
		return
	}
	m, err = s.opts.PrepareSend(context.WithValue(ctx, preparingKey{}, k.command), cloneMessage(m))
	if err == nil {
		err = m.Check()
	}
}

func (cmd *command) setPrepared(of *outcome, m client.Message, err error) {
	switch {
	case cmd.outcome != of: // the caller's context has ended meanwhile
	case err != nil && cmd.state == waiting:
		cmd.chat.refuse(cmd, fmt.Errorf("store: preparing the message: %w", err))
	case err != nil:
		cmd.answer(nil, unknownOutcome(fmt.Errorf("store: preparing the message: %w", err)))
	case cmd.state == waiting && cmd.doubt == nil && !cmd.final:
		cmd.setOutgoing(m)
		cmd.prepared = true
	case cmd.state == waiting:
		// What may have been accepted cannot change, but its credentials can.
		cmd.outgoing.Header = m.Header
		cmd.prepared = true
	case cmd.state == unconfirmed:
		cmd.chat.headers.set(m.Header)
		cmd.job.hurryUp()
	}
}

func (cmd *command) setOutgoing(m client.Message) {
	cmd.outgoing = m
	cmd.answers = slices.Clone(m.Answers)
	cmd.shown.Parts = userParts(m)
	cmd.chat.queue.changed = true
	if m.IdempotencyKey != "" && m.IdempotencyKey != cmd.key && cmd.chat.queue.byKey[m.IdempotencyKey] != cmd {
		cmd.key = m.IdempotencyKey
		cmd.keySent = true // by anyone, for all that the store knows
		cmd.chat.queue.remember(cmd)
	}
}

func cloneMessage(m client.Message) client.Message {
	m.Parts = slices.Clone(m.Parts)
	for i, part := range m.Parts {
		if file, ok := part.(client.FilePart); ok {
			file.Data = slices.Clone(file.Data)
			m.Parts[i] = file
		}
	}
	m.Answers = slices.Clone(m.Answers)
	m.Header = m.Header.Clone()
	return m
}

// userParts returns a message as the stream will describe it.
func userParts(m client.Message) (parts []event.UserPart) {
	for _, part := range m.Parts {
		switch part := part.(type) {
		case client.TextPart:
			parts = append(parts, event.UserPart{Kind: event.ContentText, Text: string(part)})
		case client.FilePart:
			parts = append(parts, describeFile(part))
		}
	}
	return parts
}

func describeFile(part client.FilePart) event.UserPart {
	file := event.UserPart{Kind: "file", MediaType: part.MediaType, Filename: part.Filename}
	switch {
	case part.URL == "":
		file.Size = event.Some(int64(len(part.Data)))
	case !strings.HasPrefix(part.URL, "data:"):
		file.URL = part.URL
	}
	return file
}
