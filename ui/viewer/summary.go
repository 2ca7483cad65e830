package viewer

import (
	"strconv"

	"github.com/evestore/evestore/internal/display"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui"
)

// A Summary is the line above the tree.
type Summary struct {
	// Title is the agent's name.
	Title string
	// Facts come most important first, so a narrow view can drop the last ones: the
	// state, what needs attention, the spend and the size.
	Facts []Phrase
	// Connection has no text for a trace that is not being read.
	Connection Phrase
	// Matches is such as "2 of 7", and empty without a search or filter.
	Matches string
	// Failures and Requests are how many stops NextFailure and NextRequest have.
	Failures, Requests int
}

// Summary returns what there is to say of the whole trace.
func (m *Model) Summary() Summary {
	root := m.root.span
	row := m.rowFor(root, Bar{})
	facts := append([]Phrase{{Text: row.Status, Tone: row.Tone}}, m.needs(root.Counts)...)
	for _, text := range [...]string{row.Tokens, row.Cost, m.words.Spans.Of(root.Counts.Spans)} {
		if text != "" {
			facts = append(facts, Phrase{Text: text, Tone: Muted})
		}
	}
	return Summary{
		Title:      row.Name,
		Facts:      facts,
		Connection: m.connectionPhrase(),
		Matches:    m.matchesText(),
		Failures:   m.root.count(failures),
		Requests:   m.root.count(requests),
	}
}

func (m *Model) needs(counts trace.Counts) (phrases []Phrase) {
	add := func(words Plural, count int, tone Tone) {
		if count > 0 {
			phrases = append(phrases, Phrase{Text: words.Of(count), Tone: tone})
		}
	}
	add(m.words.Failures, counts.Failed, Bad)
	add(m.words.OpenRequests, counts.Prompts, Urgent)
	add(m.words.Gaps, counts.Gaps, Urgent)
	return phrases
}

func (m *Model) connectionPhrase() Phrase {
	var phrase Phrase
	switch m.connection.State {
	case store.Live:
		return Phrase{Text: m.words.Live, Tone: Good}
	case store.Connecting:
		phrase = Phrase{Text: m.words.Connecting, Tone: Muted}
	case store.Reconnecting:
		phrase = Phrase{Text: m.words.Reconnecting, Tone: Urgent}
	case store.Closed:
		if m.connection.Err != nil {
			phrase = Phrase{Text: m.words.Disconnected, Tone: Bad}
		}
	}
	// An error may name the server, which is not for everyone to know.
	if m.connection.Err != nil && m.secrets == nil {
		phrase.Text += ": " + display.Line(m.connection.Err.Error())
	}
	return phrase
}

func (m *Model) matchesText() string {
	total := m.root.count(matches)
	at := m.rowOf(&m.selected)
	switch {
	case !m.narrowed():
		return ""
	case total == 0:
		return m.words.NoMatch
	case !at.end().matched:
		return m.words.Matches.Of(total)
	}
	return fill(ui.Fill(m.words.MatchOf, "number", strconv.Itoa(at.before(matches)+1)), strconv.Itoa(total))
}
