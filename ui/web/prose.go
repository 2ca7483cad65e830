package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/evestore/evestore/ui"
	"github.com/evestore/evestore/ui/markdown"
)

// A prose is the HTML of a part's Markdown. Its blocks stand in groups, which a browser
// skips while they are out of sight. Otherwise each frame would have it go through them all.
type prose struct {
	partID   string
	stream   markdown.Stream
	document markdown.Document
	blocks   []string
	// starts has the first block of each group.
	starts []int
}

// groupSize is the bytes of HTML that fill a group, which is then a screen or two high.
const groupSize = 4 << 10

// parse returns how many blocks have stayed the same.
func (t *prose) parse(part ui.Part, words *ui.Words) (kept int) {
	old := t.document
	if part.Streaming {
		t.document = t.stream.Update(part.Text)
	} else {
		t.document = t.stream.End(part.Text)
	}
	kept = t.document.Shared(old)
	t.blocks = t.blocks[:kept]
	t.starts = t.starts[:t.groupsBefore(kept)]
	for b := range t.document.From(kept) {
		if t.beginsGroup(b) {
			t.starts = append(t.starts, len(t.blocks))
		}
		t.blocks = append(t.blocks, blockHTML(b, words))
	}
	return kept
}

// groupsBefore counts the groups that begin before a block.
func (t *prose) groupsBefore(block int) int {
	count, _ := slices.BinarySearch(t.starts, block)
	return count
}

func (t *prose) beginsGroup(next *markdown.Block) bool {
	if len(t.starts) == 0 {
		return true
	}
	if next.Kind == markdown.Paragraph && next.Continues {
		return false // it goes on in the middle of a line
	}
	size := 0
	for _, block := range t.blocksOf(len(t.starts) - 1) {
		size += len(block)
	}
	return size >= groupSize
}

func (t *prose) blocksOf(group int) []string {
	if group == len(t.starts)-1 {
		return t.blocks[t.starts[group]:]
	}
	return t.blocks[t.starts[group]:t.starts[group+1]]
}

func (t *prose) groupID(group int) string { return t.partID + "-" + strconv.Itoa(group) }

func (t *prose) write(out *strings.Builder) {
	for group := range t.starts {
		t.writeGroup(out, group)
	}
}

func (t *prose) writeGroup(out *strings.Builder, group int) {
	out.WriteString(`<div id="` + t.groupID(group) + `" class="eve-blocks">`)
	for _, block := range t.blocksOf(group) {
		out.WriteString(block)
	}
	out.WriteString("</div>")
}

// advance brings the page up to date with the part's text.
func (t *prose) advance(p *painter, part ui.Part) {
	hadBlocks := len(t.blocks)
	hadGroups := len(t.starts)
	kept := t.parse(part, p.Words)
	if kept == hadBlocks && kept == len(t.blocks) {
		return
	}
	for group := max(t.groupsBefore(kept)-1, 0); group < max(hadGroups, len(t.starts)); group++ {
		switch {
		case group >= len(t.starts):
			p.emit(edit{Op: opRemove, ID: t.groupID(group)})
		case group >= hadGroups:
			p.emit(t.insertion(group))
		default:
			keep := max(kept-t.starts[group], 0)
			p.emit(edit{Op: opTail, ID: t.groupID(group), Keep: keep, HTML: strings.Join(t.blocksOf(group)[keep:], "")})
		}
	}
}

func (t *prose) insertion(group int) edit {
	e := edit{Op: opInsert, ID: t.partID, HTML: htmlOf(func(out *strings.Builder) { t.writeGroup(out, group) })}
	if group > 0 {
		e.After = t.groupID(group - 1)
	}
	return e
}
