package ui

import (
	"cmp"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
)

// A Thread is the messages of the root or of one agent, oldest first.
type Thread struct {
	conversation *reducer.Conversation
	words        *Words
	// over means that nothing more will be seen of it.
	over bool
}

// Len returns the number of messages.
func (t Thread) Len() int { return t.conversation.Messages().Len() }

// A Message is one that a person sent, or a reply.
type Message struct {
	// ID stays the same while the message shows, and is what Retry and Discard take.
	ID       string
	FromUser bool
	Time     time.Time
	// Status is that of a person's message which no turn has taken in.
	Status               Status
	CanRetry, CanDiscard bool
	// Streaming means that a reply is still growing.
	Streaming bool
	// Ending is on the last message of a turn that did not end well.
	Ending Status
	// Result is the turn's structured output, made readable.
	Result string

	thread Thread
	source *reducer.Message
}

// Message returns message i.
func (t Thread) Message(i int) Message {
	source := t.conversation.Messages().At(i)
	meta := source.Metadata()
	m := Message{
		ID:        source.ID(),
		FromUser:  source.Role() == reducer.User,
		Time:      source.Time(),
		Status:    t.statusOf(source),
		Streaming: meta.Status == reducer.Streaming && !t.over,
		Result:    t.words.readable(meta.Result),
		thread:    t,
		source:    source,
	}
	m.CanDiscard = meta.Status == reducer.Failed || meta.Status == reducer.Unconfirmed
	m.CanRetry = m.CanDiscard && !t.over
	if meta.TurnID != "" && t.turnAt(t.nearestInATurn(i+1, +1)) != meta.TurnID {
		m.Ending = t.endingOf(source)
	}
	return m
}

// turnAt returns the turn of message i, or "".
func (t Thread) turnAt(i int) string {
	if i < 0 || i >= t.Len() {
		return ""
	}
	return t.conversation.Messages().At(i).Metadata().TurnID
}

// nearestInATurn steps over imported and pending messages, and perhaps off the list.
func (t Thread) nearestInATurn(i, step int) int {
	for i >= 0 && i < t.Len() && t.turnAt(i) == "" {
		i += step
	}
	return i
}

func (t Thread) statusOf(m *reducer.Message) Status {
	status := m.Metadata().Status
	_, turnRuns := t.conversation.View().ActiveTurn()
	switch {
	case status == reducer.Failed && m.Err() != nil:
		return Status{Text: t.words.NotSent, Tone: Bad, Detail: t.words.Explain(m.Err())}
	case status == reducer.Failed:
		return Status{Text: t.words.NotSent, Tone: Bad}
	case status == reducer.Unconfirmed:
		return Status{Text: t.words.Unconfirmed, Tone: Waiting}
	case status != reducer.Submitted:
		return Status{}
	case m.DeliveryID() != "" && turnRuns:
		return Status{Text: t.words.Queued}
	}
	return Status{Text: t.words.Sending, Tone: Busy}
}

// endingOf returns how the turn ended whose last message this is.
func (t Thread) endingOf(last *reducer.Message) Status {
	v := t.conversation.View()
	turn, known := v.Turn(last.Metadata().TurnID)
	latest, _ := v.LatestTurn()
	_, sessionFailed := v.Failure("")
	switch {
	case !known:
	case turn.Outcome == event.Failed:
		return Status{Text: t.words.ReplyFailed, Tone: Bad, Detail: turn.Error.Message}
	case turn.Outcome == event.Completed:
		if last.Parts().Len() == 0 && last.Metadata().Result == "" {
			return Status{Text: t.words.NoReply}
		}
	case sessionFailed && turn.TurnID == latest.TurnID: // eve then calls the turn cancelled
		return Status{Text: t.words.ReplyFailed, Tone: Bad}
	case turn.Outcome == event.Cancelled:
		return Status{Text: t.words.Stopped}
	case turn.Outcome != "" || t.over:
		return Status{Text: t.words.CutShort, Tone: Waiting}
	}
	return Status{}
}

// pending returns the messages at the end that no turn has taken in, the last first.
func (t Thread) pending() (pending []*reducer.Message) {
	messages := t.conversation.Messages()
	for i := messages.Len() - 1; i >= 0 && messages.At(i).Metadata().Optimistic; i-- {
		pending = append(pending, messages.At(i))
	}
	return pending
}

// Text returns what copying the message gives: its texts, as they were written.
func (m Message) Text() string { return cmp.Or(m.source.Text(), m.Result) }

// CanCopy reports whether it is a finished reply that has a text.
func (m Message) CanCopy() bool {
	if m.FromUser || m.Streaming {
		return false
	}
	for _, part := range m.source.Parts().All() {
		if _, isText := part.(reducer.TextPart); isText {
			return true
		}
	}
	return m.Result != ""
}

// Len returns the number of parts.
func (m Message) Len() int { return m.source.Parts().Len() }
