package evefyne

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/fyne/internal/sheet"
)

const small = 0.87

var toneInks = map[ui.Tone]sheet.Ink{
	ui.Plain: sheet.Muted, ui.Busy: sheet.Accent, ui.Waiting: sheet.Warning, ui.Good: sheet.Good, ui.Bad: sheet.Bad,
}

func plain(text string) sheet.Span { return sheet.Span{Text: text} }

func bold(text string) sheet.Span { return sheet.Span{Text: text, Style: fyne.TextStyle{Bold: true}} }

func aside(text string) sheet.Span { return sheet.Span{Text: text, Ink: sheet.Muted, Scale: small} }

func badge(status ui.Status) sheet.Span {
	return sheet.Span{Text: status.Text, Ink: toneInks[status.Tone], Scale: small}
}

// writeIfAny writes a paragraph unless it is empty.
func writeIfAny(p *sheet.Pen, span sheet.Span) {
	if span.Text != "" {
		p.Text(span)
	}
}

func writeStatus(p *sheet.Pen, status ui.Status) {
	if status.Text == "" {
		return
	}
	heading := bold(status.Text)
	heading.Ink = toneInks[status.Tone]
	p.Text(heading)
	writeIfAny(p, plain(status.Detail))
}

// writeNotice writes a status in a box of its tone.
func writeNotice(p *sheet.Pen, status ui.Status) {
	if status.Text != "" {
		p.Box(toneInks[status.Tone], func(p *sheet.Pen) { writeStatus(p, status) })
	}
}

func foldIcon(open bool) fyne.Resource {
	if open {
		return theme.MenuDropDownIcon()
	}
	return theme.MenuExpandIcon()
}
