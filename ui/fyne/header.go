package evefyne

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// A header has a chat's title and status between its buttons.
type header struct {
	*fyne.Container
	chats, back, agents *widget.Button
	text                *sheet.Sheet
	shown               heading
}

type heading struct {
	title  string
	status ui.Status
}

func newHeader(words *ui.Words) *header {
	h := &header{
		chats:  &widget.Button{Icon: theme.MenuIcon(), Importance: widget.LowImportance},
		back:   &widget.Button{Icon: theme.NavigateBackIcon(), Importance: widget.LowImportance},
		agents: &widget.Button{Text: words.Agents, Importance: widget.LowImportance},
		text:   sheet.New(),
	}
	h.text.Margin = 2
	h.chats.Hide()
	least := func() fyne.Size { return fyne.NewSize(narrowest, h.agents.MinSize().Height+theme.Padding()) }
	h.Container = arrangement{arrange: h.arrange, least: least}.of(h.chats, h.back, h.text, h.agents)
	return h
}

func (h *header) arrange(size fyne.Size) {
	pad := theme.Padding() / 2
	height := size.Height - 2*pad
	left := pad
	right := size.Width - pad
	for _, button := range []*widget.Button{h.chats, h.back} {
		if button.Visible() {
			put(button, left, pad, height, height)
			left += height
		}
	}
	if h.agents.Visible() {
		width := h.agents.MinSize().Width
		right -= width
		put(h.agents, right, pad, width, height)
	}
	put(h.text, left, 2*pad, right-left, height)
}

func (h *header) show(now heading) {
	if now == h.shown {
		return
	}
	h.shown = now
	h.text.SetRoot(sheet.Leaf("", now, func(p *sheet.Pen) { p.Row(sheet.Row{Name: bold(now.title), Badge: badge(now.status)}) }))
}
