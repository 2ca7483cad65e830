package evefyne

import (
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// A messageEntry grows with its text, and submits on Enter.
type messageEntry struct {
	widget.Entry
	submit, resized func()
	rows            int
}

func newMessageEntry(submit, resized func()) *messageEntry {
	e := &messageEntry{submit: submit, resized: resized, rows: 1}
	e.MultiLine = true
	e.Wrapping = fyne.TextWrapWord
	e.ExtendBaseWidget(e)
	e.SetMinRowsVisible(e.rows)
	e.OnChanged = e.fit
	return e
}

// AcceptsTab lets Tab move the focus on.
func (*messageEntry) AcceptsTab() bool { return false }

func (e *messageEntry) TypedKey(key *fyne.KeyEvent) {
	isEnter := key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter
	if isEnter && !shiftIsDown() {
		e.submit()
		return
	}
	e.Entry.TypedKey(key)
}

func shiftIsDown() bool {
	keyboard, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return ok && keyboard.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
}

// fit guesses the rows, since an entry does not say how it has wrapped its text.
func (e *messageEntry) fit(text string) {
	const most, narrowLetter = 6, 0.56
	th := e.Theme()
	perRow := max(int((e.Size().Width-2*th.Size(theme.SizeNameInnerPadding))/(narrowLetter*th.Size(theme.SizeNameText))), 8)
	rows := 0
	for line := range strings.SplitSeq(text, "\n") {
		rows = min(rows+1+utf8.RuneCountInString(line)/perRow, most)
	}
	if rows != e.rows {
		e.rows = rows
		e.SetMinRowsVisible(rows)
		e.resized()
	}
}
