package reducer

import (
	"sync"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
)

// A recorder writes the history. Deltas wait for the next snapshot, by when
// most of them have been completed and need never be stored.
type recorder struct {
	history history
	fresh   []progressLine
	// freshBytes is how much text has gone into fresh.
	freshBytes int
	spare      *[]progressLine    // where fresh came from
	kept       map[progressID]int // keys in history.progress
}

// A progressID names what a progress record previews.
type progressID struct {
	id   string
	kind progressKind
}

type progressKind int

const (
	partText progressKind = iota
	callInput
	callOutput
)

type progressLine struct {
	progressID
	line event.Line
}

var spareLines = sync.Pool{New: func() any { return new([]progressLine) }}

func previewed(id string, isCall bool) progressID {
	if isCall {
		return progressID{id, callInput}
	}
	return progressID{id, partText}
}

func progressOf(data event.Data) (progressID, bool) {
	switch data := data.(type) {
	case event.ContentDelta:
		return progressID{data.PartID, partText}, true
	case event.CallInput:
		return progressID{data.CallID, callInput}, true
	case event.CallProgress:
		return progressID{data.CallID, callOutput}, true
	}
	return progressID{}, false
}

func (r *recorder) record(e persist.Edit, line *event.Line, now *fold.Tables) {
	if len(line.Events) == 0 {
		return
	}
	switch data := line.Events[0].Data.(type) {
	case event.ContentDelta:
		r.addFresh(progressID{data.PartID, partText}, line, len(data.Delta))
	case event.CallInput:
		r.addFresh(progressID{data.CallID, callInput}, line, len(data.Delta))
	case event.CallProgress:
		r.replaceOutput(e, progressID{data.CallID, callOutput}, line, now)
	default:
		r.addFact(e, line, now)
	}
}

func (r *recorder) addFresh(id progressID, line *event.Line, size int) {
	if r.spare == nil {
		r.spare = spareLines.Get().(*[]progressLine)
		r.fresh = *r.spare
	}
	r.fresh = append(r.fresh, progressLine{id, *line})
	r.fresh[len(r.fresh)-1].line.Events = nil // they are reused
	r.freshBytes += size + len(line.Events[0].Raw)
}

// backlogged reports whether so many deltas wait that a snapshot should be made,
// though nobody has asked for one.
func (r *recorder) backlogged() bool {
	const maxLines, maxBytes = 8192, 4 << 20
	return len(r.fresh) >= maxLines || r.freshBytes >= maxBytes
}

// replaceOutput keeps a call's progress in place of the last, which it supersedes.
func (r *recorder) replaceOutput(e persist.Edit, id progressID, line *event.Line, now *fold.Tables) {
	if _, open := openSince(id, now); !open || now.Ended() {
		return
	}
	r.release(e, id)
	stored := storedLine{position: line.Next.Position - 1, text: line.Text()}
	r.history.bytes += len(stored.text)
	r.history.progress.Set(e, stored.position, []storedLine{stored})
	set(&r.kept, id, stored.position)
}

func (r *recorder) addFact(e persist.Edit, line *event.Line, now *fold.Tables) {
	text := line.Text()
	r.history.facts.Set(e, line.Next.Position-1, text)
	r.history.bytes += len(text)
	r.history.copied += copiedBytes(line, text)

	// Most progress is for what the next commit completes.
	if n := len(r.fresh); n > 0 {
		id := r.fresh[n-1].progressID
		for _, open := openSince(id, now); !open && n > 0 && r.fresh[n-1].progressID == id; {
			n--
		}
		r.fresh = r.fresh[:n]
	}
}

// keepOpenProgress stores the fresh lines that still show in the tables.
func (r *recorder) keepOpenProgress(e persist.Edit, now *fold.Tables) {
	for fresh := r.fresh; len(fresh) > 0; {
		id := fresh[0].progressID
		since, open := openSince(id, now)
		kept := r.linesOf(id)
		for ; len(fresh) > 0 && fresh[0].progressID == id; fresh = fresh[1:] {
			if position := fresh[0].line.Next.Position - 1; open && position >= since {
				text := fresh[0].line.Text()
				r.history.bytes += len(text)
				kept = append(kept, storedLine{position, text})
			}
		}
		if len(kept) > 0 {
			set(&r.kept, id, kept[0].position)
			r.history.progress.Set(e, kept[0].position, kept)
		}
	}
	if r.spare != nil {
		*r.spare = r.fresh[:0]
		spareLines.Put(r.spare)
		r.fresh = nil
		r.spare = nil
		r.freshBytes = 0
	}
}

func openSince(id progressID, now *fold.Tables) (line int, open bool) {
	if id.kind == callOutput {
		if call := now.Calls.Get(id.id); call != nil && call.Outcome == "" {
			return call.Line, true
		}
	} else if preview := now.Preview(id.id, id.kind == callInput); preview != nil {
		return preview.Line, true
	}
	return 0, false
}

func (r *recorder) linesOf(id progressID) (lines []storedLine) {
	if key, ok := r.kept[id]; ok {
		lines, _ = r.history.progress.Get(key)
	}
	return lines
}

// release drops the progress of something that is now complete.
func (r *recorder) release(e persist.Edit, id progressID) {
	lines := r.linesOf(id)
	for _, line := range lines {
		r.history.bytes -= len(line.text)
	}
	if len(lines) > 0 {
		r.history.progress.Delete(e, lines[0].position)
		delete(r.kept, id)
	}
}
