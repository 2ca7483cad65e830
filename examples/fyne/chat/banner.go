package chat

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/store"
)

// A banner shows the latest failure until it passes or is dismissed.
type banner struct {
	root *fyne.Container
	text *widget.Label
	// fromStore is the snapshot's error as last seen, so that it shows only once.
	fromStore string
}

func newBanner() *banner {
	b := &banner{text: paragraph("")}
	dismiss := &widget.Button{Icon: theme.CancelIcon(), Importance: widget.LowImportance, OnTapped: b.dismiss}
	b.root = card(problemColor, container.NewBorder(nil, nil, nil, container.NewCenter(dismiss), b.text))
	b.root.Hide()
	return b
}

func (b *banner) update(snap *store.Snapshot) {
	var text string
	if err := cmp.Or(snap.Err(), snap.Connection().Err); err != nil {
		text = clip(err.Error(), maxValueLength)
	}
	switch {
	case text == b.fromStore:
	case text != "":
		b.show(text)
	case b.text.Text == b.fromStore:
		b.dismiss()
	}
	b.fromStore = text
}

func (b *banner) report(err error) { b.show(clip(err.Error(), maxValueLength)) }

func (b *banner) dismiss() { b.show("") }

func (b *banner) show(text string) {
	b.text.SetText(text)
	setVisible(b.root, text != "")
}
