package store

import (
	"iter"
	"slices"

	"github.com/evestore/evestore/client"
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/enum"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/observe"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// A Snapshot is the state of a store at one moment. It never changes.
type Snapshot struct {
	state
	revision uint64
}

type state struct {
	conversation *reducer.Conversation
	cursor       client.Cursor
	chatID       string
	saved        Saved
	kept         bool
	err          error
	connection   Connection
	gone         observe.Gone
	// status is Idle where the view is to decide.
	status                 Status
	caughtUp, treeCaughtUp bool
	// stuck is why there is no use in waiting for the root.
	stuck error
}

// Status says whether a store has work outstanding.
type Status string

// The statuses.
const (
	// Idle may still have a turn open that waits for a person.
	Idle Status = "idle"
	// Busy has an unsettled command, or a session that is working.
	Busy Status = "busy"
	// Resuming is catching up.
	Resuming Status = "resuming"
)

// ConnectionState says how the root's stream stands.
type ConnectionState int

// The states of a connection.
const (
	// Closed is a store that need not read, or whose read failed for good.
	Closed ConnectionState = iota
	Connecting
	// Live means that new lines would arrive.
	Live
	Reconnecting
)

// String returns the state's name in lower case.
func (s ConnectionState) String() string {
	return enum.Name(s, "closed", "connecting", "live", "reconnecting")
}

// Connection is the state of the root's stream.
type Connection struct {
	State ConnectionState
	// Err is the last error while Reconnecting, and the final one if Closed by it.
	Err error
}

// Revision rises with each snapshot of a store, also across NewSession.
func (s *Snapshot) Revision() uint64 { return s.revision }

// Status returns whether work is outstanding. A failure shows in Err, not here.
func (s *Snapshot) Status() Status {
	if s.status == Idle && !s.View().Idle() {
		return Busy
	}
	return s.status
}

// Err returns the latest failure of a message, a read, a turn or the session. The
// next message or turn clears it.
func (s *Snapshot) Err() error { return s.err }

// Connection returns the state of the root's stream.
func (s *Snapshot) Connection() Connection { return s.connection }

// Gone reports whether the server no longer has the session. The snapshot then keeps
// its messages, is idle, and shows all that was open as interrupted.
func (s *Snapshot) Gone() (observe.Gone, bool) { return s.gone, s.gone.Reason != "" }

// Cursor returns the session and the next line. It is zero before there is a session.
func (s *Snapshot) Cursor() client.Cursor { return s.cursor }

// Conversation returns the root session in the form that its children have too.
// The methods below are short for its own.
func (s *Snapshot) Conversation() *reducer.Conversation { return s.conversation }

// View returns the root session's state, for selectors.
func (s *Snapshot) View() *view.View { return s.conversation.View() }

// Messages returns the root's messages, with those that are on their way.
func (s *Snapshot) Messages() reducer.List[*reducer.Message] { return s.conversation.Messages() }

// Walk yields every descendant, parents first, with its path of session ids.
func (s *Snapshot) Walk() iter.Seq2[[]string, reducer.Agent] { return s.conversation.Walk() }

// Events yields the root's facts, and the progress of what is not complete.
func (s *Snapshot) Events() iter.Seq[event.Event] { return s.conversation.Events(0) }

// ChangesSince returns what turns old, which may be nil, into s. It takes time in
// proportion to the change, however many snapshots lie between the two.
func (s *Snapshot) ChangesSince(old *Snapshot) reducer.Changes {
	if old == nil {
		return s.conversation.ChangesSince(nil)
	}
	return s.conversation.ChangesSince(old.conversation)
}

// MarshalJSON writes eve's status, session, messages and agents, with the revision,
// the connection, whether the session is gone, how far it is saved, and the error's
// text. In place of the view and the events, it has what
// [reducer.Conversation.MarshalWithSelectors] adds.
func (s *Snapshot) MarshalJSON() ([]byte, error) {
	var saved *Saved
	if s.kept {
		saved = &s.saved
	}
	head, err := jsonout.Marshal(struct {
		Revision   uint64        `json:"revision"`
		Status     Status        `json:"status"`
		Session    client.Cursor `json:"session,omitzero"`
		Connection Connection    `json:"connection"`
		Gone       observe.Gone  `json:"gone,omitzero"`
		Saved      *Saved        `json:"saved,omitzero"`
		Error      string        `json:"error,omitzero"`
	}{Revision: s.revision, Status: s.Status(), Session: s.cursor, Connection: s.connection, Gone: s.gone, Saved: saved, Error: textOf(s.err)})
	if err != nil {
		return nil, err
	}
	body, err := s.conversation.MarshalWithSelectors()
	if err != nil {
		return nil, err
	}
	head[len(head)-1] = ','
	return slices.Replace(body, 0, len("{"), head...), nil
}

// MarshalJSON writes the state's name and the error's text.
func (c Connection) MarshalJSON() ([]byte, error) {
	return jsonout.Marshal(struct {
		State string `json:"state"`
		Error string `json:"error,omitzero"`
	}{State: c.State.String(), Error: textOf(c.Err)})
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
