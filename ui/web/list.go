package web

import (
	"context"
	"html/template"
	"time"

	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
)

// listPatience is how long storage may hold a page up.
const listPatience = 2 * time.Second

type listing struct {
	page storage.Page
	err  error
}

type listData struct {
	scope
	Entries []listEntry
	// More is the address of the next page, if there is one.
	More   string
	Failed bool
}

type listEntry struct {
	ui.Entry
	ElementID, Link string
	IsCurrent       bool
}

func (v *visit) listAfter(ctx context.Context, after string) template.HTML {
	if !v.pool.HasStorage() {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	var list listing
	list.page, list.err = v.pool.Chats(ctx, v.who, storage.ListOptions{After: after})
	return template.HTML(v.renderList(list).html)
}

func (v *visit) renderList(list listing) shell {
	data := listData{scope: v.scopeAt(v.place).with("eve-list"), Failed: list.err != nil}
	for _, chat := range list.page.Chats {
		data.Entries = append(data.Entries, listEntry{
			Entry:     v.opts.Words.Entry(chat),
			ElementID: childID("list", chat.ID),
			Link:      v.at(chat.ID).pageURL(),
			IsCurrent: chat.ID == v.chat,
		})
	}
	if list.page.Next != "" {
		data.More = v.pageURL("chats-after", list.page.Next) + "#eve-list"
	}
	return shell{id: data.ID, html: data.element("list", data)}
}

type headingData struct {
	scope
	Title string
	// CanEdit means that the chat can be renamed and deleted.
	CanEdit  bool
	MaxTitle int
}

func (v *visit) renderHeading(title string) shell {
	const longestCharacter = 4
	data := headingData{scope: v.scopeAt(v.place).with("eve-heading"), Title: title, MaxTitle: storage.MaxText / longestCharacter}
	data.CanEdit = v.chat != "" && title != "" && v.pool.HasStorage()
	return shell{id: data.ID, html: data.element("heading", data)}
}

func (v *visit) titleOf(ctx context.Context, snap *store.Snapshot) string {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	if chat, err := v.pool.Chat(ctx, v.who, snap.ChatID()); err == nil && chat.Title != "" {
		return chat.Title
	}
	return ui.Of(snap, v.opts.Words).Title()
}
