package evefyne

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/storage"
	"github.com/evestore/evestore/ui"
)

const dialogWidth = 340

func (l *ChatList) showMenu(entry ui.Entry, beside fyne.CanvasObject) {
	window := windowOf(l)
	if window == nil {
		return
	}
	menu := fyne.NewMenu("",
		fyne.NewMenuItem(l.words.Rename, func() { l.askTitle(entry, window) }),
		fyne.NewMenuItem(l.words.Delete, func() { l.confirmDelete(entry, window) }),
	)
	widget.ShowPopUpMenuAtRelativePosition(menu, window.Canvas(), fyne.NewPos(0, beside.Size().Height), beside)
}

func (l *ChatList) askTitle(entry ui.Entry, window fyne.Window) {
	field := widget.NewEntry()
	field.SetText(entry.Title)
	form := dialog.NewForm(l.words.Rename, l.words.Rename, l.words.Cancel, []*widget.FormItem{{Text: l.words.Title, Widget: field}}, func(confirmed bool) {
		if title := field.Text; confirmed {
			l.run(func(ctx context.Context) error { return l.pool.Rename(ctx, l.caller, entry.ID, title) }, func() {})
		}
	}, window)
	field.OnSubmitted = func(string) { form.Submit() }
	form.Resize(fyne.NewSize(dialogWidth, form.MinSize().Height))
	form.Show()
	window.Canvas().Focus(field)
}

func (l *ChatList) confirmDelete(entry ui.Entry, window fyne.Window) {
	name := widget.NewLabel(entry.Name)
	name.Truncation = fyne.TextTruncateEllipsis
	confirm := dialog.NewCustomConfirm(l.words.ConfirmDelete, l.words.Delete, l.words.Cancel, name, func(confirmed bool) {
		if confirmed {
			l.delete(entry.ID)
		}
	}, window)
	confirm.SetConfirmImportance(widget.DangerImportance)
	confirm.Show()
}

func (l *ChatList) delete(id string) {
	l.run(func(ctx context.Context) error { return l.pool.Delete(ctx, l.caller, id) }, func() {})
	l.page.Chats = slices.DeleteFunc(slices.Clone(l.page.Chats), func(chat storage.Chat) bool { return chat.ID == id })
	if l.selected == id {
		l.chooseLatest()
	}
	l.draw()
}
