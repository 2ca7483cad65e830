package viewer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/display"
	"github.com/evestore/evestore/trace"
	"github.com/evestore/evestore/ui"
)

// A Detail is all that there is to say of one span.
type Detail struct {
	Key, Title string
	// Mark, Status and Tone are as in its [Row].
	Mark, Status string
	Tone         Tone
	// Fields come most important first: errors, requests, content, figures, ids.
	Fields []Field
}

// A Field is one labelled value.
type Field struct {
	Label, Text string
	Tone        Tone
	// Block text may be long and have line breaks. Show it below its label.
	Block bool
	// Code is JSON or an id, for a fixed-width font.
	Code bool
}

// The most bytes that a field shows of a finished text, and of one that still grows.
const (
	maxField     = 256 << 10
	maxStreaming = 2 << 10
)

// Detail returns the detail of the selected span.
func (m *Model) Detail() Detail { return m.detailOf(m.Selected()) }

func (m *Model) detailOf(span *trace.Span) Detail {
	row := m.rowFor(span, Bar{})
	s := sheet{Model: m, span: span}
	s.addError(m.words.Error, span.Error, Bad)
	s.addRequests()
	s.addContent()
	s.addFigures()
	s.addIDs()
	return Detail{Key: row.Key, Title: row.Name, Mark: row.Mark, Status: row.Status, Tone: row.Tone, Fields: s.fields}
}

// A sheet gathers the fields of a span. It skips those without text.
type sheet struct {
	*Model
	span   *trace.Span
	fields []Field
}

func (s *sheet) add(field Field) {
	if field.Text != "" {
		field.Tone = cmp.Or(field.Tone, Plain)
		s.fields = append(s.fields, field)
	}
}

func (s *sheet) addLine(label, text string) { s.add(Field{Label: label, Text: s.line(text)}) }

func (s *sheet) addID(label, id string) { s.add(Field{Label: label, Text: s.line(id), Code: true}) }

func (s *sheet) addBlock(label, text string, tone Tone) {
	s.add(Field{Label: label, Text: s.block(text), Tone: tone, Block: true})
}

func (m *Model) block(text string) string {
	text = m.secrets.hide(text)
	if len(text) > maxField {
		text = display.Head(text, maxField) + "\n" + fill(m.words.Shortened, strconv.Itoa(len(text)))
	}
	return display.Block(text)
}

func (s *sheet) addError(label string, failure event.ErrorInfo, tone Tone) {
	s.addBlock(label, join("\n", failure.Message, failure.Hint, join(" · ", failure.Code, failure.Name, failure.ID)), tone)
}

func join(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}

func (s *sheet) addRequests() {
	for _, request := range s.span.Requests {
		label := s.words.request(request.Kind)
		if request.Outcome != "" || len(s.span.Prompts) == 0 {
			s.addBlock(label, join("\n→ ", request.Prompt, join(" · ", s.words.outcome(request.Outcome), request.Answer)), Plain)
			continue
		}
		s.addBlock(label, request.Prompt, Urgent)
		if s.secrets == nil || request.Kind != event.RequestSignIn {
			s.addBlock(s.words.Link, strings.Join(request.Links, "\n"), Plain)
			s.addID(s.words.Code, request.Code)
		}
	}
}

func (s *sheet) addContent() {
	span := s.span
	w := s.words
	for i, retry := range span.Retries {
		s.addError(fill(w.Attempt, strconv.Itoa(i+1)), retry, Urgent)
	}
	switch span.Kind {
	case trace.Gap:
		s.addBlock(w.Reason, w.gap(span), Urgent)
	case trace.Run:
		s.addSaid(w.Reasoning, span.Reasoning, Muted, &s.reasoning)
		s.addSaid(w.Text, span.Text, Plain, &s.text)
	default:
		s.addLine(w.Reason, span.Reason)
	}
	s.addJSON(w.Input, span.Input, &s.input)
	s.addJSON(w.Output, span.Output, &s.output)
}

// formatted remembers the text that was made of a source.
type formatted struct {
	source, text string
	secrets      int // how many were known
}

func (s *sheet) remember(last *formatted, source string, format func() string) string {
	if known := s.secrets.count(); last.source != source || last.secrets != known {
		*last = formatted{source: source, secrets: known, text: s.block(format())}
	}
	return last.text
}

func (s *sheet) addSaid(label, text string, tone Tone, last *formatted) {
	if s.span.Open() && s.isLive() {
		text = s.secrets.hideTail(text, maxStreaming)
	}
	s.add(Field{Label: label, Text: s.remember(last, text, func() string { return text }), Tone: tone, Block: true})
}

func (s *sheet) addJSON(label string, value event.JSON, last *formatted) {
	text := s.remember(last, string(value), func() string {
		if text, ok := value.Text(); ok {
			return text
		}
		return indent(value)
	})
	s.add(Field{Label: label, Text: text, Block: true, Code: !strings.HasPrefix(string(value), `"`)})
}

// indent leaves a huge value on one line, since indenting can square its size.
func indent(value event.JSON) string {
	if len(value) > maxField || strings.Count(string(value), "[")+strings.Count(string(value), "{") > maxBrackets {
		return reformat(value)
	}
	return reformat(value, jsontext.WithIndent("  "))
}

const maxBrackets = 4000

// reformat writes strings with the fewest escapes. What is not JSON stays as it is.
func reformat(value event.JSON, opts ...jsontext.Options) string {
	opts = append(opts, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	text, err := jsontext.AppendFormat(nil, []byte(value), opts...)
	if err != nil {
		return string(value)
	}
	return string(text)
}

func (s *sheet) addFigures() {
	span := s.span
	w := s.words
	s.addID(w.Tool, span.Tool)
	s.addID(w.Model, span.Model)
	s.addLine(w.FinishReason, span.FinishReason)
	if !span.Start.IsZero() {
		s.addLine(w.Started, span.Start.UTC().Format(w.TimeLayout))
	}
	s.addLine(w.Duration, display.Duration(span.Duration(s.now)))
	s.addLine(w.Waited, display.Duration(span.Wait(s.now)))
	s.addLine(w.Usage, w.usage(span.Usage))
	if span.Own != span.Usage {
		s.addLine(w.OwnUsage, w.usage(span.Own))
	}
}

func (w *Words) usage(usage event.Usage) string {
	tokens := func(words string, count int64) string {
		if count == 0 {
			return ""
		}
		return fill(words, strconv.FormatInt(count, 10))
	}
	return join(" · ", tokens(w.TokensIn, usage.InputTokens), tokens(w.TokensOut, usage.OutputTokens),
		tokens(w.CacheRead, usage.CacheReadTokens), tokens(w.CacheWrite, usage.CacheWriteTokens), cost(usage))
}

func (s *sheet) addIDs() {
	if s.span.Kind != trace.Session {
		s.addID(s.words.ID, s.span.ID)
	}
	s.addID(s.words.Session, s.span.SessionID)
	s.addID(s.words.TraceID, s.span.TraceID)
	s.addID(s.words.SpanID, s.span.SpanID)
}

func fill(words, count string) string { return ui.Fill(words, "count", count) }
