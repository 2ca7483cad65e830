package evefyne

import (
	"context"
	"errors"
	"slices"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// A ChatList lists a caller's chats in a pool that has storage, and lets a person make,
// rename and delete them. It selects the latest at first, and makes one if there is none.
type ChatList struct {
	piece
	// OnSelected gets the id of the chat to show, for [store.Pool.Acquire].
	OnSelected func(id string)

	pool   *store.Pool
	caller store.Caller
	words  *ui.Words
	sheet  *sheet.Sheet

	watching demand
	// after is the cursor of the page on show.
	after    string
	page     storage.Page
	selected string
	creating bool
	problem  string
	// changed is called after each drawing.
	changed func()
}

const chatsOnAPage = 200

// NewChatList returns a caller's list. Of opts it uses the words.
func NewChatList(pool *store.Pool, caller store.Caller, opts *Options) *ChatList {
	l := &ChatList{pool: pool, caller: caller, words: opts.withDefaults().Words, sheet: sheet.New(), changed: func() {}}
	l.sheet.Margin = 1
	l.watching.start = l.watch
	create := widget.NewButtonWithIcon(l.words.NewChat, theme.ContentAddIcon(), l.NewChat)
	l.extend(l, container.NewBorder(container.NewPadded(create), nil, nil, nil, l.sheet), l.watching.hold)
	return l
}

func (l *ChatList) watch(ctx context.Context) {
	pages := l.pool.WatchChats(ctx, l.caller, storage.ListOptions{After: l.after, Limit: chatsOnAPage})
	go func() {
		for page, err := range pages {
			if !onLoop(ctx, func() { l.take(page, err) }) {
				return
			}
		}
	}()
}

func (l *ChatList) take(page storage.Page, err error) {
	if err != nil {
		l.report(err)
		return
	}
	l.page = page
	l.problem = ""
	if l.selected == "" {
		l.chooseLatest()
	}
	l.draw()
}

func (l *ChatList) report(err error) {
	l.problem = l.words.StorageDown
	if errors.Is(err, storage.ErrNotFound) || errors.Is(err, storage.ErrInvalid) {
		l.problem = l.words.Explain(err)
	}
	l.draw()
}

// Select marks a chat. It does not call OnSelected. A new chat gets another id with its
// session, which [store.Snapshot.ChatID] then has.
func (l *ChatList) Select(id string) {
	if l.selected != id {
		l.selected = id
		l.draw()
	}
}

func (l *ChatList) choose(id string) {
	l.Select(id)
	if l.OnSelected != nil {
		l.OnSelected(id)
	}
}

func (l *ChatList) chooseLatest() {
	if len(l.page.Chats) > 0 {
		l.choose(l.page.Chats[0].ID)
	} else {
		l.NewChat()
	}
}

// NewChat selects an empty chat, and makes one if there is none.
func (l *ChatList) NewChat() {
	if l.after != "" {
		l.turnTo("")
	}
	isEmpty := func(chat storage.Chat) bool { return chat.Summary == storage.Summary{ActiveAt: chat.ActiveAt} }
	if i := slices.IndexFunc(l.page.Chats, isEmpty); i >= 0 {
		l.choose(l.page.Chats[i].ID)
		return
	}
	if l.creating {
		return
	}
	l.creating = true
	var id string
	l.run(func(ctx context.Context) (err error) {
		id, err = l.pool.Create(ctx, l.caller, "")
		return err
	}, func() {
		l.creating = false
		if id != "" {
			l.choose(id)
		}
	})
}

// run carries a command out on another goroutine, and then calls done on Fyne's.
func (l *ChatList) run(command func(context.Context) error, done func()) {
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), commandPatience)
		defer cancel()
		err := command(ctx)
		onLoop(context.Background(), func() {
			done()
			if err != nil {
				l.report(err)
			}
		})
	}()
}

func (l *ChatList) turnTo(after string) {
	l.after = after
	l.sheet.Reset()
	l.watching.restart()
}

// nameOf is empty for a chat that has no title, or is on another page.
func (l *ChatList) nameOf(id string) string {
	if i := slices.IndexFunc(l.page.Chats, func(chat storage.Chat) bool { return chat.ID == id }); i >= 0 {
		return l.page.Chats[i].Title
	}
	return ""
}

func (l *ChatList) draw() {
	chats := l.page.Chats
	problem := ui.Status{Text: l.problem, Tone: ui.Bad}
	l.sheet.SetRoot(sheet.Node{Len: len(chats) + 2, Child: func(i int) sheet.Node {
		switch i {
		case 0:
			return sheet.Leaf("problem", problem, func(p *sheet.Pen) { writeNotice(p, problem) })
		case len(chats) + 1:
			return sheet.Leaf("pages", [...]string{l.after, l.page.Next}, l.writePages)
		}
		return l.entryNode(l.words.Entry(chats[i-1]))
	}})
	l.changed()
}

func (l *ChatList) writePages(p *sheet.Pen) {
	var buttons []sheet.Button
	if l.after != "" {
		buttons = append(buttons, sheet.Button{Name: "newer", Label: l.words.NewerChats, OnTapped: func() { l.turnTo("") }})
	}
	if next := l.page.Next; next != "" {
		buttons = append(buttons, sheet.Button{Name: "older", Label: l.words.MoreChats, OnTapped: func() { l.turnTo(next) }})
	}
	p.Gap(1)
	p.Buttons(buttons...)
}

func (l *ChatList) entryNode(entry ui.Entry) sheet.Node {
	type content struct {
		name     string
		status   ui.Status
		selected bool
	}
	c := content{name: entry.Name, status: entry.Status, selected: entry.ID == l.selected}
	return sheet.Leaf("chat "+entry.ID, c, func(p *sheet.Pen) {
		var more *widget.Button
		more = p.IconButton("more", theme.MoreVerticalIcon(), func() { l.showMenu(entry, more) })
		p.Row(sheet.Row{
			Name:     plain(c.name),
			Badge:    badge(c.status),
			Icon:     theme.MailComposeIcon(),
			Trail:    more,
			Selected: c.selected,
			OnTapped: func() { l.choose(entry.ID) },
		})
	})
}
