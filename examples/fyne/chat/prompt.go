package chat

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

var promptTitles = map[event.RequestKind]string{
	event.RequestApproval: "Approval needed",
	event.RequestQuestion: "Question",
	event.RequestSignIn:   "Sign in",
	event.RequestBudget:   "Budget reached",
}

// A promptDock holds the controls for one of the root's open requests. Those of
// children are among them, relayed, since only the root takes answers. It sits
// outside the list so that a request cannot scroll out of sight.
type promptDock struct {
	root   *fyne.Container
	title  *widget.Label
	next   *widget.Button
	body   *fyne.Container
	answer func(event.Answer)

	waiting []view.Interaction
	shownID string
}

func newPromptDock(answer func(event.Answer)) *promptDock {
	d := &promptDock{title: heading(""), body: container.NewVBox(), answer: answer}
	d.title.Importance = widget.WarningImportance
	d.next = &widget.Button{Importance: widget.LowImportance, OnTapped: func() { d.show((d.shownIndex() + 1) % len(d.waiting)) }}
	d.root = card(cardColor, inset(4, 0, lines(container.NewBorder(nil, nil, nil, d.next, d.title), d.body)))
	d.root.Hide()
	return d
}

func (d *promptDock) update(root *view.View) {
	d.waiting = slices.DeleteFunc(root.OpenInteractions(view.InteractionFilter{}), view.Interaction.Answered)
	setVisible(d.root, len(d.waiting) > 0)
	if len(d.waiting) == 0 {
		d.shownID = ""
		return
	}
	d.show(max(d.shownIndex(), 0))
}

func (d *promptDock) shownIndex() int {
	return slices.IndexFunc(d.waiting, func(i view.Interaction) bool { return i.InteractionID == d.shownID })
}

func (d *promptDock) show(index int) {
	setVisible(d.next, len(d.waiting) > 1)
	if text := fmt.Sprintf("%d of %d  ›", index+1, len(d.waiting)); text != d.next.Text {
		d.next.SetText(text)
	}
	i := d.waiting[index]
	if i.InteractionID == d.shownID {
		return // keeps a half-typed answer
	}
	d.shownID = i.InteractionID
	d.title.SetText(cmp.Or(i.Request.Title, promptTitles[i.Request.Kind], "Request"))
	d.body.Objects = []fyne.CanvasObject{boundedHeight(promptDetails(i)), inset(2, 8, d.controls(i))}
	d.root.Refresh()
}

// promptDetails clips nothing: a person must be able to read all that they approve.
func promptDetails(i view.Interaction) *fyne.Container {
	request := i.Request
	details := lines(paragraph(request.Prompt))
	if request.Kind == event.RequestApproval && i.Call.Name != "" {
		details.Add(detail(i.Call.Name + " " + string(i.Call.Input)))
	}
	for _, option := range request.Options {
		if option.Description != "" {
			details.Add(detail(option.Label + ": " + option.Description))
		}
	}
	if request.SignIn.Instructions != "" {
		details.Add(paragraph(request.SignIn.Instructions))
	}
	if request.SignIn.UserCode != "" {
		details.Add(paragraph("Code: " + request.SignIn.UserCode))
	}
	return details
}

func (d *promptDock) controls(i view.Interaction) *fyne.Container {
	choices := container.New(layout.NewRowWrapLayout())
	for _, option := range i.Request.Options {
		choices.Add(&widget.Button{Text: clip(option.Label, 48), Importance: optionImportance(option), OnTapped: func() {
			d.answer(event.Answer{InteractionID: i.InteractionID, OptionID: option.ID})
		}})
	}
	if link := webLink(cmp.Or(i.Request.SignIn.URL, i.Request.Link.URL)); link != nil {
		// The host is the label, so that the agent cannot disguise where it leads.
		choices.Add(widget.NewHyperlink("Open "+link.Host, link))
	}
	controls := container.NewVBox(choices)
	if takesText(i.Request) {
		entry := widget.NewEntry()
		entry.PlaceHolder = "Type an answer and press Enter"
		entry.OnSubmitted = func(text string) {
			if text = strings.TrimSpace(text); text != "" {
				d.answer(event.Answer{InteractionID: i.InteractionID, Text: text})
			}
		}
		controls.Add(entry)
	}
	return controls
}

func optionImportance(option event.Option) widget.Importance {
	switch {
	case option.Style == "danger":
		return widget.DangerImportance
	case option.Style == "primary", option.ID == "approve":
		return widget.HighImportance
	}
	return widget.MediumImportance
}

func takesText(r event.Request) bool {
	return r.AllowFreeform.Value || r.Kind == event.RequestQuestion && len(r.Options) == 0
}

// webLink returns nil unless address is for a browser. Other schemes can open files
// and start programs.
func webLink(address string) *url.URL {
	link, err := url.Parse(address)
	if err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https" {
		return nil
	}
	return link
}
