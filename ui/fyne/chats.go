package evefyne

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/store"
)

// Chats is a caller's list of chats beside the selected one. Where it is narrow, a
// button switches between the two.
type Chats struct {
	piece
	// Its pieces, for their methods.
	List *ChatList
	Chat *Chat

	rule  *widget.Separator
	panel *fyne.Container
	list  paneChoice

	// id is the chat that is on show, or being opened.
	id      string
	holding demand
}

// NewChats returns the chats of a pool that has storage.
func NewChats(pool *store.Pool, caller store.Caller, opts *Options) *Chats {
	c := &Chats{List: NewChatList(pool, caller, opts), Chat: NewChat(nil, opts), rule: widget.NewSeparator()}
	c.panel = arrangement{arrange: c.arrange, least: c.Chat.MinSize}.of(c.List, c.rule, c.Chat)
	c.holding.start = c.acquire
	c.List.OnSelected = c.open
	c.List.changed = c.drawTitle
	c.Chat.Notices.OnNewChat = c.List.NewChat
	c.Chat.header.chats.OnTapped = c.toggleList
	c.Chat.header.chats.Show()
	c.contain(&c.List.piece, &c.Chat.piece)
	c.extend(c, c.panel, c.followAll)
	return c
}

func (c *Chats) followAll() (stop func()) {
	stops := []func(){c.List.watching.hold(), c.holding.hold(), c.Chat.feed.listen(c.followID)}
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}

// followID keeps up with a new chat, which takes its session's id.
func (c *Chats) followID() {
	if id := c.Chat.feed.snap.Load().ChatID(); id != "" && id != c.id {
		c.id = id
		c.List.Select(id)
	}
}

func (c *Chats) drawTitle() {
	c.Chat.title = c.List.nameOf(c.id)
	if c.Chat.feed.store == nil && c.id == "" {
		c.Chat.feed.setProblem(c.List.problem) // the list may be out of view
	}
	c.Chat.draw()
}

func (c *Chats) open(id string) {
	if id != c.id || c.Chat.feed.store == nil {
		c.id = id
		c.Chat.SetStore(nil)
		c.holding.restart()
		c.drawTitle()
	}
	if !c.Chat.Visible() {
		c.list = ifThereIsRoom
		rearrange(c.panel)
	}
	c.Chat.Composer.Focus()
}

// acquire holds the chat's store until ctx ends.
func (c *Chats) acquire(ctx context.Context) {
	id := c.id
	if id == "" {
		return
	}
	f := c.Chat.feed
	go func() {
		s, release, err := c.List.pool.Acquire(ctx, c.List.caller, id)
		if err != nil {
			onLoop(ctx, func() { f.setProblem(f.opts.Words.Explain(err)) })
			return
		}
		defer release()
		if onLoop(ctx, func() { c.Chat.SetStore(s) }) {
			<-ctx.Done()
		}
	}()
}

func (c *Chats) toggleList() {
	c.list = opened
	if c.List.Visible() {
		c.list = closed
	}
	rearrange(c.panel)
}

func (c *Chats) arrange(size fyne.Size) {
	hasRoom := size.Width >= roomForPane
	showsList := c.list.shows(hasRoom)
	var left float32
	if hasRoom {
		line := c.Theme().Size(theme.SizeNameSeparatorThickness)
		put(c.List, 0, 0, paneWidth, size.Height)
		put(c.rule, paneWidth, 0, line, size.Height)
		if showsList {
			left = paneWidth + line
		}
	} else {
		put(c.List, 0, 0, size.Width, size.Height)
	}
	put(c.Chat, left, 0, size.Width-left, size.Height)
	showIf(showsList, c.List)
	showIf(showsList && hasRoom, c.rule)
	showIf(hasRoom || !showsList, c.Chat)
}
