package chat

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/store"
)

// A composer is where a person writes a message or stops the agent.
type composer struct {
	root  *fyne.Container
	entry *widget.Entry
	stop  *widget.Button
}

func newComposer(suggestions []string, send func(string), stop func()) *composer {
	c := &composer{entry: widget.NewEntry(), stop: widget.NewButtonWithIcon("Stop", theme.MediaStopIcon(), stop)}
	submit := func() {
		if text := strings.TrimSpace(c.entry.Text); text != "" {
			c.entry.SetText("")
			send(text)
		}
	}
	c.entry.PlaceHolder = "Message the agent"
	c.entry.OnSubmitted = func(string) { submit() }
	c.stop.Disable()

	chips := container.New(layout.NewRowWrapLayout())
	for _, text := range suggestions {
		chips.Add(widget.NewButton(text, func() { send(text) }))
	}
	setVisible(chips, len(suggestions) > 0)
	buttons := container.NewHBox(c.stop, &widget.Button{Text: "Send", Icon: theme.MailSendIcon(), Importance: widget.HighImportance, OnTapped: submit})
	c.root = container.NewVBox(chips, container.NewBorder(nil, nil, nil, buttons, c.entry))
	return c
}

func (c *composer) update(snap *store.Snapshot) {
	// A turn that waits for a person leaves the store idle, and can still be stopped.
	_, open := snap.View().ActiveTurn()
	switch stoppable := open || snap.Status() == store.Busy; {
	case stoppable != c.stop.Disabled():
	case stoppable:
		c.stop.Enable()
	default:
		c.stop.Disable()
	}
}
