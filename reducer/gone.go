package reducer

import "bytes"

// SetGone says whether the session is gone from its server. Nothing more can happen
// in one that is, so all that it left open shows as interrupted. Its lines stay as
// they were. A new line shows that it is not gone after all.
func (r *Reducer) SetGone(gone bool) {
	switch {
	case gone && r.whenGone == nil:
		r.whenGone = r.Conversation()
		r.begin()
		r.folder.Interrupt()
	case !gone && r.whenGone != nil:
		r.refold()
	}
}

// refold starts again from the lines, since a fold cannot be undone.
func (r *Reducer) refold() {
	old := *r
	*r = Reducer{placeholders: old.placeholders, answers: old.answers, observations: old.observations}
	r.placeholders.forget()
	r.begin()

	// Whole lines in memory cannot fail to be written or read.
	var stream bytes.Buffer
	_, _ = old.whenGone.WriteTo(&stream)
	_ = r.applyAll(&stream)
	r.checkpoint = old.checkpoint
}
