package title

import (
	"strings"
	"unicode"
)

// Short makes one line of a text, of 80 characters at most.
func Short(text string) string {
	const limit = 80
	var line []rune
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		for _, r := range word {
			if len(line) >= limit {
				return strings.TrimSpace(string(line[:limit-1])) + "…"
			}
			line = append(line, r)
		}
	}
	return string(line)
}
