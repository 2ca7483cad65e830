package chat

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/view"
)

// maxValueLength keeps a tool's large input or output from burying the chat.
const maxValueLength = 400

// A partView is the widgets of one part, which later versions of it update.
type partView struct {
	object fyne.CanvasObject
	update func(reducer.Part)
}

func viewOf[P reducer.Part](object fyne.CanvasObject, update func(P)) partView {
	return partView{object, func(part reducer.Part) { update(part.(P)) }}
}

func newPartView(role reducer.Role, part reducer.Part) partView {
	switch part.(type) {
	case reducer.TextPart:
		return newTextView(role)
	case reducer.ReasoningPart:
		return newReasoningView()
	case reducer.ToolPart:
		return newToolView()
	case reducer.InteractionPart:
		return newInteractionView()
	default:
		return newFileView()
	}
}

func newTextView(role reducer.Role) partView {
	text := newLongText(paragraph)
	object := text.root
	if role == reducer.User {
		object = newBubble(text)
	}
	return viewOf(object, func(p reducer.TextPart) { text.setText(p.Text) })
}

func newReasoningView() partView {
	text := newLongText(func(block string) *widget.Label {
		label := paragraph(block)
		label.Importance, label.TextStyle.Italic = widget.LowImportance, true
		return label
	})
	rule := canvas.NewRectangle(theme.Color(theme.ColorNameInputBorder))
	rule.SetMinSize(fyne.NewSize(2, 0))
	return viewOf(container.NewBorder(nil, nil, inset(6, 0, rule), nil, text.root), func(p reducer.ReasoningPart) { text.setText(p.Text) })
}

func newFileView() partView {
	name := newLongText(paragraph)
	return viewOf(newBubble(name), func(p reducer.FilePart) { name.setText("File: " + cmp.Or(p.Filename, p.MediaType)) })
}

func newToolView() partView {
	name, state, input, output, request, failure := heading(""), caption(""), detail(""), detail(""), paragraph(""), paragraph("")
	failure.Importance = widget.DangerImportance
	header := container.NewBorder(nil, nil, nil, container.NewCenter(state), name)
	box := card(cardColor, lines(header, input, request, output, failure))
	return viewOf(box, func(p reducer.ToolPart) {
		name.SetText(cmp.Or(p.Label, p.Name))
		callBadge(p.State).showOn(state)
		setOptionalText(input, valueText("Input: ", cmp.Or(p.Input, event.JSON(p.InputText))))
		setOptionalText(output, valueText("Output: ", p.Output))
		setOptionalText(request, interactionText(p.Interaction()))
		setOptionalText(failure, clip(p.Error.Message, maxValueLength))
		setVisible(box, p.ShowsActivity() || p.Interaction() != nil)
		box.Refresh()
	})
}

// newInteractionView is the record of a request. Its controls are in [promptDock].
func newInteractionView() partView {
	text := paragraph("")
	return viewOf(card(cardColor, text), func(p reducer.InteractionPart) { text.SetText(interactionText(p.Interaction())) })
}

func valueText(prefix string, value event.JSON) string {
	if value == "" || value == "null" || value == "{}" {
		return ""
	}
	text, isString := value.Text()
	if !isString {
		text = string(value)
	}
	return prefix + clip(strings.TrimSpace(text), maxValueLength)
}

func interactionText(i *view.Interaction) string {
	switch {
	case i == nil:
		return ""
	case i.Status == view.StatusOpen:
		return i.Request.Prompt
	}
	return i.Request.Prompt + "  —  " + decisionText(i)
}

func decisionText(i *view.Interaction) string {
	if i.Request.Kind == event.RequestSignIn {
		return view.SignInEnding(i.Outcome)
	}
	for _, option := range i.Request.Options {
		if option.ID == i.Answer.OptionID {
			return option.Label
		}
	}
	return cmp.Or(i.Answer.Text, string(i.Outcome))
}
