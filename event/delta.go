package event

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/evestore/evestore/internal/bind"
)

// A deltaPattern is the last delta line that was decoded in full. Most lines of
// a stream differ from it only in their text, whatever the server's key order:
//
//	{"progress":{"data":{"delta":"more ","partId":"p"},"type":"content.delta"}}
//	└─────────── before ────────┘└quoted┘└─────────────── after ──────────────┘
type deltaPattern struct {
	*frame
	event Event
	// quoted and delta are the text of the last line, as written and as meant.
	quoted, delta string
}

// A frame is shared by the lines that fit a pattern, so they need not be copied.
type frame struct{ before, after string }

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

// learn takes the pattern from a progress line, unless its payload says more than
// its Data does.
func (p *deltaPattern) learn(line *Line, e *Event, at payloadPlace) {
	p.frame, p.quoted = nil, line.text[at.deltaStart:at.deltaEnd]
	if _, _, isDelta := deltaOf(e.Data); isDelta && len(p.quoted) >= len(`""`) && line.Err == nil && !at.unknownFields && p.unquote() {
		e.Raw = ""
		p.frame, p.event = &frame{line.text[:at.deltaStart], line.text[at.deltaEnd:]}, *e
	}
}

func (p *deltaPattern) match(data []byte) bool {
	if p.frame == nil {
		return false
	}
	start, end := len(p.before), len(data)-len(p.after)
	if end-start < len(`""`) || string(data[:start]) != p.before || string(data[end:]) != p.after {
		return false
	}
	p.quoted = string(data[start:end])
	return p.unquote()
}

// unquote fails unless quoted is exactly one string of valid Unicode.
func (p *deltaPattern) unquote() bool {
	last := len(p.quoted) - 1
	if p.delta = p.quoted[1:last]; p.quoted[0] == '"' && p.quoted[last] == '"' && bind.IsPlain(p.delta) {
		return true
	}
	var small [256]byte
	text, err := jsontext.AppendUnquote(small[:0], p.quoted)
	if len(text) != len(p.delta) { // every escape shortens the text
		p.delta = string(text)
	}
	return err == nil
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
