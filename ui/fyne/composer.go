package evefyne

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/client"
)

// A Composer is where a person writes, attaches files, sends and stops. Enter sends,
// and Shift+Enter begins a line. Each chat has its own draft.
type Composer struct {
	piece
	feed *Feed

	entry              *messageEntry
	attach, stop, send *widget.Button
	chips              *fyne.Container
	chipScroll         *container.Scroll
	// resized is called when it needs another height.
	resized func()

	files []client.FilePart
	// reading counts the files that are not attached yet.
	reading int
	chat    chatKey
	drafts  drafts
	// stranded means that the draft cannot be sent where it is, and moves to the next chat.
	stranded bool
}

// NewComposer returns one that sends to a feed's store.
func NewComposer(f *Feed) *Composer {
	words := f.opts.Words
	c := &Composer{feed: f, resized: func() {}, chips: container.NewVBox()}
	c.entry = newMessageEntry(c.submit, func() { c.resized() })
	c.entry.SetPlaceHolder(words.Placeholder)
	c.attach = &widget.Button{Icon: theme.MailAttachmentIcon(), Importance: widget.LowImportance, OnTapped: c.chooseFile}
	showIf(f.opts.MaxUpload > 0, c.attach)
	c.stop = widget.NewButton(words.Stop, f.stopTurn)
	c.stop.Hide()
	c.chipScroll = container.NewVScroll(c.chips)
	c.chipScroll.Hide()
	c.send = &widget.Button{Text: words.Send, Importance: widget.HighImportance, OnTapped: c.submit}
	atBottom := func(object fyne.CanvasObject) fyne.CanvasObject { return container.NewVBox(layout.NewSpacer(), object) }
	row := container.NewBorder(c.chipScroll, nil, atBottom(c.attach), atBottom(container.NewHBox(c.stop, c.send)), c.entry)
	c.extend(c, container.NewPadded(row), func() func() { return f.listenToControls(c.draw) })
	return c
}

// SetText replaces the text of the draft.
func (c *Composer) SetText(text string) {
	c.draw()
	c.entry.SetText(text)
}

// Focus gives the text field the keyboard.
func (c *Composer) Focus() { focus(c.entry) }

func (c *Composer) draw() {
	f := c.feed
	now := keyOf(f.store)
	if !now.is(c.chat) {
		c.switchTo(now)
	}
	c.chat = now
	c.stranded = !f.takesInput()
	if c.canSend() {
		c.send.Enable()
	} else {
		c.send.Disable()
	}
	if stoppable := f.chat.Stoppable() != ""; stoppable != c.stop.Visible() {
		showIf(stoppable, c.stop)
		c.body.Refresh()
	}
}

func (c *Composer) canSend() bool { return c.feed.takesInput() && c.reading == 0 }

func (c *Composer) draft() draft { return draft{text: c.entry.Text, files: c.files} }

func (c *Composer) setDraft(d draft) {
	c.entry.SetText(d.text)
	c.setFiles(d.files)
}

func (c *Composer) switchTo(chat chatKey) {
	var carried draft
	if c.stranded {
		carried = c.draft()
	} else {
		c.drafts.keep(c.chat, c.draft())
	}
	c.setDraft(c.drafts.take(chat).plus(carried))
}

func (c *Composer) submit() {
	c.draw()
	d := c.draft()
	if d.isEmpty() || !c.canSend() {
		return
	}
	m := client.Text(strings.TrimSpace(d.text), d.files...)
	if err := m.Check(); err != nil {
		c.feed.setProblem(c.feed.opts.Words.Explain(err))
		return
	}
	chat := c.chat
	c.setDraft(draft{})
	c.feed.send(m, func() { c.addTo(chat, d) })
}

// addTo puts something before a chat's draft, whether or not that chat is on show.
func (c *Composer) addTo(chat chatKey, d draft) {
	if chat.is(c.chat) {
		c.setDraft(d.plus(c.draft()))
	} else {
		c.drafts.keep(chat, d.plus(c.drafts.take(chat)))
	}
}

func (c *Composer) setFiles(files []client.FilePart) {
	if len(files)+len(c.files) == 0 {
		return
	}
	c.files = files
	c.chips.RemoveAll()
	for i, file := range files {
		name := widget.NewLabel(file.Filename)
		name.Truncation = fyne.TextTruncateEllipsis
		size := widget.NewLabel(c.feed.opts.Words.Size(int64(len(file.Data))))
		remove := &widget.Button{Icon: theme.CancelIcon(), Importance: widget.LowImportance, OnTapped: func() {
			c.setFiles(slices.Delete(slices.Clone(files), i, i+1))
		}}
		c.chips.Add(container.NewBorder(nil, nil, remove, size, name))
	}
	const mostShown = 2.5
	height := c.chips.MinSize().Height
	c.chipScroll.SetMinSize(fyne.NewSize(0, min(height, height*mostShown/float32(max(len(files), 1)))))
	showIf(len(files) > 0, c.chipScroll)
	c.body.Refresh()
	c.resized()
}
