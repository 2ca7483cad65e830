package ui

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/internal/title"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/view"
)

// A Chat is a snapshot as a person sees it.
type Chat struct {
	snap  *store.Snapshot
	words *Words
}

var english = English()

// Of returns the chat that a snapshot shows. With nil words it is in English.
func Of(snap *store.Snapshot, words *Words) Chat {
	return Chat{snap: snap, words: cmp.Or(words, english)}
}

// Thread returns the messages.
func (c Chat) Thread() Thread {
	return Thread{conversation: c.snap.Conversation(), words: c.words, over: !c.TakesInput()}
}

// Title returns the beginning of the first message. A list of chats may have a better one.
func (c Chat) Title() string { return cmp.Or(c.snap.Conversation().Title(), c.words.NewChat) }

// TakesInput reports whether a person can send anything. A chat that is over cannot.
func (c Chat) TakesInput() bool { return c.Ending() == Status{} }

// Ending says that the chat is over, and how.
func (c Chat) Ending() Status {
	v := c.snap.View()
	_, gone := c.snap.Gone()
	failure, failed := v.Failure("")
	switch {
	case failed:
		return Status{Text: c.words.ChatFailed, Tone: Bad, Detail: failure.Message}
	case v.Session().Status == view.StatusEnded:
		return Status{Text: c.words.ChatEnded}
	case gone, errors.Is(c.snap.Connection().Err, client.ErrStranded):
		return Status{Text: c.words.ChatGone}
	}
	return Status{}
}

// Connection says whether new lines would arrive. A chat that need not read has none.
func (c Chat) Connection() Status {
	connection := c.snap.Connection()
	switch {
	case !c.TakesInput():
		return Status{Text: c.words.Ended}
	case connection.State == store.Live:
		return Status{Text: c.words.Live, Tone: Good}
	case connection.State == store.Connecting:
		return Status{Text: c.words.Connecting, Tone: Busy}
	case connection.State == store.Reconnecting:
		return Status{Text: c.words.Reconnecting, Tone: Waiting}
	case connection.Err != nil:
		return Status{Text: c.words.Disconnected, Tone: Bad}
	}
	return Status{}
}

// Stoppable returns the turn that a person may stop, for [store.Store.CancelTurn], or "".
func (c Chat) Stoppable() (turnID string) {
	turn, _ := c.snap.View().ActiveTurn()
	if !c.TakesInput() {
		return ""
	}
	return turn.TurnID
}

// Activity says what the agent is doing, unless that is nothing or waiting for a person.
func (c Chat) Activity() Status {
	if !c.TakesInput() {
		return Status{}
	}
	const fewCalls = 3
	var text string
	switch activity := c.snap.View().Activity(""); {
	case activity.Kind == view.ActivityThinking:
		text = c.words.Working
	case activity.Kind == view.ActivityCompacting:
		text = c.words.Summarizing
	case activity.Kind == view.ActivityCalling && len(activity.Names) > fewCalls:
		text = fillCount(c.words.RunningMany, len(activity.Names))
	case activity.Kind == view.ActivityCalling:
		text = Fill(c.words.RunningCalls, "names", title.Short(strings.Join(activity.Names, ", ")))
	case activity.Kind == view.ActivityWaitingOnTasks:
		text = c.words.WaitingForWork
	default:
		return Status{}
	}
	return Status{Text: text, Tone: Busy}
}

// Notices returns what is wrong or worth knowing now. Each goes when its cause does.
func (c Chat) Notices() (notices []Status) {
	if text := c.trouble(); text != "" && c.TakesInput() {
		notices = append(notices, Status{Text: text, Tone: Bad})
	}
	saved, _ := c.snap.Saved()
	switch {
	case errors.Is(saved.Err, storage.ErrDeleted):
		notices = append(notices, Status{Text: c.words.NoSuchChat, Tone: Bad})
	case saved.Err != nil:
		notices = append(notices, Status{Text: c.words.NotSaved, Tone: Waiting})
	}
	return notices
}

func (c Chat) trouble() string {
	if connection := c.snap.Connection(); connection.State == store.Closed && connection.Err != nil {
		return c.words.Explain(connection.Err)
	}
	err := c.snap.Err()
	if _, recorded := errors.AsType[client.Failure](err); err == nil || recorded {
		return "" // it shows on its turn or request
	}
	// A message's failure shows on the message. An answer's lasts while its request does.
	ofMessage := func(m *reducer.Message) bool {
		return m.Metadata().Status == reducer.Unconfirmed || errors.Is(m.Err(), err)
	}
	ofAnswer := len(c.openAsks()) > 0 && !slices.ContainsFunc(c.Thread().pending(), ofMessage)
	if errors.Is(err, store.ErrAnsweredElsewhere) || c.snap.Connection().Err != nil || ofAnswer {
		return c.words.Explain(err)
	}
	return ""
}
