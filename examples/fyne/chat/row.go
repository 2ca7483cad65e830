package chat

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/reducer"
)

// A messageRow shows one message, and redraws only the parts that changed.
type messageRow struct {
	widget.BaseWidget
	column  *fyne.Container
	parts   []shownPart
	failure *widget.Label
	message *reducer.Message
}

type shownPart struct {
	part reducer.Part
	view partView
}

func newMessageRow() *messageRow {
	r := &messageRow{column: container.NewVBox(), failure: caption("")}
	r.failure.Importance, r.failure.Alignment = widget.DangerImportance, fyne.TextAlignTrailing
	r.ExtendBaseWidget(r)
	return r
}

func (r *messageRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(inset(5, 16, r.column))
}

// show draws the message at a width and returns the row's height.
func (r *messageRow) show(m *reducer.Message, width float32) float32 {
	if m == r.message && width == r.Size().Width {
		return r.Size().Height
	}
	r.message = m
	r.updateParts()
	// Wrapped text knows its height only once it has been given its width.
	r.Resize(fyne.NewSize(width, 0))
	r.Resize(fyne.NewSize(width, r.MinSize().Height))
	return r.Size().Height
}

var undelivered = map[reducer.MessageStatus]string{reducer.Failed: "Not delivered", reducer.Unconfirmed: "Not confirmed"}

func (r *messageRow) updateParts() {
	parts := make([]shownPart, r.message.Parts().Len())
	copy(parts, r.parts)
	var objects []fyne.CanvasObject
	for i, part := range r.message.Parts().All() {
		shown := &parts[i]
		if shown.part == nil || shown.part.Type() != part.Type() || shown.part.Key() != part.Key() {
			*shown = shownPart{view: newPartView(r.message.Role(), part)}
		}
		if shown.part != part {
			shown.part = part
			shown.view.update(part)
		}
		objects = append(objects, shown.view.object)
	}
	if text := undelivered[r.message.Metadata().Status]; text != "" {
		r.failure.SetText(text)
		objects = append(objects, r.failure)
	}
	r.parts, r.column.Objects = parts, objects
}
