package main

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// selectors is what -json prints beside messages and agents. Each key is the name
// of eve's selector.
type selectors struct {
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

func writeJSON(out io.Writer, c *reducer.Conversation) error {
	v := c.View()
	active, _ := v.ActiveTurn()
	failure, _ := v.Failure("")
	rest, err := json.Marshal(selectors{
		c.Transcript(0), v.Position(), v.Idle(), v.Session(), active, v.Activity(""), v.Turns(), v.Conversation(),
		v.Deliveries(view.DeliveryFilter{}), v.Queue(), v.Runs(view.RunFilter{}), v.Parts(view.PartFilter{}),
		v.Calls(view.CallFilter{}), v.Tasks(view.TaskFilter{}), v.Interactions(), v.OpenInteractions(view.InteractionFilter{}),
		v.Children(), v.Usage(), failure, v.ContentPreviews(view.PreviewFilter{}),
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
