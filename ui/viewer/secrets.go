package viewer

import (
	"cmp"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/trace"
)

// secrets are the links and codes of a trace's sign-ins. A model or tool may repeat
// them anywhere. A nil *secrets hides nothing.
type secrets struct {
	known    map[string]bool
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
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, secret := range slices.SortedFunc(maps.Keys(s.known), longestFirst) {
		pairs = append(pairs, secret, hidden)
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

// addLink adds a link as it may be written in JSON, HTML or another link. eve's
// callbacks have their secret in the path, so it is also added without its query.
func (s *secrets) addLink(address string) {
	bare, _, _ := strings.Cut(address, "?")
	for _, text := range [...]string{address, bare} {
		s.add(text)
		s.add(html.EscapeString(text))
		s.add(url.QueryEscape(text))
		s.add(strings.ReplaceAll(text, "&", `\u0026`))
		s.add(strings.ReplaceAll(text, "/", `\/`))
	}
}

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
	return s.replacer.Replace(text)
}

func (s *secrets) count() int {
	if s == nil {
		return 0
	}
	return len(s.known)
}
