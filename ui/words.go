package ui

import (
	"strconv"
	"strings"
)

// Words is all the wording of a chat. To change some, begin with [English]. A name in
// braces stands for a value.
type Words struct {
	// Language is a BCP 47 tag, and Direction is "ltr" or "rtl".
	Language, Direction string

	// A person's message.
	Sending, Queued, Unconfirmed, NotSent string
	// How a turn ended.
	ReplyFailed, Stopped, CutShort, NoReply string
	// A call or an agent.
	Preparing, NotBegun, NeedsApproval, WaitingForYou, WaitingForSignIn, Running  string
	Done, Failed, Denied, NotAllowed, NotRun, NotFinished, Starting, Working      string
	Loading, NotLoaded, HistoryDeleted, NoAccess, Unreadable, TooMany, Incomplete string
	AgentName, AskerSeparator                                                     string
	// A request, and what became of it.
	SignIn, SignInTo, YourCode, NoSafeLink, AnswerSent, AnswerRefused, Asks string
	Approved, Answered, Declined, Withdrawn, TimedOut, SignedIn             string
	// What the agent is doing.
	Summarizing, RunningCalls, RunningMany, WaitingForWork string
	// The connection and the chat.
	Connecting, Live, Reconnecting, Disconnected, Ended string
	ChatEnded, ChatFailed, ChatGone, NotSaved           string
	// Errors.
	Unreachable, Unauthorized, Rejected, Invalid, OutcomeUnknown, NoLongerOpen, AnsweredElsewhere string
	NoSuchChat, StorageDown, TooLong, TooLarge, SignInFirst, RequestsChanged, Offline             string
	// Labels and buttons.
	You, Agent, Reasoning, Input, Output, Error, Result, Shortened, Image, File, Bytes, Kilobytes, Megabytes string
	Message, Placeholder, Send, Stop, Retry, Discard, Copy, Copied, Attach, AttachLimit, Remove              string
	Answer, AnswerPlaceholder, Earlier, Refresh, Welcome                                                     string
	Agents, Latest, Cancel, SelectAll, CopyLink, NewerChats, FileUnreadable                                  string
	Chats, NewChat, NoChats, MoreChats, Options, Title, Rename, Delete, ConfirmDelete                        string
}

// English returns the default words.
func English() *Words {
	return &Words{
		Language:  "en",
		Direction: "ltr",

		Sending:     "Sending",
		Queued:      "Queued",
		Unconfirmed: "Not confirmed",
		NotSent:     "Not sent",

		ReplyFailed: "The reply failed",
		Stopped:     "Stopped",
		CutShort:    "The reply was cut short",
		NoReply:     "The agent gave no reply",

		Preparing:        "Preparing",
		NotBegun:         "Not begun",
		NeedsApproval:    "Needs approval",
		WaitingForYou:    "Waiting for you",
		WaitingForSignIn: "Waiting for sign-in",
		Running:          "Running",
		Done:             "Done",
		Failed:           "Failed",
		Denied:           "Denied",
		NotAllowed:       "Not allowed",
		NotRun:           "Not run",
		NotFinished:      "Not finished",
		Starting:         "Starting",
		Working:          "Working",
		Loading:          "Loading",
		NotLoaded:        "Not loaded",
		HistoryDeleted:   "No longer available",
		NoAccess:         "No access",
		Unreadable:       "Cannot be read",
		TooMany:          "Too many agents to show",
		Incomplete:       "Some of its work may be missing.",
		AgentName:        "{name} {number}",
		AskerSeparator:   " › ",

		SignIn:        "Sign in",
		SignInTo:      "Sign in to {name}",
		YourCode:      "Your code is",
		NoSafeLink:    "There is no link that is safe to open.",
		AnswerSent:    "Answer sent",
		AnswerRefused: "The answer was refused",
		Asks:          "{name} asks",
		Approved:      "Approved",
		Answered:      "Answered",
		Declined:      "Declined",
		Withdrawn:     "No longer asked",
		TimedOut:      "Timed out",
		SignedIn:      "Signed in",

		Summarizing:    "Summarizing the conversation",
		RunningCalls:   "Running: {names}",
		RunningMany:    "Running {count} calls",
		WaitingForWork: "Waiting for background work",

		Connecting:   "Connecting",
		Live:         "Live",
		Reconnecting: "Reconnecting",
		Disconnected: "Disconnected",
		Ended:        "Ended",
		ChatEnded:    "This chat has ended.",
		ChatFailed:   "This chat has ended with an error.",
		ChatGone:     "This chat has ended, and the agent no longer has it.",
		NotSaved:     "The newest part of this chat is not saved yet.",

		Unreachable:       "The agent cannot be reached.",
		Unauthorized:      "The agent refused the credentials.",
		Rejected:          "The agent turned the message down.",
		Invalid:           "That is empty or cannot be sent.",
		OutcomeUnknown:    "The agent has not confirmed that.",
		NoLongerOpen:      "That request no longer needs an answer.",
		AnsweredElsewhere: "Someone else answered that request first.",
		NoSuchChat:        "There is no such chat.",
		StorageDown:       "The list of chats cannot be reached.",
		TooLong:           "That text is too long.",
		TooLarge:          "Attachments may be {size} in all.",
		SignInFirst:       "Sign in to use the chat.",
		RequestsChanged:   "The requests have just changed. Read this one, then choose again.",
		Offline:           "The server cannot be reached.",

		You:       "You",
		Agent:     "Agent",
		Reasoning: "Reasoning",
		Input:     "Input",
		Output:    "Output",
		Error:     "Error",
		Result:    "Result",
		Shortened: "… and {size} more",
		Image:     "Image: ",
		File:      "File",
		Bytes:     "{count} bytes",
		Kilobytes: "{count} KB",
		Megabytes: "{count} MB",

		Message:     "Message",
		Placeholder: "Message the agent",
		Send:        "Send",
		Stop:        "Stop",
		Retry:       "Retry",
		Discard:     "Discard",
		Copy:        "Copy",
		Copied:      "Copied",
		Attach:      "Attach",
		AttachLimit: "Attach files, up to {size} in all",
		Remove:      "Remove",

		Answer:            "Answer",
		AnswerPlaceholder: "Write an answer",
		Earlier:           "Show earlier messages",
		Refresh:           "Refresh",
		Welcome:           "What should the agent do?",

		Agents:         "Agents",
		Latest:         "Go to the latest",
		Cancel:         "Cancel",
		SelectAll:      "Select all",
		CopyLink:       "Copy the link",
		NewerChats:     "Newer chats",
		FileUnreadable: "{name} cannot be read.",

		Chats:         "Chats",
		NewChat:       "New chat",
		NoChats:       "No chats yet",
		MoreChats:     "Older chats",
		Options:       "Options",
		Title:         "Title",
		Rename:        "Rename",
		Delete:        "Delete",
		ConfirmDelete: "Delete this chat for good",
	}
}

// Fill puts a value in the place of its name in braces.
func Fill(words, name, value string) string { return strings.ReplaceAll(words, "{"+name+"}", value) }

func fillCount(words string, count int) string { return Fill(words, "count", strconv.Itoa(count)) }

// Size words a number of bytes, in units of 1,024.
func (w *Words) Size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fillCount(w.Bytes, int(bytes))
	case bytes < 1<<20:
		return fillCount(w.Kilobytes, int((bytes+1<<9)>>10))
	}
	tenths := (bytes*10 + 1<<19) >> 20
	return Fill(w.Megabytes, "count", strconv.FormatFloat(float64(tenths)/10, 'f', -1, 64))
}
