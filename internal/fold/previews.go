package fold

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/persist"
)

// A Preview is the text so far of a part, or of a call's input.
type Preview struct {
	Text string
	*Announcement
	buffer *buffer
	edit   persist.Edit
}

// Announcement is what a preview's first record said.
type Announcement struct {
	ID, RunID  string
	Kind, Name string
	IsCall     bool
	// TurnID is empty unless the run is a step of a turn.
	Placement
}

// A buffer is shared by the versions of a preview, whose texts are its prefixes.
type buffer struct {
	sync.Mutex
	strings.Builder
}

var previewSeed = maphash.MakeSeed()

// previewKey hashes the id, since an id index cannot forget. Two open previews
// are all but certain to differ in 62 bits; if not, the later one is not shown.
func previewKey(id string, isCall bool) int64 {
	key := int64(maphash.String(previewSeed, id) >> 2 << 1)
	if isCall {
		key++
	}
	return key
}

// Preview returns the open preview of a part or call, or nil.
func (t *Tables) Preview(id string, isCall bool) *Preview {
	if p, ok := t.Previews.Get(previewKey(id, isCall)); ok && p.ID == id {
		return p
	}
	return nil
}

// preview folds e if it is a delta.
func (f *Folder) preview(e *event.Event) bool {
	switch data := e.Data.(type) {
	case event.ContentDelta:
		if !f.extend(data.PartID, false, data.Delta) && data.Kind != "" && f.Parts.Get(data.PartID) == nil {
			f.announce(&Announcement{ID: data.PartID, RunID: e.Scope.RunID, Kind: string(data.Kind)}, data.Delta)
		}
	case event.CallInput:
		if !f.extend(data.CallID, true, data.Delta) && data.Name != "" && f.Calls.Get(data.CallID) == nil {
			f.announce(&Announcement{ID: data.CallID, IsCall: true, RunID: e.Scope.RunID, Kind: string(data.Kind), Name: data.Name}, data.Delta)
		}
	default:
		return false
	}
	return true
}

func (f *Folder) announce(a *Announcement, text string) {
	run := f.Runs.Get(a.RunID)
	if run != nil && run.Outcome != "" {
		return
	}
	if a.Line = f.line; run != nil && run.Step != noStep {
		a.TurnID, a.Step = run.TurnID, run.Step
	}
	f.Previews.Set(f.edit, previewKey(a.ID, a.IsCall), &Preview{Text: text, Announcement: a})
}

// extend reports whether the preview's key was taken.
func (f *Folder) extend(id string, isCall bool, text string) bool {
	key := previewKey(id, isCall)
	p, ok := f.Previews.Get(key)
	if !ok || p.ID != id || text == "" {
		return ok
	}
	if p.edit != f.edit {
		p = &Preview{p.Text, p.Announcement, p.buffer, f.edit}
		f.Previews.Set(f.edit, key, p)
	}
	p.append(text)
	return true
}

// append takes time in proportion to more, not to the text.
func (p *Preview) append(more string) {
	if p.buffer != nil {
		p.buffer.Lock()
		defer p.buffer.Unlock()
	}
	// The lengths differ if another fold from the same view wrote first.
	if p.buffer == nil || p.buffer.Len() != len(p.Text) {
		p.buffer = new(buffer)
		p.buffer.Grow(256 + len(p.Text))
		p.buffer.WriteString(p.Text)
	}
	p.buffer.WriteString(more)
	p.Text = p.buffer.String()
}

func (f *Folder) dropPreview(id string, isCall bool) {
	if f.Preview(id, isCall) != nil {
		f.Previews.Delete(f.edit, previewKey(id, isCall))
	}
}

func (f *Folder) dropPreviewsOf(runID string) {
	for _, key := range f.Previews.Keys() {
		if p, _ := f.Previews.Get(key); p.RunID == runID {
			f.Previews.Delete(f.edit, key)
		}
	}
}
