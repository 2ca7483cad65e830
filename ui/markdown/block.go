package markdown

import (
	"iter"
	"slices"
	"sort"

	"github.com/evestore/evestore/internal/enum"
)

// Kind says what a block is.
type Kind int

// The kinds. Paragraph, Heading, Code and Cell have spans, and the others children.
const (
	Paragraph Kind = iota
	Heading
	Code
	Rule
	Quote
	List
	Item
	Table
	Row
	Cell
)

func (k Kind) String() string {
	return enum.Name(k, "paragraph", "heading", "code", "rule", "quote", "list", "item", "table", "row", "cell")
}

// A Block is a paragraph, a list or the like. Do not change one.
type Block struct {
	Kind     Kind
	Spans    []Span
	Children []*Block

	// Level is a heading's, from 1.
	Level int
	// Language is that of a block of code, as it was written.
	Language string
	// Ordered lists count from Start.
	Ordered bool
	Start   int
	// Task is an item's check box.
	Task Task
	// Header marks a table's first row, and its cells.
	Header bool
	Align  Align

	// Continues means that the block goes on from the piece before it, and so has no
	// gap, bullet or number of its own. Continued means that the next piece goes on from it.
	Continues, Continued bool
}

// Task is the state of an item's check box.
type Task int

// The states of a check box.
const (
	NoTask Task = iota
	ToDo
	Done
)

func (t Task) String() string {
	return enum.Name(t, "no task", "to do", "done")
}

// Align is where a cell's text stands.
type Align int

// The alignments.
const (
	Natural Align = iota
	Left
	Center
	Right
)

func (a Align) String() string {
	return enum.Name(a, "natural", "left", "center", "right")
}

// A Span is text in one style. It may hold line breaks.
type Span struct {
	Text  string
	Style Style
	// Link is safe to open, or empty.
	Link string
	// Token is the colour of a span of highlighted code.
	Token Token
}

// Style is a set of text styles.
type Style uint8

// The styles. Image marks the description of a picture that is not loaded.
const (
	Bold Style = 1 << iota
	Italic
	Struck
	Monospace
	Image
)

// A Document is a list of blocks. The zero value is empty.
type Document struct {
	finished, pieces, open []*Block
}

// Len returns the number of blocks.
func (d Document) Len() int { return len(d.finished) + len(d.pieces) + len(d.open) }

// At returns block i.
func (d Document) At(i int) *Block {
	switch {
	case i < len(d.finished):
		return d.finished[i]
	case i < len(d.finished)+len(d.pieces):
		return d.pieces[i-len(d.finished)]
	}
	return d.open[i-len(d.finished)-len(d.pieces)]
}

// From yields the blocks from index i on.
func (d Document) From(i int) iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for at := i; at < d.Len(); at++ {
			if !yield(d.At(at)) {
				return
			}
		}
	}
}

// Shared returns how many leading blocks are the very same in an earlier document of
// the stream. Only the rest need be drawn again.
func (d Document) Shared(old Document) int {
	return sort.Search(min(d.Len(), old.Len()), func(i int) bool { return d.At(i) != old.At(i) })
}

func (b *Block) equals(other *Block) bool {
	return b.Kind == other.Kind && b.Level == other.Level && b.Language == other.Language &&
		b.Ordered == other.Ordered && b.Start == other.Start && b.Task == other.Task && b.Header == other.Header &&
		b.Align == other.Align && b.Continues == other.Continues && b.Continued == other.Continued &&
		slices.Equal(b.Spans, other.Spans) && slices.EqualFunc(b.Children, other.Children, (*Block).equals)
}
