package viewer

import (
	"iter"
	"strings"

	"github.com/evestore/evestore/internal/display"
	"github.com/evestore/evestore/trace"
)

// An Entry is a span with all that a page needs to show it without a [Model].
type Entry struct {
	// Row has no Guides, and its Index counts entries. Folded is how it starts, and
	// Selected marks the entry that the first screen should show.
	Row
	// Parent is the Index of the entry above it, or -1. Size is the number of entries
	// below it, which follow it directly.
	Parent, Size int
	// FoldedTags are to be added to Tags while it is folded.
	FoldedTags []Phrase
	// Request marks a stop of NextRequest. Those of NextFailure have the state failed.
	Request bool
	// Search is in lower case. The entry matches if it contains the query, trimmed and
	// in lower case.
	Search string
	Fields []Field
}

// Entries yields every span that can have a row, parents first, as a new view has them:
// whatever this one's folds, search and filter. Its bars are on the [Model.Axis] of a
// new view too.
func (m *Model) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		fresh := *m
		fresh.Restore(State{})
		l := lister{Model: &fresh, yield: yield, bars: fresh.scale(), first: fresh.Selected()}
		l.list(fresh.root, fresh.root.span, Entry{Parent: -1})
	}
}

type lister struct {
	*Model
	yield func(Entry) bool
	bars  scale
	first *trace.Span
	count int
}

// list yields a node's entry, of which at holds the parent and depth, and those below.
func (l *lister) list(n *node, top *trace.Span, at Entry) bool {
	span := n.span
	entry := Entry{
		Row:        l.rowFor(span, l.bars.bar(top, span)),
		Parent:     at.Parent,
		Size:       max(span.Counts.Spans-1, 0),
		FoldedTags: l.needs(below(span)),
		Request:    n.own(requests) > 0,
		Search:     l.searchText(span),
		Fields:     l.detailOf(span).Fields,
	}
	entry.Index = l.count
	entry.Depth = at.Depth
	entry.Foldable = l.foldable(n)
	entry.Folded = entry.Foldable && !n.unfolded
	entry.Selected = span == l.first
	entry.Match = true
	l.count++
	if !l.yield(entry) {
		return false
	}
	inside := Entry{Parent: entry.Index, Row: Row{Depth: at.Depth + 1}}
	for _, child := range span.Children.All() {
		if entry.Depth == 0 {
			top = child
		}
		if !child.Minor && !l.list(l.grow(n.kids.Get(child.Place), child, isCrowded(span, child), nil), top, inside) {
			return false
		}
	}
	return true
}

func (m *Model) searchText(span *trace.Span) string {
	texts := m.appendTexts(nil, span)
	for i, text := range texts {
		texts[i] = display.Flat(display.Head(m.secrets.hide(text), maxField))
	}
	return strings.ToLower(join("\n", texts...))
}
