package evefyne

import (
	"slices"
	"strconv"

	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// Notices says what is wrong, and that a chat is over. It has no height while all is well.
type Notices struct {
	dock
	// OnNewChat is what the button of a chat that is over does. By default it calls the
	// store's NewSession, which a pool's stores refuse.
	OnNewChat func()

	feed *Feed
}

// NewNotices returns those of a feed.
func NewNotices(f *Feed) *Notices {
	n := &Notices{feed: f}
	n.extend(n, f, n.draw)
	return n
}

func (n *Notices) draw() {
	f := n.feed
	notices := f.chat.Notices()
	problem := ui.Status{Text: f.problem, Tone: ui.Bad}
	if f.problem != "" && !slices.Contains(notices, problem) {
		notices = append(notices, problem)
	}
	var nodes []sheet.Node
	for i, notice := range notices {
		nodes = append(nodes, sheet.Leaf(strconv.Itoa(i), notice, func(p *sheet.Pen) { writeNotice(p, notice) }))
	}
	switch {
	case !f.chat.TakesInput():
		ending := f.chat.Ending()
		nodes = append(nodes, sheet.Leaf("ending", ending, func(p *sheet.Pen) { n.writeEnding(p, ending) }))
	case f.chat.Connection().Tone == ui.Bad:
		nodes = append(nodes, sheet.Leaf("reconnect", true, func(p *sheet.Pen) {
			p.Gap(1)
			p.Buttons(sheet.Button{Name: "retry", Label: f.opts.Words.Retry, OnTapped: f.reconnect})
		}))
	}
	n.setRoot(sheet.Group("", nodes...))
}

func (n *Notices) writeEnding(p *sheet.Pen, ending ui.Status) {
	p.Box(toneInks[ending.Tone], func(p *sheet.Pen) {
		writeStatus(p, ending)
		p.Gap(1.5)
		p.Buttons(sheet.Button{Name: "new", Label: n.feed.opts.Words.NewChat, Importance: widget.HighImportance, OnTapped: n.newChat})
	})
}

func (n *Notices) newChat() {
	if n.OnNewChat != nil {
		n.OnNewChat()
	} else {
		n.feed.store.NewSession()
	}
}
