package chat

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// A block of text ends at the first line break after minBlock bytes. A paragraph
// that goes on past maxBlock is broken at a space.
const minBlock, maxBlock = 1000, 2000

// A longText is text that grows. A label wraps all of its text again at any change,
// so the text is spread over several, and a delta touches only the last.
type longText struct {
	root     *fyne.Container
	text     string
	newLabel func(string) *widget.Label
}

func newLongText(newLabel func(string) *widget.Label) *longText {
	seamless := layout.NewCustomPaddedVBoxLayout(-2 * theme.InnerPadding())
	return &longText{root: container.New(seamless), newLabel: newLabel}
}

func (t *longText) setText(text string) {
	t.text = text
	count := 0
	for ; text != ""; count++ {
		if count == len(t.root.Objects) {
			t.root.Objects = append(t.root.Objects, t.newLabel(""))
		}
		var block string
		block, text = cutBlock(text)
		if label := t.root.Objects[count].(*widget.Label); label.Text != block {
			label.SetText(block)
		}
	}
	t.root.Objects = t.root.Objects[:count]
	t.root.Layout.Layout(t.root.Objects, t.root.Size()) // a new label needs its width
}

func cutBlock(text string) (block, rest string) {
	if len(text) > minBlock {
		if i := strings.IndexByte(text[minBlock:min(len(text), maxBlock)], '\n'); i >= 0 {
			return text[:minBlock+i], text[minBlock+i+1:]
		}
	}
	if len(text) > maxBlock {
		if i := strings.IndexAny(text[maxBlock:], " \n"); i >= 0 {
			return text[:maxBlock+i], text[maxBlock+i+1:]
		}
	}
	return text, ""
}
