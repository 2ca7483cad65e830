package view

import (
	"cmp"
	"slices"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
)

// Part is a finished piece of content, such as reply text or reasoning.
type Part struct {
	PartID       string            `json:"partId"`
	RunID        string            `json:"runId,omitzero"`
	TurnID       string            `json:"turnId,omitzero"`
	Kind         event.ContentKind `json:"kind"`
	Phase        event.Phase       `json:"phase"`
	Value        event.JSON        `json:"value,omitzero"`
	ValueRef     event.ValueRef    `json:"valueRef,omitzero"`
	Interrupted  bool              `json:"interrupted,omitzero"`
	MediaType    string            `json:"mediaType,omitzero"`
	FallbackText string            `json:"fallbackText,omitzero"`
	StartedAt    event.Timestamp   `json:"startedAt"`
}

func showPart(row *fold.Part) Part {
	rare := fold.Value(row.Rare)
	return Part{
		row.ID, row.RunID, row.TurnID, row.Kind, row.Phase, row.Value,
		rare.ValueRef, row.Interrupted, rare.MediaType, rare.FallbackText, row.At,
	}
}

// Part returns one part.
func (v *View) Part(id string) (Part, bool) { return lookup(v.tables().Parts.Get(id), showPart) }

// PartFilter selects parts. An empty field matches any.
type PartFilter struct {
	RunID, TurnID string
	Kind          event.ContentKind
}

// Parts returns the matching parts in order.
func (v *View) Parts(filter PartFilter) []Part {
	return collect(v.tables().Parts.All(), func(row *fold.Part) bool {
		return matches(filter.RunID, row.RunID) && matches(filter.TurnID, row.TurnID) && matches(filter.Kind, row.Kind)
	}, showPart)
}

// Reply returns the parts that answer a turn, so far if it still runs.
func (v *View) Reply(turnID string) []Part {
	t := v.tables()
	turn := fold.Value(t.Turns.Get(turnID))
	var rows []*fold.Part
	for _, id := range turn.Reply {
		rows = append(rows, t.Parts.Get(id))
	}
	if turn.Reply == nil {
		for _, row := range t.Parts.In(turn.Draft) {
			rows = append(rows, row)
		}
	}
	return showAll(slices.DeleteFunc(rows, func(row *fold.Part) bool { return row == nil || t.Abandoned(row.RunID) }), showPart)
}

// ContentPreview is the text so far of a part that is still streaming.
type ContentPreview struct {
	PartID string            `json:"partId"`
	RunID  string            `json:"runId,omitzero"`
	Kind   event.ContentKind `json:"kind"`
	Text   string            `json:"text"`
}

// PreviewFilter selects previews. An empty field matches any.
type PreviewFilter struct {
	RunID string
}

// ContentPreviews returns the matching previews in the order they began.
func (v *View) ContentPreviews(filter PreviewFilter) []ContentPreview {
	rows := slices.DeleteFunc(v.previews(filter), func(row *fold.Preview) bool { return row.IsCall })
	return showAll(rows, func(row *fold.Preview) ContentPreview {
		return ContentPreview{row.ID, row.RunID, event.ContentKind(row.Kind), row.Text}
	})
}

func (v *View) previews(filter PreviewFilter) (rows []*fold.Preview) {
	if filter.RunID != "" {
		return v.tables().PreviewsOf(filter.RunID)
	}
	for _, row := range v.tables().Previews.All() {
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b *fold.Preview) int { return cmp.Compare(a.Line, b.Line) })
	return rows
}
