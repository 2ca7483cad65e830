package chat

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

var (
	pageColor    = rgb(0x15171c)
	panelColor   = rgb(0x1c1f26)
	cardColor    = rgb(0x242832)
	bubbleColor  = rgb(0x34407a)
	problemColor = rgb(0x4a2228)
)

var palette = map[fyne.ThemeColorName]color.Color{
	theme.ColorNameBackground:          pageColor,
	theme.ColorNameForeground:          rgb(0xe6e8ee),
	theme.ColorNameDisabled:            rgb(0x949bab), // also the color of secondary text
	theme.ColorNamePlaceHolder:         rgb(0x7c8394),
	theme.ColorNamePrimary:             rgb(0x8598ff),
	theme.ColorNameHyperlink:           rgb(0x8598ff),
	theme.ColorNameForegroundOnPrimary: pageColor,
	theme.ColorNameSelection:           bubbleColor,
	theme.ColorNameButton:              rgb(0x323744),
	theme.ColorNameDisabledButton:      cardColor,
	theme.ColorNameInputBackground:     panelColor,
	theme.ColorNameInputBorder:         rgb(0x3a4050),
	theme.ColorNameSeparator:           cardColor,
	theme.ColorNameShadow:              color.NRGBA{A: 0x50},
	theme.ColorNameScrollBar:           rgb(0x4a5163),
	theme.ColorNameSuccess:             rgb(0x5fcf92),
	theme.ColorNameWarning:             rgb(0xf0b95a),
	theme.ColorNameError:               rgb(0xf27a80),
	theme.ColorNameForegroundOnError:   pageColor,
}

func rgb(hex uint32) color.Color {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// darkTheme is Fyne's dark theme in the app's colors.
type darkTheme struct{ fyne.Theme }

func (t darkTheme) Color(name fyne.ThemeColorName, _ fyne.ThemeVariant) color.Color {
	if c, ok := palette[name]; ok {
		return c
	}
	return t.Theme.Color(name, theme.VariantDark)
}

func (t darkTheme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameCaptionText:
		return 13
	case theme.SizeNameInputRadius, theme.SizeNameSelectionRadius:
		return 8
	}
	return t.Theme.Size(name)
}
