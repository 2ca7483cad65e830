package event

import "time"

// StreamVersion is the version of eve's stream format that this module reads.
const StreamVersion = 27

// An Event is one fact or progress record.
type Event struct {
	// Data is the payload, such as a [TurnStarted] or a [ContentDelta].
	Data  Data
	Scope Scope
	Meta  Meta
	// Raw is the payload as the server wrote it, unknown fields included.
	// Marshaling keeps those fields for as long as Data agrees with Raw. A delta
	// has no Raw unless that says more than Data.
	Raw JSON
}

// Data is the payload of an event. Only this package's types implement it.
type Data interface {
	eventType() string
}

// Type returns eve's name for the event, such as "turn.started".
func (e Event) Type() string {
	if e.Data == nil {
		return ""
	}
	return e.Data.eventType()
}

// IsProgress reports whether the event is a preview rather than a fact.
func (e Event) IsProgress() bool {
	switch e.Data.(type) {
	case ContentDelta, CallInput, CallProgress:
		return true
	}
	return false
}

// EndsTurn reports whether the agent has stopped for now: the turn settled or
// waits for a person, or the session ended.
func (e Event) EndsTurn() bool {
	switch data := e.Data.(type) {
	case TurnSettled, SessionEnded:
		return true
	case TurnPaused:
		for _, awaited := range data.Awaiting {
			if awaited.Kind == RefInteraction {
				return true
			}
		}
	}
	return false
}

// Scope names what an event belongs to.
type Scope struct {
	TurnID   string `json:"turnId,omitzero"`
	TaskID   string `json:"taskId,omitzero"`
	RunID    string `json:"runId,omitzero"`
	ChangeID string `json:"changeId,omitzero"`
}

// Meta says where and when a reader found an event.
type Meta struct {
	Position Position `json:"position"`
	// At is the commit's time. Progress takes that of the last commit read, or
	// the Unix epoch.
	At Timestamp `json:"at"`
	// EndOfLine marks a line's last event. Save a cursor only there.
	EndOfLine bool `json:"endOfLine"`
	// Next, in saved events, is the line to resume from when lines without
	// events follow.
	Next int `json:"next,omitzero"`
}

// Position identifies an event across reconnects and replays.
type Position struct {
	Line  int `json:"line"`
	Index int `json:"index"`
}

// Timestamp is a time as the server wrote it, in ISO 8601. Times are for
// display and durations; order comes from positions.
type Timestamp string

// TimestampOf formats t as eve does.
func TimestampOf(t time.Time) Timestamp {
	return Timestamp(t.UTC().Format("2006-01-02T15:04:05.000Z"))
}

// Time parses the timestamp. It returns the zero time for an absent or
// malformed one.
func (t Timestamp) Time() time.Time {
	parsed, _ := time.Parse(time.RFC3339, string(t))
	return parsed
}

// Unknown is an event of a type that this package does not know. Its payload is
// in [Event.Raw].
type Unknown struct {
	Type string
}

func (u Unknown) eventType() string { return u.Type }
