package ui

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/safeurl"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// PartKind says what a part is, and so which of its fields are set.
type PartKind string

// The kinds of part.
const (
	// Hidden shows nothing, for now.
	Hidden PartKind = "hidden"
	// PlainText is what a person wrote. Markdown and Reasoning are the model's.
	PlainText PartKind = "plain"
	Markdown  PartKind = "markdown"
	Reasoning PartKind = "reasoning"
	FilePart  PartKind = "file"
	CallPart  PartKind = "call"
	// DecisionPart is what became of a request that is about no call.
	DecisionPart PartKind = "decision"
)

// A Part is a piece of a message.
type Part struct {
	Kind PartKind
	// Key stays the same while the part shows, and is unique in its message.
	Key string

	Text string
	// Streaming means that Text is still growing.
	Streaming bool
	File      File
	Call      Call
	// Decision is also set for a call that a person was asked about.
	Decision Decision
}

// A File is one that a person attached.
type File struct {
	Name string
	// Size and Link may be empty.
	Size, Link string
}

// Part returns part i.
func (m Message) Part(i int) Part {
	t := m.thread
	source := m.source.Parts().At(i)
	part := Part{Kind: Hidden, Key: keyOf(source, i)}
	switch source := source.(type) {
	case reducer.TextPart:
		part.Kind = Markdown
		if m.FromUser {
			part.Kind = PlainText
		}
		part.Text = source.Text
		part.Streaming = source.State == reducer.TextStreaming && !t.over
	case reducer.ReasoningPart:
		part.Kind = Reasoning
		part.Text = source.Text
		part.Streaming = source.State == reducer.TextStreaming && !t.over
	case reducer.FilePart:
		part.Kind = FilePart
		part.File = File{Name: cmp.Or(source.Filename, t.words.File), Link: safeurl.Of(source.URL)}
		if source.Size.Valid {
			part.File.Size = t.words.Size(source.Size.Value)
		}
	case reducer.ToolPart:
		part.Call = t.callOf(source)
		if source.ShowsActivity() || len(t.conversation.OpenedBy(source.CallID)) > 0 {
			part.Kind = CallPart
		}
		if ask := source.Interaction(); ask != nil && t.isOwn(ask) {
			part.Decision = t.words.decisionOf(ask)
		}
	case reducer.InteractionPart:
		if ask := source.Interaction(); t.isOwn(ask) {
			part.Decision = t.words.decisionOf(ask)
		}
		if part.Decision != (Decision{}) {
			part.Kind = DecisionPart
		}
	}
	return part
}

func keyOf(part reducer.Part, index int) string {
	kind := part.Type()
	if _, isReasoning := part.(reducer.ReasoningPart); isReasoning {
		kind = reducer.TextPart{}.Type() // one may turn into the other
	}
	return kind + ":" + cmp.Or(part.Key(), strconv.Itoa(index))
}

// isOwn tells a request of the thread's own from one that it only passes on for an agent.
func (t Thread) isOwn(ask *view.Interaction) bool {
	_, isOwnCall := t.conversation.View().CallState(ask.Call.CallID)
	return ask.Origin.SessionID == "" || isOwnCall
}

// maxShown is the most bytes that are shown of a call's input or output.
const maxShown = 32 << 10

// readable returns a string as it is, and other JSON indented.
func (w *Words) readable(value event.JSON) string {
	text, isString := value.Text()
	if !isString {
		text = string(value)
		var indented bytes.Buffer
		// Indenting multiplies the size of a value by its depth.
		const deepest = 200
		shallow := len(text) <= maxShown && strings.Count(text, "[[") < deepest
		if shallow && json.Indent(&indented, []byte(text), "", "  ") == nil {
			text = indented.String()
		}
	}
	if len(text) <= maxShown {
		return text
	}
	end := maxShown
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "\n" + Fill(w.Shortened, "size", w.Size(int64(len(text)-end)))
}
