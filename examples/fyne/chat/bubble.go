package chat

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
)

// newBubble sets a person's text against the right edge, no wider than it needs.
func newBubble(text *longText) *fyne.Container {
	return container.New(bubbleLayout{text}, card(bubbleColor, text.root))
}

type bubbleLayout struct{ text *longText }

func (b bubbleLayout) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (b bubbleLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	const padding = 32 // the card's and the label's, with room for rounding
	var widest float32
	for line := range strings.Lines(b.text.text) {
		widest = max(widest, fyne.MeasureText(clip(line, 500), theme.TextSize(), fyne.TextStyle{}).Width)
	}
	width := min(widest+padding, size.Width*0.8)
	objects[0].Resize(fyne.NewSize(width, size.Height))
	objects[0].Move(fyne.NewPos(size.Width-width, 0))
}
