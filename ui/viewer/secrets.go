package viewer

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/display"
	"github.com/evestore/evestore/trace"
)

// secrets are the links and codes of a trace's sign-ins. A model or tool may repeat
// them anywhere. A nil *secrets hides nothing.
type secrets struct {
	known    map[string]bool
	sorted   []string
	longest  int
	replacer *strings.Replacer
}

const hidden = "•••"

// learn takes in the sign-ins that came between two traces, and reports whether there
// were new secrets.
func (s *secrets) learn(old, now *trace.Span) bool {
	if s == nil {
		return false
	}
	had := len(s.known)
	s.collect(old, now)
	if len(s.known) == had {
		return false
	}
	s.sorted = slices.Sorted(maps.Keys(s.known))
	// Backwards, a secret comes before any that it begins with, and so wins.
	var pairs []string
	for _, secret := range slices.Backward(s.sorted) {
		pairs = append(pairs, secret, hidden)
		s.longest = max(s.longest, len(secret))
	}
	s.replacer = strings.NewReplacer(pairs...)
	return true
}

var link = regexp.MustCompile(`https?://[^\s"'<>()]*[^\s"'<>().,;]`)

func (s *secrets) collect(old, now *trace.Span) {
	if now == nil || now == old || now.Counts.SignIns == 0 {
		return
	}
	for _, request := range now.Requests {
		if request.Kind != event.RequestSignIn {
			continue
		}
		s.add(request.Code)
		for _, address := range append(link.FindAllString(request.Prompt, -1), request.Links...) {
			s.addLink(address)
		}
	}
	for was, is := range now.Children.Since(cmp.Or(old, new(trace.Span)).Children) {
		s.collect(was, is)
	}
}

// addLink adds a link without its query, which can be written in too many ways: hide
// takes any query along. The rest may stand in JSON or inside another link.
func (s *secrets) addLink(address string) {
	bare, _, _ := strings.Cut(address, "?")
	s.add(bare)
	s.add(url.QueryEscape(bare))
	s.add(strings.ReplaceAll(bare, "/", `\/`))
}

var hiddenWithQuery = regexp.MustCompile(hidden + `(?:\?|%3F)[^\s"]*`)

func (s *secrets) add(secret string) {
	if secret == "" {
		return
	}
	if s.known == nil {
		s.known = map[string]bool{}
	}
	s.known[secret] = true
}

func (s *secrets) none() bool { return s.count() == 0 }

// hide must come before a text is cut, or half a secret would be left.
func (s *secrets) hide(text string) string {
	if s.none() || text == "" {
		return text
	}
	return s.hideUnfinished(hiddenWithQuery.ReplaceAllLiteralString(s.replacer.Replace(text), hidden))
}

// hideTail is [display.Tail] of the hidden text, but reads only as much as it needs.
func (s *secrets) hideTail(text string, size int) string {
	if s.none() {
		return display.Tail(text, size)
	}
	// The window starts at a space, which no link has. The margin takes what is left
	// of a code that has one.
	for window := 2 * (size + s.longest); window < len(text); window *= 2 {
		_, words, _ := strings.Cut(text[len(text)-window:], " ")
		if shown := s.hide(words); len(shown) > size+s.longest+utf8.UTFMax {
			return display.Tail(shown, size)
		}
	}
	return display.Tail(s.hide(text), size)
}

// changedBy returns the most bytes at the end of a hidden text that can change when the
// text grows.
func (s *secrets) changedBy(grown int) int {
	if s.none() {
		return grown
	}
	return grown*len(hidden) + s.longest
}

// leastTelling is the length from which the beginning of a secret is hidden.
const leastTelling = 4

// hideUnfinished is for a text that is streaming, or was stopped, in the middle of a secret.
func (s *secrets) hideUnfinished(text string) string {
	for start := max(len(text)-s.longest, 0); start+leastTelling <= len(text); start++ {
		i, _ := slices.BinarySearch(s.sorted, text[start:])
		if i < len(s.sorted) && strings.HasPrefix(s.sorted[i], text[start:]) {
			return text[:start] + hidden
		}
	}
	return text
}

func (s *secrets) count() int {
	if s == nil {
		return 0
	}
	return len(s.known)
}
