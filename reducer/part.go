package reducer

import (
	"encoding/json"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

// A Part is a [TextPart], [ReasoningPart], [FilePart], [ToolPart] or
// [InteractionPart]. Parts are values: == tells whether one changed.
type Part interface {
	// Type returns eve's name for the kind of part, such as "text".
	Type() string
	// Key is the same in every version of a part. It is empty for a person's
	// parts and for imported text, which never change.
	Key() string
	json.Marshaler
	wire() wirePart
}

// TextState says whether a text is still growing.
type TextState string

// The states of a text. An optimistic message's has none.
const (
	TextStreaming TextState = "streaming"
	TextDone      TextState = "done"
)

// TextPart is text that a person or the model wrote.
type TextPart struct {
	ID    string
	Text  string
	State TextState
	// StepIndex is the number, within its turn, of the model run that wrote it.
	StepIndex event.Optional[int]
}

// ReasoningPart is the model thinking.
type ReasoningPart TextPart

// FilePart describes a file that a person sent.
type FilePart struct {
	MediaType string
	Filename  string
	Size      event.Optional[int64]
	// URL is set only if the file was sent by URL.
	URL string
}

// ToolPart is a call. [view.View.Call] has its outcome, timing and usage.
type ToolPart struct {
	CallID       string
	Kind         event.CallKind
	Name         string
	Label        string
	State        view.CallState
	StepIndex    int
	Hidden       bool
	ParentCallID string
	// InputText is the input so far, while State is [view.CallStreaming].
	InputText string
	Input     event.JSON
	// Output is the latest progress until the call completes.
	Output event.JSON
	Error  event.ErrorInfo

	interaction *view.Interaction
}

// Interaction returns a copy of the latest approval or question about the call,
// or nil.
func (p ToolPart) Interaction() *view.Interaction { return copyOf(p.interaction) }

// ShowsActivity is [view.Call.ShowsActivity] for the part's call.
func (p ToolPart) ShowsActivity() bool {
	return view.Call{Kind: p.Kind, Hidden: p.Hidden}.ShowsActivity()
}

// InteractionPart is a request that belongs to no call, such as a sign-in or the
// budget prompt.
type InteractionPart struct {
	interaction *view.Interaction
}

// Interaction returns a copy of the request and how it stands.
func (p InteractionPart) Interaction() *view.Interaction { return copyOf(p.interaction) }

func copyOf(shared *view.Interaction) *view.Interaction {
	if shared == nil {
		return nil
	}
	own := *shared
	own.Request.Options = slices.Clone(own.Request.Options)
	return &own
}

// Type returns "text".
func (TextPart) Type() string { return "text" }

// Type returns "reasoning".
func (ReasoningPart) Type() string { return "reasoning" }

// Type returns "file".
func (FilePart) Type() string { return "file" }

// Type returns "tool".
func (ToolPart) Type() string { return "tool" }

// Type returns "interaction".
func (InteractionPart) Type() string { return "interaction" }

// Key returns the ID.
func (p TextPart) Key() string { return p.ID }

// Key returns the ID.
func (p ReasoningPart) Key() string { return p.ID }

// Key returns "".
func (FilePart) Key() string { return "" }

// Key returns the CallID.
func (p ToolPart) Key() string { return p.CallID }

// Key returns the interaction's id.
func (p InteractionPart) Key() string {
	if p.interaction == nil {
		return ""
	}
	return p.interaction.InteractionID
}
