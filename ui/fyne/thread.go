package evefyne

import (
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

// The ids here are unique in the chat, and name what is unfolded.

func (m *Messages) threadNode(id string, thread ui.Thread) sheet.Node {
	return sheet.Node{Key: "thread", Len: thread.Len(), Child: func(i int) sheet.Node {
		message := thread.Message(i)
		return m.messageNode(id+"/"+message.ID, message)
	}}
}

func (m *Messages) messageNode(id string, message ui.Message) sheet.Node {
	return sheet.Node{Key: "message " + message.ID, Len: message.Len() + 2, Child: func(i int) sheet.Node {
		switch i {
		case 0:
			return sheet.Leaf("gap", true, func(p *sheet.Pen) { p.Gap(1.5) })
		case message.Len() + 1:
			return m.footerNode(id, message)
		}
		part := message.Part(i - 1)
		return m.partNode(id+"/"+part.Key, part)
	}}
}

func (m *Messages) partNode(id string, part ui.Part) sheet.Node {
	text := sheet.Markdown{Text: part.Text, Streaming: part.Streaming, Image: m.feed.opts.Words.Image}
	switch part.Kind {
	case ui.PlainText:
		return sheet.Leaf(part.Key, part.Text, func(p *sheet.Pen) { p.Bubble(plain(part.Text)) })
	case ui.Markdown:
		return sheet.Prose(part.Key, text)
	case ui.Reasoning:
		return m.reasoningNode(id, part.Key, text)
	case ui.FilePart:
		return sheet.Leaf(part.Key, part.File, func(p *sheet.Pen) {
			p.Bubble(sheet.Span{Text: part.File.Name, Link: part.File.Link}, aside("  "+part.File.Size))
		})
	case ui.CallPart:
		return m.callNode(id, part)
	case ui.DecisionPart:
		return sheet.Leaf(part.Key, part.Decision, func(p *sheet.Pen) { writeDecision(p, part.Decision) })
	case ui.Hidden:
	}
	return sheet.Node{Key: part.Key}
}

func writeDecision(p *sheet.Pen, decision ui.Decision) {
	if decision.Outcome == "" {
		return
	}
	outcome := bold(decision.Outcome)
	outcome.Scale = small
	p.Text(aside(decision.Prompt+"  "), outcome)
}

// A fold is a row that shows or hides what belongs to it.
type fold struct {
	name, badge sheet.Span
	open        bool
}

func (m *Messages) writeFold(p *sheet.Pen, id string, f fold) {
	p.Row(sheet.Row{Name: f.name, Badge: f.badge, Icon: foldIcon(f.open), OnTapped: func() { m.toggle(id) }})
}

func (m *Messages) reasoningNode(id, key string, text sheet.Markdown) sheet.Node {
	words := m.feed.opts.Words
	f := fold{name: sheet.Span{Text: words.Reasoning, Ink: sheet.Muted}, open: m.unfolded[id]}
	if text.Streaming {
		f.badge = badge(ui.Status{Text: words.Working, Tone: ui.Busy})
	}
	heading := sheet.Leaf("heading", f, func(p *sheet.Pen) { m.writeFold(p, id, f) })
	if !f.open {
		return sheet.Group(key, heading)
	}
	text.Ink = sheet.Muted
	inside := sheet.Prose("text", text)
	inside.Nested = true
	return sheet.Group(key, heading, inside)
}

type footer struct {
	result               string
	ending, status       ui.Status
	canRetry, canDiscard bool
	canCopy, copied      bool
}

func (m *Messages) footerNode(id string, message ui.Message) sheet.Node {
	f := footer{
		result:     message.Result,
		ending:     message.Ending,
		status:     message.Status,
		canRetry:   message.CanRetry,
		canDiscard: message.CanDiscard,
		canCopy:    message.CanCopy() || message.CanDiscard,
		copied:     m.copied == id,
	}
	// The section may outlive this snapshot, and should not keep it.
	messageID := message.ID
	return sheet.Leaf("footer", f, func(p *sheet.Pen) {
		if f.result != "" {
			p.Code(f.result)
		}
		writeNotice(p, f.ending)
		if f.status.Text != "" {
			p.Trailing(badge(f.status))
		}
		if f.status.Detail != "" {
			p.Trailing(aside(f.status.Detail))
		}
		var text string
		if f.canCopy {
			text = message.Text()
		}
		p.Buttons(m.buttonsOf(f, messageID, func() { m.copy(id, text) })...)
	})
}

func (m *Messages) buttonsOf(f footer, messageID string, copyText func()) (buttons []sheet.Button) {
	words := m.feed.opts.Words
	if f.canRetry {
		buttons = append(buttons, sheet.Button{Name: "retry", Label: words.Retry, OnTapped: func() { m.feed.retry(messageID) }})
	}
	if f.canDiscard {
		buttons = append(buttons, sheet.Button{Name: "discard", Label: words.Discard, OnTapped: func() { m.feed.discard(messageID) }})
	}
	if !f.canCopy {
		return buttons
	}
	button := sheet.Button{Name: "copy", Icon: theme.ContentCopyIcon(), Importance: widget.LowImportance, OnTapped: copyText}
	if f.copied {
		button.Icon = theme.ConfirmIcon()
		button.Label = words.Copied
	}
	return append(buttons, button)
}
