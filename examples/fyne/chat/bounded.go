package chat

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// boundedHeight scrolls content that is too tall, which would otherwise make Fyne
// stretch the window past the screen.
func boundedHeight(content fyne.CanvasObject) fyne.CanvasObject {
	return container.New(boundedLayout{content}, container.NewVScroll(content))
}

type boundedLayout struct{ content fyne.CanvasObject }

func (b boundedLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	const maxHeight = 160
	return fyne.NewSize(0, min(b.content.MinSize().Height, maxHeight))
}

func (b boundedLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }
