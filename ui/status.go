package ui

import (
	"errors"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
)

// A Status is how something stands. The zero value is nothing to show.
type Status struct {
	Text string
	Tone Tone
	// Detail is the reason, if there is one. It may be in the agent's own words.
	Detail string
}

// Tone says how a status should look.
type Tone string

// The tones.
const (
	Plain Tone = ""
	// Busy is getting on by itself.
	Busy Tone = "busy"
	// Waiting needs a person, or is in doubt.
	Waiting Tone = "waiting"
	Good    Tone = "good"
	Bad     Tone = "bad"
)

// Explain words an error of a store or a pool. The error's own text stays out, since
// it may hold the agent's address.
func (w *Words) Explain(err error) string {
	switch {
	case errors.Is(err, store.ErrAnsweredElsewhere):
		return w.AnsweredElsewhere
	case errors.Is(err, store.ErrNotOpen):
		return w.NoLongerOpen
	case errors.Is(err, storage.ErrNotFound):
		return w.NoSuchChat
	case errors.Is(err, client.ErrInvalidMessage), errors.Is(err, store.ErrNotRetryable), errors.Is(err, storage.ErrInvalid):
		return w.Invalid
	case errors.Is(err, client.ErrUnauthorized):
		return w.Unauthorized
	case errors.Is(err, client.ErrOutcomeUnknown):
		return w.OutcomeUnknown
	case errors.Is(err, client.ErrRejected):
		return w.Rejected
	case errors.Is(err, client.ErrExpired), errors.Is(err, client.ErrNotActive), errors.Is(err, client.ErrStranded):
		return w.ChatGone
	}
	return w.Unreachable
}

// An Entry is a chat in a list.
type Entry struct {
	storage.Chat
	// Name is the title, or what stands for one.
	Name   string
	Status Status
}

// Entry returns how a chat shows in a list.
func (w *Words) Entry(chat storage.Chat) Entry {
	entry := Entry{Chat: chat, Name: chat.Title}
	if entry.Name == "" {
		entry.Name = w.NewChat
	}
	switch {
	case chat.Ended:
		entry.Status = Status{Text: w.Ended}
	case chat.NeedsAnswer:
		entry.Status = Status{Text: w.WaitingForYou, Tone: Waiting}
	case chat.Working:
		entry.Status = Status{Text: w.Working, Tone: Busy}
	}
	return entry
}
