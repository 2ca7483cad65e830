// Package reply reads what a turn answered.
package reply

import (
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/view"
)

// Of returns the text and the structured output among a reply's parts.
func Of(parts []view.Part) (text string, data event.JSON) {
	var texts []string
	for _, part := range parts {
		text, isText := part.Value.Text()
		switch {
		case isText && part.Kind == event.ContentText:
			texts = append(texts, text)
		case part.Kind == event.ContentResult:
			data = part.Value
		}
	}
	return strings.Join(texts, "\n"), data
}
