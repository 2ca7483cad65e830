package fold

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/evestore/evestore/event"
)

// A Preview is the text so far of a part, or of a call's input.
type Preview struct {
	Text string
	*Announcement
	buffer *buffer
}

// Announcement is what a preview's first record said.
type Announcement struct {
	ID, RunID  string
	Kind, Name string
	IsCall     bool
	// TurnID is empty unless the run is a step of a turn.
	Placement

	key int64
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

const lineBits = 40

// runKey puts a run's previews together, in the order they began. Runs that share a
// hash only take longer to tell apart.
func runKey(runID string, line int) int64 {
	return int64(maphash.String(previewSeed, runID)>>(lineBits+1)<<lineBits) | int64(line)&(1<<lineBits-1)
}

// PreviewsOf returns a run's open previews, however many other runs have left theirs open.
func (t *Tables) PreviewsOf(runID string) (previews []*Preview) {
	first := runKey(runID, 0)
	for at, key := range t.previewsByRun.From(first) {
		if at>>lineBits != first>>lineBits {
			break
		}
		if p, _ := t.Previews.Get(key); p.RunID == runID {
			previews = append(previews, p)
		}
	}
	return previews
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
	a.key = previewKey(a.ID, a.IsCall)
	f.Previews.Set(f.edit, a.key, &Preview{Text: text, Announcement: a})
	f.previewsByRun.Set(f.edit, runKey(a.RunID, a.Line), a.key)
}

// A backlog is the deltas that one preview has had since it was last written. In
// a batch most previews complete before anyone sees them, and are never joined.
type backlog struct {
	of    *Announcement
	texts []string
}

// extend reports whether the preview's key was taken.
func (f *Folder) extend(id string, isCall bool, text string) bool {
	if of := f.backlog.of; of == nil || of.ID != id || of.IsCall != isCall {
		p, ok := f.Previews.Get(previewKey(id, isCall))
		if !ok || p.ID != id {
			return ok
		}
		f.writeBacklog()
		f.backlog.of = p.Announcement
	}
	if text != "" {
		f.backlog.texts = append(f.backlog.texts, text)
	}
	return true
}

func (f *Folder) writeBacklog() {
	if b := &f.backlog; len(b.texts) > 0 {
		p, _ := f.Previews.Get(b.of.key)
		f.Previews.Set(f.edit, b.of.key, p.extended(b.texts))
		b.reset(b.of)
	}
}

func (b *backlog) reset(of *Announcement) {
	clear(b.texts)
	b.of, b.texts = of, b.texts[:0]
}

// extended takes time in proportion to more, not to the text.
func (p Preview) extended(more []string) *Preview {
	if p.buffer != nil {
		p.buffer.Lock()
		defer p.buffer.Unlock()
	}
	// The lengths differ if another fold from the same view wrote first.
	if p.buffer == nil || p.buffer.Len() != len(p.Text) {
		p.buffer = new(buffer)
		p.buffer.WriteString(p.Text)
	}
	for _, text := range more {
		p.buffer.WriteString(text)
	}
	p.Text = p.buffer.String()
	return &p
}

func (f *Folder) dropPreview(p *Preview) {
	if p == nil {
		return
	}
	f.Previews.Delete(f.edit, p.key)
	f.previewsByRun.Delete(f.edit, runKey(p.RunID, p.Line))
	if f.backlog.of == p.Announcement {
		f.backlog.reset(nil)
	}
}

func (f *Folder) dropPreviewsOf(runID string) {
	for _, p := range f.PreviewsOf(runID) {
		f.dropPreview(p)
	}
}
