package event

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A deltaPattern is the last delta line that was decoded in full. Most lines of
// a stream differ from it only in their text, whatever the server's key order:
//
//	{"progress":{"data":{"delta":"more ","partId":"p"},"type":"content.delta"}}
//	└─────────── before ────────┘└quoted┘└─────────────── after ──────────────┘
type deltaPattern struct {
	before, after string
	quoted        string
	rawStart      int // where the payload starts in before
	rawTail       int // how much of after follows the payload
	event         Event
}

func deltaOf(data Data) (id, text string, ok bool) {
	switch data := data.(type) {
	case ContentDelta:
		return data.PartID, data.Delta, true
	case CallInput:
		return data.CallID, data.Delta, true
	}
	return "", "", false
}

func withDelta(data Data, text string) Data {
	switch data := data.(type) {
	case ContentDelta:
		data.Delta = text
		return data
	case CallInput:
		data.Delta = text
		return data
	}
	return data
}

// learn takes the pattern from a progress line whose payload ends at rawEnd.
func (p *deltaPattern) learn(line Line, e Event, rawEnd int) {
	*p = deltaPattern{}
	start, end := findDelta(e)
	if start == end {
		return
	}
	p.quoted = string(e.Raw[start:end])
	if rawStart := rawEnd - len(e.Raw); line.Err == nil {
		p.before, p.after = line.Text[:rawStart+start], line.Text[rawStart+end:]
		p.rawStart, p.rawTail, p.event = rawStart, len(line.Text)-rawEnd, e
	}
}

// findDelta returns where the quoted text stands in a delta's payload. It gives
// up on forms that no server writes, in which a search could be misled.
func findDelta(e Event) (start, end int) {
	const marker = `"delta":`
	raw := string(e.Raw)
	start = strings.Index(raw, marker+`"`) + len(marker)
	if _, _, ok := deltaOf(e.Data); !ok || start < len(marker) {
		return 0, 0
	}
	for end = start + 1; end < len(raw) && raw[end] != '"'; end++ {
		if raw[end] == '\\' {
			end++
		}
	}
	end++
	if end >= len(raw) || strings.ContainsAny(raw[1:start], `\{[`) ||
		strings.Contains(raw[end:], `"delta"`) || strings.Contains(raw[end:], `\`) {
		return 0, 0
	}
	return start, end
}

func (p *deltaPattern) match(text string) (Event, bool) {
	rest, ok := strings.CutPrefix(text, p.before)
	if !ok || p.before == "" {
		return Event{}, false
	}
	quoted, ok := strings.CutSuffix(rest, p.after)
	if !ok {
		return Event{}, false
	}
	delta, ok := unquoteStrictly(quoted)
	if !ok {
		return Event{}, false
	}
	p.quoted = quoted
	e := p.event
	e.Data, e.Raw = withDelta(e.Data, delta), JSON(text[p.rawStart:len(text)-p.rawTail])
	return e, true
}

// unquoteStrictly fails unless quoted is exactly one string of valid Unicode.
func unquoteStrictly(quoted string) (string, bool) {
	var small [256]byte
	text, err := jsontext.AppendUnquote(small[:0], quoted)
	if err != nil {
		return "", false
	}
	if len(text) == len(quoted)-2 { // every escape shortens the text
		return quoted[1 : len(quoted)-1], true
	}
	return string(text), true
}

// A half is the first half of a surrogate pair that ended a part's last delta.
// Checkpoints share these lists, so they are never changed.
type half struct {
	id   string
	high rune
	next *half
}

// maxHalves bounds the list when parts end on a half and never go on.
const maxHalves = 64

// joinHalves mends a character that the server split between two deltas, and
// returns the halves that still wait.
func (p *deltaPattern) joinHalves(e *Event, waiting *half) *half {
	high := trailingHigh(p.quoted)
	if waiting == nil && high == 0 {
		return nil
	}
	id, text, ok := deltaOf(e.Data)
	if !ok || text == "" {
		return waiting
	}
	const replacement = string(utf8.RuneError)
	var others []half
	for h := waiting; h != nil; h = h.next {
		if h.id != id {
			others = append(others, *h)
		} else if whole := utf16.DecodeRune(h.high, escapeAt(p.quoted, 1)); whole != utf8.RuneError {
			text = string(whole) + strings.TrimPrefix(text, replacement)
		}
	}
	if high != 0 {
		text = strings.TrimSuffix(text, replacement)
		others = slices.Insert(others[:min(len(others), maxHalves-1)], 0, half{id: id, high: high})
	}
	e.Data, waiting = withDelta(e.Data, text), nil
	for _, h := range slices.Backward(others) {
		waiting = &half{h.id, h.high, waiting}
	}
	return waiting
}

// trailingHigh returns the high surrogate that ends a quoted string, or 0.
func trailingHigh(quoted string) rune {
	at := len(quoted) - len(`\ud83d"`)
	r := escapeAt(quoted, at)
	if r < 0xD800 || r > 0xDBFF {
		return 0
	}
	if slashes := at - len(strings.TrimRight(quoted[:at], `\`)); slashes%2 == 1 {
		return 0
	}
	return r
}

// escapeAt returns the code unit of a \u escape at i, or 0.
func escapeAt(quoted string, i int) rune {
	if i < 0 || i+6 > len(quoted) || quoted[i:i+2] != `\u` {
		return 0
	}
	unit, _ := strconv.ParseUint(quoted[i+2:i+6], 16, 16)
	return rune(unit)
}
