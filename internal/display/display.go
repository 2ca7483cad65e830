// Package display writes text and figures for people to read.
package display

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// MaxLine is the most bytes of a text that [Line] keeps.
const MaxLine = 160

// Line makes text one short line that cannot steer a terminal or reorder its neighbours.
func Line(text string) string { return Flat(Head(text, MaxLine)) }

// Flat is [Line] for a text of any length.
func Flat(text string) string { return strings.Map(visible, text) }

// Block is like [Flat], but keeps line breaks.
func Block(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return visible(r)
	}, layout.Replace(text))
}

var layout = strings.NewReplacer("\r\n", "\n", "\t", "    ")

func visible(r rune) rune {
	switch {
	case ' ' <= r && r <= '~':
		return r
	case unicode.IsSpace(r):
		return ' '
	case r < ' ':
		return '␀' + r
	case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	}
	return r
}

// Head returns about the first size bytes of text, and marks a cut.
func Head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return text[:runeStart(text, size)] + "…"
}

// Tail returns about the last size bytes of text, and marks a cut.
func Tail(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return "…" + text[runeStart(text, len(text)-size):]
}

func runeStart(text string, i int) int {
	for least := max(i-utf8.UTFMax, 0); i > least && !utf8.RuneStart(text[i]); {
		i--
	}
	return i
}

// Duration rounds d to what a reader cares about. It is empty below a millisecond.
func Duration(d time.Duration) string {
	switch {
	case d >= time.Minute:
		return d.Round(time.Second).String()
	case d >= time.Second:
		return d.Round(100 * time.Millisecond).String()
	case d >= time.Millisecond:
		return d.Round(time.Millisecond).String()
	}
	return ""
}

// Cost writes dollars with four decimals, or as many as two significant digits need.
func Cost(dollars float64) string {
	decimals := 4
	if size := math.Abs(dollars); 0 < size && size < 0.001 {
		decimals = min(1-int(math.Floor(math.Log10(size))), 12)
	}
	return "$" + strconv.FormatFloat(dollars, 'f', decimals, 64)
}
