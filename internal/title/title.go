// Package title makes a tool's name readable.
package title

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Of turns "crm__getHTTPStatus" into "Get HTTP status": it drops the namespace,
// splits the words, and keeps acronyms.
func Of(name string) string {
	last := name
	for segment := range strings.SplitSeq(name, "__") {
		if segment != "" {
			last = segment
		}
	}
	var words strings.Builder
	words.Grow(len(last))
	for field := range strings.FieldsFuncSeq(last, isSeparator) {
		for field != "" {
			word := field[:firstWord(field)]
			field = field[len(word):]
			if strings.ContainsFunc(word, unicode.IsLower) || utf8.RuneCountInString(word) == 1 {
				word = strings.ToLower(word)
			}
			if words.Len() == 0 {
				first, size := utf8.DecodeRuneInString(word)
				words.WriteRune(unicode.ToUpper(first))
				word = word[size:]
			} else {
				words.WriteByte(' ')
			}
			words.WriteString(word)
		}
	}
	if words.Len() == 0 {
		return name
	}
	return words.String()
}

func isSeparator(r rune) bool { return r == '_' || r == '-' || unicode.IsSpace(r) }

// firstWord returns the length of the first word of a camel-case name.
func firstWord(s string) int {
	within := func(i int, low, high byte) bool { return i < len(s) && low <= s[i] && s[i] <= high }
	for i := 1; i < len(s); i++ {
		afterSmall := within(i-1, 'a', 'z') || within(i-1, '0', '9')
		endsAcronym := within(i-1, 'A', 'Z') && within(i+1, 'a', 'z')
		if within(i, 'A', 'Z') && (afterSmall || endsAcronym) {
			return i
		}
	}
	return len(s)
}
