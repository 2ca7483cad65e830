package evefyne

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// Requests shows what a person is being asked, by the agent or by one nested in it, and
// takes the answers. It has no height while there is nothing.
//
// When one is answered or withdrawn, another may take its place under the pointer. So
// the second click of a double click answers nothing, and nor does a click in the half
// second after the requests have changed.
type Requests struct {
	dock
	feed *Feed

	store *store.Store
	shown []ui.Request
	// typed has the answers that are being written.
	typed                 map[string]string
	changedAt, answeredAt time.Time
}

const readingTime = 500 * time.Millisecond

// NewRequests returns those of a feed.
func NewRequests(f *Feed) *Requests {
	r := &Requests{feed: f, typed: map[string]string{}}
	r.extend(r, f, r.draw)
	return r
}

func (r *Requests) draw() {
	requests := r.feed.chat.Requests()
	if r.store != r.feed.store {
		r.store = r.feed.store
		r.sheet.Reset()
	}
	if !slices.EqualFunc(requests, r.shown, func(a, b ui.Request) bool { return a.ID == b.ID && a.Status == b.Status }) {
		r.changedAt = time.Now()
	}
	r.shown = requests
	r.setRoot(sheet.Node{Len: len(requests), Child: func(i int) sheet.Node { return r.requestNode(requests[i]) }})
}

func (r *Requests) requestNode(request ui.Request) sheet.Node {
	// The rest of a request is as it was asked.
	type content struct {
		asker, task string
		status      ui.Status
	}
	return sheet.Leaf(request.ID, content{asker: request.Asker, task: request.Task, status: request.Status}, func(p *sheet.Pen) {
		p.Box(sheet.Warning, func(p *sheet.Pen) {
			r.writeQuestion(p, request)
			r.writeAnswers(p, request)
		})
	})
}

func (r *Requests) writeQuestion(p *sheet.Pen, request ui.Request) {
	if request.Asker != "" {
		asker := bold(request.Asker + "  ")
		asker.Scale = small
		p.Text(asker, aside(request.Task))
	}
	writeIfAny(p, aside(request.Title))
	p.Text(bold(request.Prompt))
	if request.About != "" {
		p.Code(request.About)
	}
	writeIfAny(p, plain(request.Instructions))
	if request.Code != "" {
		p.Text(plain(r.feed.opts.Words.YourCode+" "), sheet.Span{Text: request.Code, Style: fyne.TextStyle{Monospace: true}, Tinted: true})
	}
	for _, option := range request.Options {
		if option.Description != "" || !p.Fits(option.Label) {
			p.Text(plain(option.Label+"  "), aside(option.Description))
		}
	}
	writeStatus(p, request.Status)
}

var importances = map[string]widget.Importance{"primary": widget.HighImportance, "danger": widget.DangerImportance}

func (r *Requests) writeAnswers(p *sheet.Pen, request ui.Request) {
	var buttons []sheet.Button
	if request.Link != "" {
		// A button's label does not say where it leads.
		p.Text(sheet.Span{Text: hostOf(request.Link), Link: request.Link, Scale: small})
		link := sheet.Button{Name: "link", Label: request.LinkLabel, OnTapped: r.guarded(func() { sheet.Open(request.Link) })}
		if len(request.Options) == 0 {
			link.Importance = widget.HighImportance
		}
		buttons = append(buttons, link)
	}
	for i, option := range request.Options {
		choose := func() { r.feed.answer(event.Answer{InteractionID: request.ID, OptionID: option.ID}) }
		buttons = append(buttons, sheet.Button{
			Name:       fmt.Sprint("option ", i),
			Label:      option.Label,
			Importance: importances[option.Style],
			OnTapped:   r.guarded(choose),
		})
	}
	if len(buttons) > 0 {
		p.Gap(1.5)
		p.Buttons(buttons...)
	}
	if request.TakesText {
		p.Gap(1.5)
		p.Object(sheet.Keep(p, "text", func() *fyne.Container { return r.answerField(request.ID) }))
	}
}

func (r *Requests) answerField(id string) *fyne.Container {
	words := r.feed.opts.Words
	entry := widget.NewEntry()
	entry.SetPlaceHolder(words.AnswerPlaceholder)
	entry.SetText(r.typed[id])
	entry.OnChanged = func(text string) { r.typed[id] = text }
	submit := func() {
		if text := strings.TrimSpace(entry.Text); text != "" {
			r.feed.answer(event.Answer{InteractionID: id, Text: text})
		}
	}
	entry.OnSubmitted = func(string) { submit() } // the focus does not move by itself
	return container.NewBorder(nil, nil, nil, widget.NewButton(words.Answer, r.guarded(submit)), entry)
}

func (r *Requests) guarded(act func()) func() {
	return func() {
		switch {
		case time.Since(r.answeredAt) < readingTime:
		case time.Since(r.changedAt) < readingTime:
			r.feed.setProblem(r.feed.opts.Words.RequestsChanged)
		default:
			r.answeredAt = time.Now()
			act()
		}
	}
}

func hostOf(link string) string {
	address, err := url.Parse(link)
	if err != nil || address.Host == "" {
		return link
	}
	return address.Host
}
