package chat

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/reducer"
)

// estimatedRowHeight stands in for a message that has not been on screen yet.
const estimatedRowHeight = 60

// A messageList has widgets only for the messages in view, and stays at the end
// until the person scrolls away from it.
//
// widget.List does not fit: its RefreshItem and SetItemHeight update every visible
// row, and it does not tell when it is scrolled.
type messageList struct {
	widget.BaseWidget
	scroll  *container.Scroll
	content *fyne.Container

	items     []listItem
	height    float32 // of all items
	following bool
	arranging bool // tells the list's own scrolling from the person's
}

type listItem struct {
	message *reducer.Message
	height  float32
	row     *messageRow // nil while out of view
}

func newMessageList() *messageList {
	l := &messageList{following: true}
	l.content = container.New(listExtent{l})
	l.scroll = container.NewVScroll(l.content)
	l.scroll.OnScrolled = l.scrolled
	l.ExtendBaseWidget(l)
	return l
}

func (l *messageList) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(l.scroll)
}

func (l *messageList) Resize(size fyne.Size) {
	l.arranging = true
	l.BaseWidget.Resize(size)
	l.arrange()
}

func (l *messageList) apply(changes []reducer.MessageChange) {
	if len(changes) == 0 {
		return
	}
	for _, change := range changes {
		switch change.Kind {
		case reducer.Added:
			l.items = slices.Insert(l.items, change.Index, listItem{message: change.New, height: estimatedRowHeight})
		case reducer.Changed:
			l.items[change.Index].message = change.New
		case reducer.Removed:
			l.items = slices.Delete(l.items, change.Index, change.Index+1)
		}
	}
	l.arrange()
}

func (l *messageList) followEnd() {
	l.following = true
	l.arrange()
}

func (l *messageList) scrolled(offset fyne.Position) {
	if !l.arranging {
		l.following = offset.Y+l.Size().Height >= l.height-1
		l.arrange()
	}
}

// arrange gives rows to the items in view and takes them from the others.
func (l *messageList) arrange() {
	l.arranging = true
	defer func() { l.arranging = false }()
	if l.Size().Width <= 0 || l.Size().Height <= 0 {
		return
	}
	first, end, hidden := l.fill()

	var rows []fyne.CanvasObject
	l.height = 0
	for i := range l.items {
		item := &l.items[i]
		if i == first {
			l.scroll.Offset.Y = l.height + hidden
		}
		if first <= i && i < end {
			item.row.Move(fyne.NewPos(0, l.height))
			rows = append(rows, item.row)
		} else {
			item.row = nil
		}
		l.height += item.height
	}
	if len(rows) == 0 {
		l.scroll.Offset.Y = 0
	}
	l.content.Objects = rows
	l.scroll.Base.Refresh() // the scroller's own Refresh would refresh every row
	canvas.Refresh(l.content)
}

// fill measures outwards from the anchor until the view is covered. It returns the
// range of items in view, and how much of the first lies above it.
func (l *messageList) fill() (first, end int, hidden float32) {
	first, top := l.anchor()
	for first > 0 && top > 0 {
		first--
		top -= l.measure(first)
	}
	top = min(top, 0)
	bottom := top
	for end = first; end < len(l.items) && bottom < l.Size().Height; end++ {
		bottom += l.measure(end)
	}
	if !l.following && bottom < l.Size().Height { // the list shrank until its end came into view
		l.following = true
		return l.fill()
	}
	return first, end, -top
}

// anchor returns an item and where in the view its top must stay. It prefers one
// that is on screen, so that nothing jumps when an estimate above it is corrected.
func (l *messageList) anchor() (index int, top float32) {
	index, top = len(l.items), l.Size().Height
	if l.following {
		return index, top
	}
	var y float32
	for i, item := range l.items {
		itemTop := y - l.scroll.Offset.Y
		y += item.height
		switch {
		case itemTop+item.height <= 0:
		case itemTop >= l.Size().Height:
			return index, top
		case item.row != nil:
			return i, itemTop
		case i < index:
			index, top = i, itemTop
		}
	}
	return index, top
}

func (l *messageList) measure(index int) float32 {
	item := &l.items[index]
	if item.row == nil {
		item.row = newMessageRow()
	}
	item.height = item.row.show(item.message, l.Size().Width)
	return item.height
}

// listExtent gives the scroller the height of all items. The list places the rows.
type listExtent struct{ list *messageList }

func (e listExtent) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, e.list.height) }

func (listExtent) Layout([]fyne.CanvasObject, fyne.Size) {}
