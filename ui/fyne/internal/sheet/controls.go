package sheet

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// A Row is a name and a badge, which never overlap. What does not fit is left out.
type Row struct {
	Name, Badge Span
	// Icon makes a button at its start, by which the keyboard taps it too.
	Icon     fyne.Resource
	OnTapped func()
	// Trail is a small button at its end.
	Trail    *widget.Button
	Selected bool
}

// Row writes one.
func (p *Pen) Row(row Row) {
	side := p.look.fontOf(Span{}).height + 3*p.look.pad
	left := p.left
	right := p.right
	var slots []slot
	if row.Icon != nil {
		button := p.IconButton("row", row.Icon, row.OnTapped)
		slots = append(slots, slot{object: p.sheet.themed(button), x: left, width: side})
		left += side
	}
	if row.Trail != nil {
		right -= side
		slots = append(slots, slot{object: p.sheet.themed(row.Trail), x: right, width: side})
	} else {
		right -= p.look.pad
	}

	const leastShare = 0.45 // of the room, for a name that needs it
	room := right - left - 2*p.look.pad
	nameWidth := min(p.look.fontOf(row.Name).estimate(row.Name.Text), room*leastShare)
	badge := p.look.shortened(row.Badge, room-nameWidth)
	badgeWidth := p.look.fontOf(badge).measure(badge.Text)
	runs := p.separator("\n")
	runs = append(runs, p.pinned(p.look.shortened(row.Name, room-badgeWidth), left))
	if badge.Text != "" {
		runs = append(runs, p.separator(" ")...)
		runs = append(runs, p.pinned(badge, right-badgeWidth))
	}

	l := p.lineOf(runs)
	l.baseline += (side - l.height) / 2
	l.height = side
	l.slots = slots
	l.tapped = row.OnTapped
	if row.Selected {
		l.bands = []band{{left: p.left, right: p.right, color: p.look.tint[Accent]}}
	}
	p.add(l)
}

func (p *Pen) pinned(span Span, x float32) run {
	return run{Span: span, font: p.look.fontOf(span), at: p.take(span.Text), pinned: true, x: x}
}

// IconButton returns the leaf's quiet button of that name.
func (p *Pen) IconButton(name string, icon fyne.Resource, tapped func()) *widget.Button {
	button := Keep(p, name, func() *widget.Button { return &widget.Button{Icon: icon, Importance: widget.LowImportance} })
	button.OnTapped = tapped
	if button.Icon != icon {
		button.SetIcon(icon)
	}
	return button
}

// A Button is one in a line of them.
type Button struct {
	// Name is unique in the leaf.
	Name, Label string
	Icon        fyne.Resource
	Importance  widget.Importance
	OnTapped    func()
}

// Fits reports whether a button would show all of a label.
func (p *Pen) Fits(label string) bool { return p.labelOf(label) == label }

func (p *Pen) labelOf(label string) string {
	return p.look.shortened(Span{Text: label, Style: fyne.TextStyle{Bold: true}}, p.right-p.left-6*p.look.pad).Text
}

// Buttons writes them side by side, on as many lines as they need.
func (p *Pen) Buttons(buttons ...Button) {
	var l line
	x := p.left
	for _, b := range buttons {
		button := Keep(p, b.Name, func() *widget.Button { return new(widget.Button) })
		button.OnTapped = b.OnTapped
		button.Icon = b.Icon
		button.Importance = b.Importance
		button.SetText(p.labelOf(b.Label))
		size := button.MinSize()
		if len(l.slots) > 0 && x+size.Width > p.right {
			p.add(l)
			p.Gap(1)
			l = line{}
			x = p.left
		}
		l.at = p.end
		l.height = size.Height
		l.slots = append(l.slots, slot{object: p.sheet.themed(button), x: x, width: min(size.Width, p.right-x)})
		x += size.Width + 2*p.look.pad
	}
	if len(l.slots) > 0 {
		p.add(l)
	}
}

// Object gives one the whole width, and the height that it asks for.
func (p *Pen) Object(object fyne.CanvasObject) {
	object = p.sheet.themed(object)
	// Text that wraps knows its height only once it has its width.
	object.Resize(fyne.NewSize(p.right-p.left, object.MinSize().Height))
	p.add(line{at: p.end, fitted: object, slots: []slot{{object: object, x: p.left, width: p.right - p.left}}})
}
