package chat

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/store"
)

// A header names the agent, and says what it does and how the connection stands.
type header struct {
	root                 *fyne.Container
	activity, connection *widget.Label
	reconnect            *widget.Button
}

func newHeader(agentName string, reconnect, newChat func()) *header {
	h := &header{activity: widget.NewLabel(""), connection: widget.NewLabel(""), reconnect: widget.NewButton("Reconnect", reconnect)}
	h.reconnect.Hide()
	status := container.NewHBox(h.activity, h.connection, h.reconnect, widget.NewButtonWithIcon("New chat", theme.ContentAddIcon(), newChat))
	h.root = panel(inset(8, 16, container.NewBorder(nil, nil, nil, status, heading(agentName))))
	return h
}

func (h *header) update(snap *store.Snapshot) {
	activityBadge(snap.View()).showOn(h.activity)
	connectionBadge(snap).showOn(h.connection)
	connection := snap.Connection()
	setVisible(h.reconnect, connection.State == store.Closed && connection.Err != nil)
}
