package viewer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evestore/evestore/internal/display"
	"github.com/evestore/evestore/trace"
)

// Search narrows the rows to the spans that hold the text, in any case, and those above
// them. It looks at names, ids, text, input, output, errors and requests, and selects
// the first match. The empty text ends the search, and the selection stays in sight.
func (m *Model) Search(text string) {
	if text != m.query.text {
		m.query = queryOf(text)
		m.narrow()
	}
}

// Query returns the text of the search.
func (m *Model) Query() string { return display.Flat(m.query.text) }

// A Filter is a state that a person can narrow the rows to.
type Filter struct {
	// State is empty for all spans.
	State trace.State
	Label string
}

// Filters returns the filters to offer, beginning with the one for all spans.
func (m *Model) Filters() []Filter {
	filters := []Filter{{Label: m.words.AllStates}}
	for _, state := range [...]trace.State{trace.Failed, trace.Waiting, trace.Running, trace.Cancelled, trace.Rejected, trace.Completed, trace.Unknown} {
		filters = append(filters, Filter{State: state, Label: m.words.state(state)})
	}
	return filters
}

// Filter returns the filter in force.
func (m *Model) Filter() Filter {
	if m.filter == "" {
		return Filter{Label: m.words.AllStates}
	}
	return Filter{State: m.filter, Label: m.words.state(m.filter)}
}

// SetFilter narrows the rows to the spans in a state, as [Model.Search] does and
// together with it. The empty state ends the filter.
func (m *Model) SetFilter(state trace.State) {
	if state != m.filter {
		m.filter = state
		m.narrow()
	}
}

// NextFilter sets the next of [Model.Filters], or the previous one if step is negative.
func (m *Model) NextFilter(step int) {
	filters := m.Filters()
	i := slices.Index(filters, m.Filter()) + 1
	if step < 0 {
		i += len(filters) - 2
	}
	m.SetFilter(filters[i%len(filters)].State)
}

func (m *Model) narrowed() bool { return m.query.folded != "" || m.filter != "" }

func (m *Model) narrow() {
	m.regrow()
	m.top = cursor{}
	switch {
	case !m.narrowed():
		m.choose(m.spansTo(&m.selected), m.height/3)
	case m.root.count(matches) > 0:
		m.choose(m.locate(matches, 0).spans(), m.height/3)
	}
}

// accepts reports whether a span matches. old is its last node, or nil. Text that has
// only grown since then is not read again.
func (m *Model) accepts(old *node, span *trace.Span) bool {
	if !m.passes(span) || m.query.folded == "" {
		return m.passes(span)
	}
	var buffers [2][usualTexts]string
	now := m.appendTexts(buffers[0][:0], span)
	before := buffers[1][:0]
	if old != nil && m.passes(old.span) {
		before = m.appendTexts(before, old.span)
	}
	if len(before) > 0 && old.matched {
		if len(before) <= len(now) && slices.EqualFunc(now[:len(before)], before, strings.HasPrefix) {
			return true
		}
		before = nil
	}
	for i, text := range now {
		if i < len(before) && strings.HasPrefix(text, before[i]) {
			text = m.secrets.hideTail(text, m.secrets.changedBy(len(text)-len(before[i]))+m.query.reach())
		} else {
			text = m.secrets.hide(text)
		}
		if m.query.isIn(text) {
			return true
		}
	}
	return false
}

func (m *Model) passes(span *trace.Span) bool { return m.filter == "" || span.State == m.filter }

const usualTexts = 16

// appendTexts appends what a search looks at.
func (m *Model) appendTexts(texts []string, span *trace.Span) []string {
	texts = append(texts, span.Name, span.Tool, span.ID, span.TraceID, span.SpanID, span.Text, span.Reasoning,
		m.safeJSON(span.Input), m.safeJSON(span.Output), span.Reason, span.Error.Code, span.Error.Message, span.Error.ID)
	for _, retry := range span.Retries {
		texts = append(texts, retry.Message)
	}
	for _, request := range span.Requests {
		texts = append(texts, request.Prompt, request.Answer)
	}
	return texts
}

// A query is a search, ready to use.
type query struct {
	text   string
	folded string
	// quoted is how the text stands inside a JSON string, if that differs.
	quoted string
}

var jsonEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func queryOf(text string) query {
	q := query{text: text, folded: strings.ToLower(strings.TrimSpace(text))}
	if quoted := jsonEscapes.Replace(q.folded); quoted != q.folded {
		q.quoted = quoted
	}
	return q
}

// reach is the most bytes that a match can cover.
func (q query) reach() int { return len(q.folded) * utf8.UTFMax }

func (q query) isIn(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, q.folded) || q.quoted != "" && strings.Contains(text, q.quoted)
}
