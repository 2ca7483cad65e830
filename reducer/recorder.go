package reducer

import (
	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/fold"
	"github.com/evestore/evestore/internal/persist"
)

// A recorder writes the history. Progress waits for the next snapshot, by when
// most of it has been completed and need never be stored.
type recorder struct {
	history history
	fresh   []progressLine
	kept    map[progressID][]int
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
	position int
	text     string
}

func previewed(id string, isCall bool) progressID {
	if isCall {
		return progressID{id, callInput}
	}
	return progressID{id, partText}
}

func progressOf(e event.Event) (progressID, bool) {
	switch data := e.Data.(type) {
	case event.ContentDelta:
		return progressID{data.PartID, partText}, true
	case event.CallInput:
		return progressID{data.CallID, callInput}, true
	case event.CallProgress:
		return progressID{data.CallID, callOutput}, true
	}
	return progressID{}, false
}

func (r *recorder) record(e persist.Edit, line event.Line) {
	if len(line.Events) == 0 {
		return
	}
	position := line.Next.Position - 1
	if id, ok := progressOf(line.Events[0]); ok {
		r.fresh = append(r.fresh, progressLine{id, position, line.Text})
		return
	}
	r.history.facts.Set(e, position, line.Text)
	r.history.bytes += len(line.Text)
}

// keepOpenProgress stores the fresh lines that still show in the tables.
func (r *recorder) keepOpenProgress(e persist.Edit, now *fold.Tables) {
	for fresh := r.fresh; len(fresh) > 0; {
		id := fresh[0].progressID
		since, open := openSince(id, now)
		var kept []int
		if open {
			kept = r.kept[id]
		}
		for ; len(fresh) > 0 && fresh[0].progressID == id; fresh = fresh[1:] {
			if line := fresh[0]; open && line.position >= since {
				r.history.progress.Set(e, line.position, line.text)
				r.history.bytes += len(line.text)
				kept = append(kept, line.position)
			}
		}
		if len(kept) > 0 {
			set(&r.kept, id, kept)
		}
	}
	clear(r.fresh)
	if r.fresh = r.fresh[:0]; now.ActiveTurn() == nil {
		r.fresh = nil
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

// release drops the progress of something that is now complete.
func (r *recorder) release(e persist.Edit, id progressID) {
	for _, position := range r.kept[id] {
		text, _ := r.history.progress.Get(position)
		r.history.bytes -= len(text)
		r.history.progress.Delete(e, position)
	}
	delete(r.kept, id)
}
