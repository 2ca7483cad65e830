package chat

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

// A Window shows a [Session].
type Window struct {
	fyne.Window
	session *Session

	header   *header
	messages *messageList
	welcome  *widget.Label
	agents   *agentPane
	banner   *banner
	prompts  *promptDock
	composer *composer
}

// NewWindow returns a window that follows the session until that is closed.
func NewWindow(app fyne.App, session *Session) *Window {
	app.Settings().SetTheme(darkTheme{theme.DefaultTheme()})
	w := &Window{Window: app.NewWindow("eve chat"), session: session}
	var suggestions []string
	if session.demo != nil {
		suggestions = demoSuggestions
	}
	w.header = newHeader(session.agentName, session.reconnect, w.newChat)
	w.messages, w.agents, w.banner = newMessageList(), newAgentPane(), newBanner()
	w.welcome = &widget.Label{Text: "Send a message to begin.", Importance: widget.LowImportance}
	w.prompts = newPromptDock(session.answer)
	w.composer = newComposer(suggestions, w.send, session.stop)

	w.SetPadded(false)
	w.SetContent(w.layOut())
	w.Resize(fyne.NewSize(1040, 720))
	w.Canvas().Focus(w.composer.entry)

	go Follow(session.ctx, session.store, w.draw)
	go w.showProblems()
	return w
}

func (w *Window) layOut() fyne.CanvasObject {
	footer := container.New(layout.NewCustomPaddedVBoxLayout(8), w.banner.root, w.prompts.root, w.composer.root)
	conversation := container.NewStack(inset(4, 0, w.messages), container.NewCenter(w.welcome))
	split := container.NewHSplit(container.NewBorder(nil, inset(10, 16, footer), nil, nil, conversation), w.agents.root)
	split.Offset = 0.66
	return container.NewBorder(w.header.root, nil, nil, nil, split)
}

func (w *Window) draw(snap *store.Snapshot, changes reducer.Changes) {
	w.messages.apply(changes.Messages)
	if len(changes.Agents) > 0 {
		w.agents.update(snap)
	}
	setVisible(w.welcome, snap.Messages().Len() == 0)
	w.header.update(snap)
	w.banner.update(snap)
	w.prompts.update(snap.View())
	w.composer.update(snap)
}

func (w *Window) showProblems() {
	for {
		select {
		case err := <-w.session.problems:
			fyne.DoAndWait(func() { w.banner.report(err) })
		case <-w.session.ctx.Done():
			return
		}
	}
}

func (w *Window) send(text string) {
	w.session.send(text)
	w.startAfresh()
}

func (w *Window) newChat() {
	w.session.newChat()
	w.startAfresh()
}

// startAfresh puts away the last failure and gets ready for what comes next.
func (w *Window) startAfresh() {
	w.banner.dismiss()
	w.messages.followEnd()
	w.Canvas().Focus(w.composer.entry)
}
