package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/pace"
	"github.com/evestore/evestore/internal/witness"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/view"
)

// sendMessage sends a message, and asks again for as long as it is unconfirmed.
func (j *job) sendMessage() {
	err := j.catchUpToSend()
	if err != nil {
		j.update(func() { j.chat.refuse(j.command, err) })
		return
	}
	if !j.command.isText() {
		j.update(j.shareAnswerKey)
	}
	if k := j.chat.keeper; k != nil {
		k.writeAhead(j.ctx)
	}
	ctx := j.first
	for round := 1; ; round++ {
		err := j.attempt(ctx)
		if err == nil {
			return
		}
		if errors.Is(err, client.ErrNotActive) || errors.Is(err, client.ErrRejected) || errors.Is(err, client.ErrStranded) {
			j.consultStream(err)
		}
		if !j.pause(round, err) {
			return
		}
		ctx = j.ctx
	}
}

// shareAnswerKey gives an answer the key that any other store would give one to that
// request now. Of two that race, the server then takes the first. It would take the
// second for a new message, and hand it to the model.
func (j *job) shareAnswerKey() {
	cmd := j.command
	if len(cmd.answers) != 1 || cmd.keySent {
		return
	}
	v := j.chat.view()
	ask, _ := v.Interaction(cmd.answers[0].InteractionID)
	if ask.Answered() {
		return // this one is meant as a second
	}
	// An answer that comes to nothing settles, so the next has another key.
	cmd.key = fmt.Sprintf("answer:%d:%x", v.SettledDeliveries(), sha256.Sum256([]byte(ask.InteractionID)))
	j.chat.queue.changed = true
}

// failingPatience is how long a text waits for a catch-up that is failing.
const failingPatience = time.Second

// catchUpToSend lets a text go though the session cannot be read. The server's
// answer then says best whether the session is over.
func (j *job) catchUpToSend() error {
	c := j.chat
	ready := func() bool { return !c.hasSession() || isCaughtUp(c.read.Phase) }
	patience, cancel := context.WithTimeout(j.ctx, failingPatience)
	defer cancel()
	_ = c.awaitRoot(patience, ready) // the next wait gives the same error
	return c.awaitRoot(j.ctx, func() bool {
		failing := c.read.Err != nil && c.read.Phase != observe.Failed
		return ready() || j.command.isText() && failing && c.read.Gone.Reason != observe.HistoryShorter
	})
}

// An attempt is what one request for a message needs, taken under the lock.
type attempt struct {
	message client.Message
	witness witness.Witness
	// session is nil if the message is to create one.
	session *client.Session
}

// attempt returns an error only if the message is still unconfirmed after it.
func (j *job) attempt(ctx context.Context) error {
	var a attempt
	if !j.update(func() { a = j.beginAttempt() }) {
		return nil
	}
	ctx = j.request(ctx, a.witness)
	session := a.session
	var d *client.Delivery
	var err error
	if session == nil {
		session, d, err = j.chat.client().Start(ctx, a.message)
	} else {
		d, err = session.Send(ctx, a.message)
	}
	if !j.update(func() { j.endAttempt(session, d, j.explain(err)) }) {
		return nil
	}
	return err
}

func (j *job) beginAttempt() (a attempt) {
	c := j.chat
	cmd := j.command
	if err := c.checkAnswers(cmd.answers); err != nil {
		c.clearDoubt(cmd) // if it was in doubt, the stream now shows who answered
		c.refuse(cmd, err)
		return a
	}
	if cmd.viaCreate && cmd.doubt != nil && c.hasSession() {
		c.leaveUnresolved(cmd, cmd.doubt)
		return a
	}
	if cmd.state == waiting && c.mayTakeAnotherRoute(cmd) {
		c.leaveUnresolved(cmd, errStored)
		return a
	}
	if cmd.state == waiting {
		cmd.enter(sending)
		c.err = nil
	}
	if cmd.doubt == nil {
		cmd.shown.SentAt = event.Some(c.cursor.StreamIndex)
		cmd.others = c.queue.receipts()
		cmd.viaCreate = false
	}
	cmd.viaCreate = cmd.viaCreate || !c.hasSession()
	a.message = cmd.outgoing
	a.message.IdempotencyKey = cmd.key
	a.message.Header = nil // they are the chat's by now, and may have been renewed
	a.witness = witness.Witness{NewKey: !cmd.keySent, InDoubt: j.inherited}
	cmd.keySent = true
	if c.hasSession() {
		a.session = c.attach()
	}
	return a
}

func (c *chat) checkAnswers(answers []event.Answer) error {
	for _, answer := range answers {
		ask, _ := c.view().Interaction(answer.InteractionID)
		if ask.Status != view.StatusOpen || c.read.Over {
			return notOpen(answer)
		}
		if ask.Request.Kind == event.RequestSignIn {
			return client.ErrSignIn
		}
	}
	return nil
}

func (j *job) endAttempt(session *client.Session, d *client.Delivery, err error) {
	c := j.chat
	cmd := j.command
	unknown := errors.Is(err, client.ErrOutcomeUnknown)
	first := j.attempts == 0
	j.attempts++
	c.tree.Report(err)
	switch {
	case err == nil:
		c.accept(cmd, session, d)
	case !unknown && first && !j.inherited:
		// Its caller may have left while the answer was on its way.
		c.settleDoubt(cmd, err)
	case errors.Is(err, client.ErrAnonymous), errors.Is(err, client.ErrNotEve):
		c.leaveUnresolved(cmd, err)
		cmd.doubt = err
	case unknown:
		c.leaveUnconfirmed(cmd, err)
	default:
		c.leaveUnconfirmed(cmd, unknownOutcome(err))
	}
	if errors.Is(err, client.ErrUnauthorized) {
		c.headers.yield()
	}
}

// settleDoubt fails a message that is now known not to have run.
func (c *chat) settleDoubt(cmd *command, err error) {
	cmd.doubt = nil
	cmd.shown.SentAt = event.Optional[int]{}
	c.refuse(cmd, err)
}

// consultStream follows a repeat that the server will never accept. Only the stream
// can then tell what became of the first attempt.
func (j *job) consultStream(refusal error) {
	c := j.chat
	cmd := j.command
	readErr := c.check(j.ctx)
	j.update(func() {
		v := c.view()
		_, active := v.ActiveTurn()
		ended := v.Session().Status == view.StatusEnded
		switch {
		case !c.hasSession() || !cmd.isText() || c.mayHold(cmd):
			c.leaveUnresolved(cmd, unknownOutcome(withoutDoubt(refusal)))
		case ended, readErr == nil && v.Idle() && !active && errors.Is(refusal, client.ErrRejected):
			c.settleDoubt(cmd, withoutDoubt(refusal))
		case c.read.Over:
			c.leaveUnresolved(cmd, unknownOutcome(withoutDoubt(refusal)))
		}
	})
}

// mayHold reports whether the session has had a delivery that could be the message.
func (c *chat) mayHold(cmd *command) bool {
	return slices.ContainsFunc(c.view().Deliveries(view.DeliveryFilter{}), func(d view.Delivery) bool {
		refused := d.Status == view.StatusSettled && len(d.Parts) == 0
		return d.Line >= cmd.shown.SentAt.Value && d.Source.Control == "" && !refused && !slices.Contains(cmd.others, d.DeliveryID)
	})
}

func withoutDoubt(err error) error {
	if refusal, ok := errors.AsType[*client.ResponseError](err); ok {
		return refusal
	}
	return err
}

// pause reports whether the job goes on.
func (j *job) pause(round int, err error) bool {
	pause := pace.Backoff(round, 500*time.Millisecond, 10*time.Second)
	hurry := j.hurry
	if refusal, ok := errors.AsType[*client.ResponseError](err); ok && refusal.RetryAfter > 0 {
		pause = max(pause, min(refusal.RetryAfter, 5*time.Minute))
		hurry = nil
	}
	timer := time.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-hurry:
	case <-j.ctx.Done():
	}
	return j.ctx.Err() == nil
}

func (j *job) hurryUp() {
	select {
	case j.hurry <- struct{}{}:
	default:
	}
}
