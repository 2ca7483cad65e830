package main

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// selectors is what -json prints beside messages and agents. Each key but the
// first is the name of eve's selector.
type selectors struct {
	SessionID        string                `json:"sessionId,omitzero"`
	Transcript       reducer.Transcript    `json:"transcript"`
	Position         int                   `json:"position"`
	Idle             bool                  `json:"idle"`
	Session          view.Session          `json:"session"`
	ActiveTurn       view.Turn             `json:"activeTurn,omitzero"`
	Activity         view.Activity         `json:"activity"`
	Turns            []view.Turn           `json:"turns"`
	Conversation     []view.Turn           `json:"conversation"`
	Deliveries       []view.Delivery       `json:"deliveries"`
	Queue            []view.Delivery       `json:"queue"`
	Runs             []view.Run            `json:"runs"`
	Parts            []view.Part           `json:"parts"`
	Calls            []view.Call           `json:"calls"`
	Tasks            []view.Task           `json:"tasks"`
	Interactions     []view.Interaction    `json:"interactions"`
	OpenInteractions []view.Interaction    `json:"openInteractions"`
	Children         []view.Child          `json:"children"`
	Usage            view.Usage            `json:"usage"`
	Failure          event.ErrorInfo       `json:"failure,omitzero"`
	ContentPreviews  []view.ContentPreview `json:"contentPreviews"`
}

func writeJSON(out io.Writer, final outcome) error {
	c := final.conversation
	v := c.View()
	active, _ := v.ActiveTurn()
	failure, _ := v.Failure("")
	rest, err := json.Marshal(selectors{
		SessionID:        final.sessionID,
		Transcript:       c.Transcript(0),
		Position:         v.Position(),
		Idle:             v.Idle(),
		Session:          v.Session(),
		ActiveTurn:       active,
		Activity:         v.Activity(""),
		Turns:            v.Turns(),
		Conversation:     v.Conversation(),
		Deliveries:       v.Deliveries(view.DeliveryFilter{}),
		Queue:            v.Queue(),
		Runs:             v.Runs(view.RunFilter{}),
		Parts:            v.Parts(view.PartFilter{}),
		Calls:            v.Calls(view.CallFilter{}),
		Tasks:            v.Tasks(view.TaskFilter{}),
		Interactions:     v.Interactions(),
		OpenInteractions: v.OpenInteractions(view.InteractionFilter{}),
		Children:         v.Children(),
		Usage:            v.Usage(),
		Failure:          failure,
		ContentPreviews:  v.ContentPreviews(view.PreviewFilter{}),
	})
	if err != nil {
		return err
	}
	first, err := c.MarshalJSON()
	if err != nil {
		return err
	}
	_, err = out.Write(slices.Concat(first[:len(first)-1], []byte(","), rest[1:], []byte("\n")))
	return err
}
