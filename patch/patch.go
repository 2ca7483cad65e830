package patch

import (
	"github.com/evestore/evestore/internal/ops"
	"github.com/evestore/evestore/store"
	"github.com/evestore/evestore/ui/js/mirror"
)

// JS returns an ES module without dependencies that applies patches. It exports
// createMirror, which its first comment describes.
func JS() string { return mirror.Source() }

// Between returns the patch from old to now, which are snapshots of one store. If
// old is nil, the patch holds the whole state.
func Between(old, now *store.Snapshot) ([]byte, error) {
	if old == nil {
		state, err := now.MarshalJSON()
		return ops.Whole(now.Revision(), state), err
	}
	w := ops.Begin(old.Revision(), now.Revision())
	updateHead(w, old, now)
	updateConversation(w, old.Conversation(), now.Conversation(), now.ChangesSince(old))
	return w.End()
}

// updateHead is for all of a snapshot but its conversation.
func updateHead(w *ops.Writer, old, now *store.Snapshot) {
	if !now.SameStatus(old) {
		ops.Set(w, now.Status(), "status")
	}
	if was, is := old.Cursor(), now.Cursor(); was.SessionID == is.SessionID && was.Inbox == is.Inbox && is.SessionID != "" {
		w.In(func() { ops.Required(w, "streamIndex", was.StreamIndex, is.StreamIndex) }, "session")
	} else {
		ops.Optional(w, "session", was, is)
	}
	if was, is := old.Connection(), now.Connection(); was.State != is.State || textOf(was.Err) != textOf(is.Err) {
		ops.Set(w, is, "connection")
	}
	wasGone, _ := old.Gone()
	isGone, _ := now.Gone()
	ops.Optional(w, "gone", wasGone, isGone)
	wasSaved, _ := old.Saved()
	isSaved, _ := now.Saved()
	if wasSaved.Position != isSaved.Position || wasSaved.All != isSaved.All || textOf(wasSaved.Err) != textOf(isSaved.Err) {
		ops.Set(w, isSaved, "saved")
	}
	ops.Optional(w, "error", textOf(old.Err()), textOf(now.Err()))
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
