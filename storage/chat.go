package storage

import "time"

// A Chat is an entry in an owner's list.
type Chat struct {
	ID string `json:"id"`
	Summary
	// Revision rises by one with each write.
	Revision int64 `json:"-"`
}

// A Summary is what a list shows of a chat.
type Summary struct {
	// Title is empty until there is a message or the chat is named.
	Title string `json:"title"`
	// ActiveAt is the time of the last message or turn, to the millisecond.
	ActiveAt time.Time `json:"activeAt"`
	// Working means that an agent is at work, or a message is on its way.
	Working bool `json:"working"`
	// NeedsAnswer means that an agent has asked a person something.
	NeedsAnswer bool `json:"needsAnswer"`
	// Ended means that the session has ended or is gone.
	Ended bool `json:"ended"`
}

// Sizes of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// ListOptions selects a page. The zero value is the first.
type ListOptions struct {
	// After is the Next of the page before.
	After string
	// Limit is [DefaultLimit] by default, and at most [MaxLimit].
	Limit int
}

// A Page is part of a list.
type Page struct {
	Chats []Chat `json:"chats"`
	// Next is empty on the last page.
	Next string `json:"next,omitzero"`
}
