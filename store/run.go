package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/reply"
	"github.com/evestore/evestore/internal/schema"
	"github.com/evestore/evestore/view"
)

// What can keep a run from its reply, for [errors.Is].
var (
	// ErrUnanswered is a request that there is no function to answer. The error names it.
	ErrUnanswered = errors.New("store: the agent needs an answer")
	// ErrCancelled is a turn that was stopped, as by a denied budget.
	ErrCancelled = errors.New("store: the turn was cancelled")
)

// RunOptions configures [Store.Run]. The zero value answers nothing.
type RunOptions struct {
	// Answer is asked about each request, one at a time and whichever agent made it.
	// It need not set the InteractionID. For a sign-in it should bring the link to a
	// person: its answer is not used, and the run waits for the sign-in to end.
	Answer func(context.Context, view.Interaction) (event.Answer, error)
	// KeepRunning leaves the turn alone when the context ends.
	KeepRunning bool
}

// Run sends a message and returns when its turn is over, answering requests on the
// way. It is for workers and scripts. Unless the turn completed, there is an error.
//
// If a request cannot be answered, the turn is left waiting and the result lists
// what is open. If ctx ends, the turn is cancelled.
func (s *Store) Run(ctx context.Context, m client.Message, opts *RunOptions) (client.Result, error) {
	k, err := s.send(ctx, m)
	if err != nil {
		return client.Result{}, err
	}
	r := run{store: s, opts: *cmp.Or(opts, &RunOptions{}), message: m, command: k.command, asked: map[string]bool{}}
	_, err = k.wait(ctx)
	if err != nil && !errors.Is(err, client.ErrOutcomeUnknown) {
		return client.Result{}, err
	}
	s.update(func(*chat) { r.chat = r.command.chat })
	result, err := r.follow(ctx, err)
	if err != nil && ctx.Err() != nil && !r.opts.KeepRunning {
		r.cancel(context.WithoutCancel(ctx))
	}
	return result, err
}

// RunFor is [Store.Run] for structured output, as [client.Ask] describes it.
func RunFor[T any](ctx context.Context, s *Store, m client.Message, opts *RunOptions) (value T, result client.Result, err error) {
	m.OutputSchema, err = schema.For[T](m.OutputSchema)
	if err != nil {
		return value, result, fmt.Errorf("%w: %w", client.ErrInvalidMessage, err)
	}
	result, err = s.Run(ctx, m, opts)
	if err != nil {
		return value, result, err
	}
	value, err = schema.Decode[T](result.Data)
	if err != nil {
		return value, result, fmt.Errorf("store: the turn completed, but: %w", err)
	}
	return value, result, nil
}

// A run follows one message's turn.
type run struct {
	store   *Store
	chat    *chat
	opts    RunOptions
	message client.Message
	command *command
	asked   map[string]bool

	// As of the last look.
	delivery *client.Delivery
	view     *view.View
	turn     view.Turn
	gone     error
}

func (r *run) follow(ctx context.Context, doubt error) (client.Result, error) {
	if err := r.awaitTurn(ctx); err != nil {
		return client.Result{}, errors.Join(doubt, err)
	}
	if r.delivery == nil {
		return client.Result{}, doubt
	}
	if r.turn.TurnID == "" {
		result, err := r.delivery.Result(ctx)
		return result, cmp.Or(err, result.Err)
	}
	defer r.chat.hold()()
	for {
		var ask view.Interaction
		err := r.chat.awaitRoot(ctx, func() bool {
			r.look()
			ask = r.nextRequest()
			return r.turn.Outcome != "" || r.chat.read.Over || ask.InteractionID != ""
		})
		if err == nil && ask.InteractionID == "" {
			return r.ending()
		}
		if err == nil {
			err = r.answer(ctx, ask)
		}
		if err != nil {
			return r.unfinished(), err
		}
	}
}

// awaitTurn waits until the message has a turn, or never will.
func (r *run) awaitTurn(ctx context.Context) error {
	return r.chat.awaitRoot(ctx, func() bool {
		r.look()
		return r.turn.TurnID != "" || !r.command.state.outstanding()
	})
}

func (r *run) look() {
	r.delivery = r.command.delivery
	r.view = r.chat.view()
	r.gone = r.chat.read.Err
	d, _ := r.view.Delivery(r.command.deliveryID)
	r.turn, _ = r.view.Turn(d.TurnID)
}

// nextRequest returns one that is new, or whose answer has come to nothing.
func (r *run) nextRequest() view.Interaction {
	if r.turn.Outcome != "" {
		return view.Interaction{}
	}
	for _, ask := range r.view.OpenInteractions(view.InteractionFilter{}) {
		awaitsPerson := ask.Request.Kind == event.RequestSignIn && r.asked[ask.InteractionID]
		if !ask.Answered() && !awaitsPerson && !r.chat.queue.isAnswering(ask.InteractionID) {
			return ask
		}
	}
	return view.Interaction{}
}

func (r *run) answer(ctx context.Context, ask view.Interaction) error {
	if r.asked[ask.InteractionID] {
		ask.Refusal = cmp.Or(ask.Refusal, "The request is still open.")
		return refusalOf(ask)
	}
	if r.opts.Answer == nil {
		return fmt.Errorf("%w: %s", ErrUnanswered, describe(ask))
	}
	r.asked[ask.InteractionID] = true
	answer, err := r.opts.Answer(ctx, ask)
	if err != nil {
		return fmt.Errorf("store: answering %s: %w", describe(ask), err)
	}
	if ask.Request.Kind == event.RequestSignIn {
		return nil
	}
	answer.InteractionID = ask.InteractionID
	_, err = r.store.Send(ctx, client.Message{
		Answers:            []event.Answer{answer},
		OutputSchema:       r.message.OutputSchema,
		Header:             r.message.Header,
		ForwardedPrincipal: r.message.ForwardedPrincipal,
	})
	if errors.Is(err, ErrNotOpen) || errors.Is(err, client.ErrOutcomeUnknown) && ctx.Err() == nil {
		return nil // someone else was first, or the store is finding out
	}
	return err
}

func describe(ask view.Interaction) string {
	text := fmt.Sprintf("the %s %.200q", ask.Request.Kind, strings.TrimSpace(ask.Request.Prompt))
	if ask.Call.Name != "" {
		text += fmt.Sprintf(" of the tool %.100q", ask.Call.Name)
	}
	return text
}

func (r *run) unfinished() client.Result {
	result := client.Result{Receipt: r.delivery.Receipt}
	for _, ask := range r.view.OpenInteractions(view.InteractionFilter{}) {
		if !ask.Answered() {
			result.Status = client.AwaitingInput
			result.Outcome = event.AwaitingInput
			result.Interactions = append(result.Interactions, ask)
			result.Refusal = cmp.Or(result.Refusal, ask.Refusal)
		}
	}
	return result
}

func (r *run) ending() (client.Result, error) {
	result := client.Result{Receipt: r.delivery.Receipt, Outcome: event.Handled, SessionEnded: r.view.Session().Status == view.StatusEnded}
	sessionErr := failureOf(r.view, "")
	switch {
	case r.turn.Outcome == event.Completed:
		result.Status = client.Completed
		result.Reply, result.Data = reply.Of(r.view.Reply(r.turn.TurnID))
		if result.Data == "" && (result.Reply == "" || r.message.OutputSchema != "") {
			// It may have come before the reply. This looks at the whole history.
			_, result.Data = reply.Of(r.view.Parts(view.PartFilter{TurnID: r.turn.TurnID, Kind: event.ContentResult}))
		}
		return result, nil
	case r.turn.Outcome == event.Failed:
		result.Err = failureOf(r.view, r.turn.TurnID)
	case sessionErr != nil: // its turn is then cancelled
		result.Err = sessionErr
	case r.turn.Outcome == event.Cancelled:
		result.Status = client.Cancelled
		return result, ErrCancelled
	default:
		return client.Result{Receipt: result.Receipt}, fmt.Errorf("%w: %w", client.ErrIncomplete, cmp.Or(r.gone, client.ErrNotActive))
	}
	result.Status = client.Failed
	return result, result.Err
}

// cancelPatience is how long a run whose context has ended waits for its turn to stop.
const cancelPatience = 5 * time.Second

// cancel stops the run's own turn, and no other. If that has yet to start, the store
// goes on waiting for it after the run has returned.
func (r run) cancel(ctx context.Context) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if r.awaitTurn(ctx) != nil || r.turn.TurnID == "" || r.turn.Outcome != "" || r.chat.ctx.Err() != nil {
			return
		}
		_, _ = r.store.CancelTurn(ctx, r.turn.TurnID) // the run's own error says more
	}()
	timer := time.NewTimer(cancelPatience)
	defer timer.Stop()
	select {
	case <-done:
	case <-timer.C:
	}
}
