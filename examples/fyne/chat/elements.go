package chat

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// paragraph shows text as it is. Fyne's Markdown would fetch images and open links
// of any scheme, and text from people, models and tools is not trusted with that.
func paragraph(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord, Selectable: true}
}

// heading is one bold line, which never widens the window.
func heading(text string) *widget.Label {
	return &widget.Label{Text: text, TextStyle: fyne.TextStyle{Bold: true}, Truncation: fyne.TextTruncateEllipsis}
}

func caption(text string) *widget.Label {
	return &widget.Label{Text: text, SizeName: theme.SizeNameCaptionText, Importance: widget.LowImportance}
}

// detail is small print. It avoids Fyne's monospace font, whose descenders get cut.
func detail(text string) *widget.Label {
	label := caption(text)
	label.Wrapping, label.Selectable = fyne.TextWrapWord, true
	return label
}

// lines stacks labels closely, by letting their own paddings overlap.
func lines(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(-10), objects...)
}

func inset(vertical, horizontal float32, content fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), content)
}

func card(fill color.Color, content fyne.CanvasObject) *fyne.Container {
	return container.NewStack(&canvas.Rectangle{FillColor: fill, CornerRadius: 10}, inset(2, 6, content))
}

func panel(content fyne.CanvasObject) *fyne.Container {
	return container.NewStack(canvas.NewRectangle(panelColor), content)
}

// A badge is a few words in the color of what they mean.
type badge struct {
	text string
	tone widget.Importance
}

func (b badge) showOn(label *widget.Label) {
	if label.Text != b.text || label.Importance != b.tone {
		label.Importance = b.tone
		label.SetText(b.text)
	}
}

func setVisible(object fyne.CanvasObject, visible bool) {
	switch {
	case visible == object.Visible():
	case visible:
		object.Show()
	default:
		object.Hide()
	}
}

// setOptionalText hides a label that has nothing to say.
func setOptionalText(label *widget.Label, text string) {
	if label.Text != text {
		label.SetText(text)
	}
	setVisible(label, text != "")
}

// clip shortens text to a number of characters.
func clip(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
