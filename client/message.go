package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf16"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/internal/witness"
)

// Limits of a message.
const (
	MaxParts = 64
	// MaxText is the most bytes of text, once written as JSON. eve ends the whole
	// session if a message does not fit, with its bookkeeping, in an 8 MiB line.
	MaxText = 8<<20 - 16<<10
)

// A Message is what a person says: either Parts or Answers.
type Message struct {
	Parts   []Part
	Answers []event.Answer
	// Policy says what Parts do while a turn runs.
	Policy TurnPolicy
	// ClientContext is shown to the model for this turn only. It is a string, a
	// []string, or any value that encoding/json writes as an object.
	ClientContext any
	// OutputSchema is a JSON Schema for [Result.Data]. See also [Ask].
	OutputSchema event.JSON
	// Header overrides the client's headers, for the request and for reading its
	// delivery.
	Header http.Header
	// IdempotencyKey makes a message run once, however often it is sent, as by a job
	// or a web form that repeats. It has up to 256 characters, and is random by
	// default. eve remembers the last 1,024 of a session.
	IdempotencyKey string
	// Reconnect replaces the client's policy for reading the delivery.
	Reconnect *ReconnectPolicy
	// ForwardedPrincipal sends the message in another's name.
	ForwardedPrincipal *ForwardedPrincipal
}

const maxKeyLength = 256

// mayBeRepeat reports whether the server may have had the message already.
func (m Message) mayBeRepeat(ctx context.Context) bool {
	return m.IdempotencyKey != "" && !witness.From(ctx).NewKey
}

// TurnPolicy says what a message does while a turn runs.
type TurnPolicy string

// The policies. The server's default is Steer.
const (
	// Steer joins the running turn.
	Steer TurnPolicy = "steer"
	// Queue waits for a turn of its own.
	Queue TurnPolicy = "queue"
)

// Text returns a message of one text and any files.
func Text(text string, files ...FilePart) Message {
	var m Message
	if text != "" || len(files) == 0 {
		m.Parts = append(m.Parts, TextPart(text))
	}
	for _, file := range files {
		m.Parts = append(m.Parts, file)
	}
	return m
}

// A Part is a [TextPart] or a [FilePart].
type Part interface{ wire() wirePart }

// TextPart is text in a message.
type TextPart string

// FilePart is a file in a message, given as Data or as a URL for the server to fetch.
type FilePart struct {
	MediaType string
	Filename  string
	Data      []byte
	URL       string
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalidMessage, fmt.Sprintf(format, args...))
}

// Check returns the [ErrInvalidMessage] that sending m would, or nil.
func (m Message) Check() error {
	switch {
	case len(m.Parts) == 0 && len(m.Answers) == 0:
		return invalid("it is empty")
	case len(m.Parts) > 0 && len(m.Answers) > 0:
		return invalid("it has both parts and answers")
	case len(m.Parts) > MaxParts:
		return invalid("it has %d parts, and the limit is %d", len(m.Parts), MaxParts)
	case len(utf16.Encode([]rune(m.IdempotencyKey))) > maxKeyLength:
		return invalid("its idempotency key is over the limit of %d characters", maxKeyLength)
	case m.Policy != "" && m.Policy != Steer && m.Policy != Queue:
		return invalid("%q is no turn policy", m.Policy)
	case m.OutputSchema != "" && (!json.Valid([]byte(m.OutputSchema)) || !strings.HasPrefix(strings.TrimSpace(string(m.OutputSchema)), "{")):
		return invalid("its output schema is not a JSON object")
	}
	if _, err := m.clientContext(); err != nil {
		return err
	}
	echoed, err := m.echoed()
	if err != nil {
		return err
	}
	return checkSize(echoed)
}

// echoed returns the texts that the stream will repeat.
func (m Message) echoed() (texts []string, err error) {
	for i, part := range m.Parts {
		switch part := part.(type) {
		case TextPart:
			if strings.TrimSpace(string(part)) == "" {
				return nil, invalid("its text is empty")
			}
			texts = append(texts, string(part))
		case FilePart:
			if part.MediaType == "" || part.URL != "" && part.Data != nil {
				return nil, invalid("part %d needs a media type, and either data or a URL", i)
			}
			texts = append(texts, part.MediaType, part.Filename)
			if !strings.HasPrefix(part.URL, "data:") {
				texts = append(texts, part.URL)
			}
		default:
			return nil, invalid("part %d is neither a TextPart nor a FilePart", i)
		}
	}
	for i, answer := range m.Answers {
		if answer.InteractionID == "" || answer.OptionID == "" && answer.Text == "" {
			return nil, invalid("answer %d needs an interaction id, and an option or a text", i)
		}
		texts = append(texts, answer.InteractionID, answer.OptionID, answer.Text)
	}
	return texts, nil
}

func checkSize(texts []string) error {
	size := 0
	for _, text := range texts {
		if size+len(text) > MaxText {
			size += len(text) // too much already, so not worth quoting
			continue
		}
		quoted, _ := jsonout.Marshal(text) // strings always marshal
		size += len(quoted)
	}
	if size > MaxText {
		return invalid("its text takes %d bytes, and the limit is %d", size, MaxText)
	}
	return nil
}

func (m Message) clientContext() (event.JSON, error) {
	data, err := json.Marshal(m.ClientContext)
	if err != nil {
		return "", invalid("its client context has no JSON: %v", err)
	}
	text := string(data)
	switch {
	case text == "null" || text == `""` || text == "[]":
		return "", nil
	case !strings.ContainsAny(text[:1], `"[{`):
		return "", invalid("its client context is not a string, a list of strings or an object")
	}
	return event.JSON(data), nil
}
