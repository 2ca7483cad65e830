package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

// A Stream parses a text that grows. The zero value is ready.
type Stream struct {
	text     string
	document Document
	// closedAt is where the last finished block ends in text.
	closedAt int
	// The open part is lead, which is made up, and then text from openAt on.
	lead   string
	openAt int
	// seam says how the open part goes on from the last piece.
	seam seam
	// doubtful means that something may reach across the finished blocks.
	doubtful bool
	ended    bool
}

const (
	// openLimit is the size at which an open block is cut into pieces.
	openLimit = 512
	// uncutLimit is the size at which it is cut though there is no good place.
	uncutLimit = 16 * openLimit
)

// Update returns the document for the text so far. What is half written at its end
// shows as it is going to be, or not yet. A text that does not continue the last one
// starts the stream again.
func (s *Stream) Update(text string) Document {
	switch {
	case text == s.text && !s.ended:
		return s.document
	case s.ended || !strings.HasPrefix(text, s.text):
		*s = Stream{}
	}
	s.text = text
	if len(text) > MaxText {
		return s.overflow()
	}
	open := s.open()
	t := parse(open)
	if s.closeBlocks(t) {
		open = s.open()
		t = parse(open)
	}
	if len(open) > openLimit && s.cutPiece(t) {
		open = s.open()
		t = parse(open)
	}
	if healed := heal(t); healed != open {
		t = parse(healed)
	}
	s.document.open = s.seam.join(t.blocks())
	return s.document
}

// End returns the document for the whole text, which equals that of [Parse].
func (s *Stream) End(text string) Document {
	if s.ended && text == s.text {
		return s.document
	}
	old := s.document
	if s.ended || !strings.HasPrefix(text, s.text) || len(text) > MaxText {
		s.doubtful = true
	}
	var rest tree
	if !s.doubtful {
		rest = parse(text[s.closedAt:])
	}
	if s.doubtful || rest.defines {
		s.document = Parse(text)
		for i := 0; i < min(len(old.finished), len(s.document.finished)) && old.At(i).equals(s.document.At(i)); i++ {
			s.document.finished[i] = old.At(i)
		}
	} else {
		s.document = Document{finished: append(old.finished, rest.blocks()...)}
	}
	s.text = text
	s.ended = true
	return s.document
}

func (s *Stream) open() string { return s.lead + s.text[s.openAt:] }

// overflow shows a text that is past the limit in plain pieces.
func (s *Stream) overflow() Document {
	rest := &Block{Spans: []Span{{Text: s.text[s.openAt:]}}, Continues: true}
	s.document.open = []*Block{rest}
	if len(s.text)-s.openAt > openLimit {
		rest.Continued = true
		s.document.pieces = append(s.document.pieces, rest)
		s.document.open = nil
		s.openAt = len(s.text)
	}
	return s.document
}

// closeBlocks finishes the blocks before the last that has begun for certain.
func (s *Stream) closeBlocks(t tree) (closed bool) {
	next := lastCertain(t)
	if next == nil || lineStart(t.source, startOf(next)) <= len(s.lead) {
		return false
	}
	if len(s.document.pieces) > 0 {
		// The long block has closed, and is now parsed whole.
		s.document.pieces = nil
		s.openAt = s.closedAt
		s.lead = ""
		s.seam = seam{}
		t = parse(s.open())
		next = lastCertain(t)
		if next == nil {
			return true
		}
	}
	for n := t.root.FirstChild(); n != next; n = n.NextSibling() {
		s.doubtful = s.doubtful || isTable(n)
		if b := t.block(n); b != nil {
			s.document.finished = append(s.document.finished, b)
		}
	}
	start := lineStart(t.source, startOf(next))
	s.doubtful = s.doubtful || t.defines || isTable(next) || !isDecided(next, t.source[start:])
	s.closedAt += start
	s.openAt = s.closedAt
	return true
}

// lastCertain returns the last block, other than the first, that nothing to come can
// join to the one before. One that stays undecided for long counts too.
func lastCertain(t tree) ast.Node {
	for n := t.root.LastChild(); n != nil && n.PreviousSibling() != nil; n = n.PreviousSibling() {
		rest := t.source[lineStart(t.source, startOf(n)):]
		if isDecided(n, rest) || len(rest) > openLimit/2 {
			return n
		}
	}
	return nil
}

// isDecided looks at a block's text. "#" may become "#1", "2" the next item of a list,
// and a table is one only by its second line.
func isDecided(n ast.Node, text []byte) bool {
	lines := bytes.Count(text, []byte("\n"))
	if isTable(n) {
		return lines > 1
	}
	return lines > 0 || isLetter(text[0])
}

// isTable matters because goldmark cuts a table out of a paragraph once that has closed.
func isTable(n ast.Node) bool { return n.Kind() == extast.KindTable }

// cutPiece sets most of a long block aside, and makes up a lead for the rest.
func (s *Stream) cutPiece(t tree) bool {
	c, ok := findCut(t)
	if len(t.source)-c.resume > uncutLimit { // such as endless blank lines, or one endless heading
		end := runeStart(t.source, len(t.source)-1)
		c = cut{end: end, resume: end}
	} else if !ok || c.end <= len(s.lead) {
		return false
	}
	blocks := s.seam.join(parse(string(t.source[:c.end])).blocks())
	if len(blocks) == 0 {
		blocks = []*Block{{Kind: Paragraph}} // a piece has to show that there was a cut
	}
	s.seam = seamAfter(blocks[len(blocks)-1], c.depth)
	s.seam.keepSpace(t.source[lineStart(t.source, c.end):c.end])
	s.document.pieces = append(s.document.pieces, blocks...)
	s.openAt += c.resume - len(s.lead)
	s.lead = c.lead
	return true
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= 0xc3 }
