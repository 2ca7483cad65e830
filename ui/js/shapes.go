package js

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/ui"
)

// These are the values of package ui, under their names in JSON.

type status struct {
	Text   string  `json:"text"`
	Tone   ui.Tone `json:"tone"`
	Detail string  `json:"detail,omitzero"`
}

func statusOf(s ui.Status) status {
	if s.Text == "" {
		return status{}
	}
	return status{Text: s.Text, Tone: cmp.Or(s.Tone, "plain"), Detail: s.Detail}
}

type ask struct {
	ID           string         `json:"id"`
	Asker        string         `json:"asker,omitzero"`
	Task         string         `json:"task,omitzero"`
	Title        string         `json:"title,omitzero"`
	Prompt       string         `json:"prompt"`
	About        string         `json:"about,omitzero"`
	Options      []event.Option `json:"options"`
	TakesText    bool           `json:"takesText"`
	Link         string         `json:"link,omitzero"`
	LinkLabel    string         `json:"linkLabel,omitzero"`
	Instructions string         `json:"instructions,omitzero"`
	Code         string         `json:"code,omitzero"`
	Status       status         `json:"status,omitzero"`
}

func askOf(r ui.Request) ask {
	return ask{
		ID:           r.ID,
		Asker:        r.Asker,
		Task:         r.Task,
		Title:        r.Title,
		Prompt:       r.Prompt,
		About:        r.About,
		Options:      r.Options,
		TakesText:    r.TakesText,
		Link:         r.Link,
		LinkLabel:    r.LinkLabel,
		Instructions: r.Instructions,
		Code:         r.Code,
		Status:       statusOf(r.Status),
	}
}

// messageFields is a message without its parts.
type messageFields struct {
	ID         string `json:"id"`
	FromUser   bool   `json:"fromUser"`
	Time       string `json:"time,omitzero"`
	Status     status `json:"status,omitzero"`
	CanRetry   bool   `json:"canRetry"`
	CanDiscard bool   `json:"canDiscard"`
	Streaming  bool   `json:"streaming"`
	Ending     status `json:"ending,omitzero"`
	Result     string `json:"result,omitzero"`
}

func messageFieldsOf(m ui.Message) messageFields {
	return messageFields{
		ID:         m.ID,
		FromUser:   m.FromUser,
		Time:       timeOf(m.Time),
		Status:     statusOf(m.Status),
		CanRetry:   m.CanRetry,
		CanDiscard: m.CanDiscard,
		Streaming:  m.Streaming,
		Ending:     statusOf(m.Ending),
		Result:     m.Result,
	}
}

// partFields is a part without its agents. Its kind says which fields it has.
type partFields struct {
	Kind ui.PartKind `json:"kind"`
	Key  string      `json:"key"`

	Text      event.Optional[string] `json:"text,omitzero"`
	Streaming event.Optional[bool]   `json:"streaming,omitzero"`

	// Name is a file's or a tool's.
	Name event.Optional[string] `json:"name,omitzero"`
	Size string                 `json:"size,omitzero"`
	Link string                 `json:"link,omitzero"`

	CallID     string                 `json:"callId,omitzero"`
	Label      event.Optional[string] `json:"label,omitzero"`
	Status     status                 `json:"status,omitzero"`
	Input      event.JSON             `json:"input,omitzero"`
	Output     event.JSON             `json:"output,omitzero"`
	InputText  string                 `json:"inputText,omitzero"`
	OutputText string                 `json:"outputText,omitzero"`

	Decision decision `json:"decision,omitzero"`
}

type decision struct {
	Prompt  string `json:"prompt"`
	Outcome string `json:"outcome"`
}

func partFieldsOf(p ui.Part) partFields {
	f := partFields{Kind: p.Kind, Key: p.Key}
	switch p.Kind {
	case ui.PlainText, ui.Markdown, ui.Reasoning:
		f.Text = event.Some(p.Text)
		f.Streaming = event.Some(p.Streaming)
	case ui.FilePart:
		f.Name = event.Some(p.File.Name)
		f.Size = p.File.Size
		f.Link = p.File.Link
	case ui.CallPart:
		f.CallID = p.Call.ID
		f.Name = event.Some(p.Call.Name)
		f.Label = event.Some(p.Call.Label)
		f.Status = statusOf(p.Call.Status)
		f.Input = p.Call.Input
		f.Output = p.Call.Output
		f.InputText = p.Call.InputText()
		f.OutputText = p.Call.OutputText()
		f.Decision = decision(p.Decision)
	case ui.DecisionPart:
		f.Decision = decision(p.Decision)
	case ui.Hidden:
	}
	return f
}

// A wordTable has the fields of [ui.Words], whose names begin in lower case.
type wordTable map[string]string

func tableOf(words *ui.Words) wordTable {
	table := wordTable{}
	for field, value := range reflect.ValueOf(*words).Fields() {
		table[strings.ToLower(field.Name[:1])+field.Name[1:]] = value.String()
	}
	return table
}
