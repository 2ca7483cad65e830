package sheet

import (
	"image/color"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Ink is a colour of the theme, made legible for text and faint for a background.
type Ink int

// The inks.
const (
	Normal Ink = iota
	Muted
	Accent
	Good
	Warning
	Bad
	inks
)

// A Span is text in one style.
type Span struct {
	Text  string
	Style fyne.TextStyle
	Ink   Ink
	// Scale is relative to the theme's text. The default is 1.
	Scale float32
	// Link is opened by a tap, and must be safe.
	Link           string
	Struck, Tinted bool
}

// A look is a theme, with the measures of its fonts.
type look struct {
	text, tint [inks]color.Color
	background color.Color
	selection  color.Color
	separator  color.Color
	scrollBar  color.Color

	textSize float32
	// pad is the unit of all spacing.
	pad   float32
	fonts map[fontKey]*font
}

func lookOf(th fyne.Theme) *look {
	variant := fyne.CurrentApp().Settings().ThemeVariant()
	of := func(name fyne.ThemeColorName) color.Color { return th.Color(name, variant) }
	l := &look{
		background: of(theme.ColorNameBackground),
		selection:  of(theme.ColorNameSelection),
		scrollBar:  of(theme.ColorNameScrollBar),
		textSize:   th.Size(theme.SizeNameText),
		pad:        th.Size(theme.SizeNamePadding),
		fonts:      map[fontKey]*font{},
	}
	foreground := of(theme.ColorNameForeground)
	l.separator = mix(l.background, foreground, 0.2)
	l.text[Normal] = foreground
	l.text[Muted] = mix(l.background, foreground, 0.8)
	l.tint[Normal] = faded(foreground, 0.07)
	l.tint[Muted] = l.tint[Normal]
	// A theme's own colours are meant for buttons, and are too bright for text.
	for ink, name := range map[Ink]fyne.ThemeColorName{
		Accent: theme.ColorNamePrimary, Good: theme.ColorNameSuccess, Warning: theme.ColorNameWarning, Bad: theme.ColorNameError,
	} {
		l.text[ink] = mix(of(name), foreground, 0.35)
		l.tint[ink] = faded(of(name), 0.14)
	}
	l.text[Good] = mix(of(theme.ColorNameSuccess), foreground, 0.55)
	return l
}

func mix(a, b color.Color, share float32) color.Color {
	from := color.NRGBAModel.Convert(a).(color.NRGBA)
	to := color.NRGBAModel.Convert(b).(color.NRGBA)
	between := func(x, y uint8) uint8 { return uint8(float32(x)*(1-share) + float32(y)*share) }
	return color.NRGBA{R: between(from.R, to.R), G: between(from.G, to.G), B: between(from.B, to.B), A: 0xff}
}

func faded(c color.Color, opacity float32) color.Color {
	faint := color.NRGBAModel.Convert(c).(color.NRGBA)
	faint.A = uint8(opacity * 0xff)
	return faint
}

type fontKey struct {
	style fyne.TextStyle
	size  float32
}

// A font knows the width of each character that it has met. Their sum is near enough
// for wrapping, and is a hundred times faster to get than the width of a shaped text.
type font struct {
	fontKey
	height, baseline float32
	ascii            [unicode.MaxASCII]float32
	others           map[rune]float32
}

func (l *look) fontOf(span Span) *font {
	key := fontKey{style: span.Style, size: l.textSize}
	if span.Scale != 0 {
		key.size = float32(int(l.textSize*span.Scale + 0.5))
	}
	f := l.fonts[key]
	if f == nil {
		size, baseline := fyne.CurrentApp().Driver().RenderedTextSize("M", key.size, key.style, nil)
		f = &font{fontKey: key, height: size.Height, baseline: baseline, others: map[rune]float32{}}
		l.fonts[key] = f
	}
	return f
}

func (f *font) advance(r rune) float32 {
	if int(r) < len(f.ascii) {
		if f.ascii[r] == 0 {
			f.ascii[r] = f.measure(string(r))
		}
		return f.ascii[r]
	}
	width, known := f.others[r]
	if !known && !unicode.In(r, unicode.Mn, unicode.Cf) {
		width = f.measure(string(r))
	}
	f.others[r] = width
	return width
}

// estimate returns the width of a text's longest line.
func (f *font) estimate(text string) (longest float32) {
	for line := range strings.Lines(text) {
		var width float32
		for _, r := range line {
			width += f.advance(r)
		}
		longest = max(longest, width)
	}
	return longest
}

func (f *font) measure(text string) float32 {
	text = drawn(text)
	if text == "" {
		return 0
	}
	return fyne.MeasureText(text, f.size, f.style).Width
}

// shortened returns the start of a span that fits on a line.
func (l *look) shortened(span Span, width float32) Span {
	const ellipsis = "…"
	f := l.fontOf(span)
	text := strings.ReplaceAll(span.Text, "\n", " ")
	span.Text = text
	var used float32
	fitting := 0
	for offset, char := range text {
		if used+f.estimate(ellipsis) <= width {
			fitting = offset
		}
		used += f.advance(char)
		if used > width+0.5 {
			span.Text = strings.TrimRight(text[:fitting], " ") + ellipsis
			break
		}
	}
	return span
}

var whitespace = strings.NewReplacer("\n", "", "\r", "", "\t", "    ")

// drawn returns a text as a canvas can show it.
func drawn(text string) string { return whitespace.Replace(text) }
