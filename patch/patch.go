package patch

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/reducer"
	"github.com/evestore/evestore/store"
)

//go:embed mirror.js
var js string

// JS returns an ES module without dependencies that applies patches. It exports
// createMirror, which its first comment describes.
func JS() string { return js }

// Between returns the patch from old to now, which are snapshots of one store. If
// old is nil, the patch holds the whole state.
func Between(old, now *store.Snapshot) ([]byte, error) {
	w := new(writer)
	if old == nil {
		w.raw(`{"to":`).number(now.Revision()).raw(`,"state":`).marshal(now).raw("}")
		return w.out, w.err
	}
	w.raw(`{"from":`).number(old.Revision()).raw(`,"to":`).number(now.Revision()).raw(`,"ops":[`)
	field(w, "status", old.Status(), now.Status())
	if was, is := old.Cursor(), now.Cursor(); was.SessionID == is.SessionID && was.Inbox == is.Inbox && is.SessionID != "" {
		w.in(func() { always(w, "streamIndex", was.StreamIndex, is.StreamIndex) }, "session")
	} else {
		field(w, "session", was, is)
	}
	if was, is := old.Connection(), now.Connection(); was.State != is.State || textOf(was.Err) != textOf(is.Err) {
		w.op("set", "connection").raw(",").marshal(is).raw("]")
	}
	wasGone, _ := old.Gone()
	isGone, _ := now.Gone()
	field(w, "gone", wasGone, isGone)
	wasSaved, _ := old.Saved()
	isSaved, _ := now.Saved()
	if wasSaved.Position != isSaved.Position || wasSaved.All != isSaved.All || textOf(wasSaved.Err) != textOf(isSaved.Err) {
		w.op("set", "saved").raw(",").marshal(isSaved).raw("]")
	}
	field(w, "error", textOf(old.Err()), textOf(now.Err()))
	w.conversation(now.ChangesSince(old))
	return w.raw("]}").out, w.err
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// field updates a member that the JSON leaves out when it is zero.
func field[T comparable](w *writer, name string, was, is T) {
	var zero T
	if was != is && is == zero {
		w.op("delete", name).raw("]")
	} else {
		always(w, name, was, is)
	}
}

// always updates a member that is always there.
func always[T comparable](w *writer, name string, was, is T) {
	if was != is {
		value(w.op("set", name).raw(","), is).raw("]")
	}
}

func (w *writer) conversation(changes reducer.Changes) {
	edit(w, "messages", changes.Messages, func(c reducer.MessageChange) listEdit {
		return listEdit{c.Kind, c.Index, c.New, func() { w.message(c) }}
	})
	for _, c := range changes.Agents {
		was, is := c.Old, c.New
		was.Observation, is.Observation = reducer.Observation{}, reducer.Observation{}
		switch old, now := c.Old.Observation, c.New.Observation; {
		case c.Kind == reducer.Removed:
			w.op("delete", "agents", was.SessionID).raw("]")
		case was != is || old.Status == reducer.NotFollowed || now.Status == reducer.NotFollowed:
			w.op("set", "agents", is.SessionID).raw(",").marshal(c.New).raw("]")
		default:
			w.in(func() {
				field(w, "status", old.Status, now.Status)
				field(w, "reason", old.Reason, now.Reason)
				field(w, "key", old.Key, now.Key)
				always(w, "position", old.Position(), now.Position())
				always(w, "caughtUp", old.CaughtUp, now.CaughtUp)
				w.in(func() { w.conversation(c.Changes) }, "conversation")
			}, "agents", is.SessionID, "observation")
		}
	}
}

func (w *writer) message(c reducer.MessageChange) {
	always(w, "role", c.Old.Role(), c.New.Role())
	always(w, "metadata", c.Old.Metadata(), c.New.Metadata())
	edit(w, "parts", c.Parts, func(c reducer.PartChange) listEdit {
		return listEdit{c.Kind, c.Index, c.New, func() { w.part(c) }}
	})
}

func (w *writer) part(c reducer.PartChange) {
	if c.Appended != "" {
		name := "text"
		if _, ok := c.New.(reducer.ToolPart); ok {
			name = "inputText"
		}
		value(w.op("append", name).raw(","), c.Appended).raw("]")
		return
	}
	// Member by member, so that a change of state does not resend a large value.
	was, is := w.members(c.Old), w.members(c.New)
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if is[name] == "" {
			w.op("delete", name).raw("]")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(is)) {
		oldText, wasText := was[name].Text()
		newText, _ := is[name].Text()
		if more, grew := strings.CutPrefix(newText, oldText); wasText && grew && more != "" {
			value(w.op("append", name).raw(","), more).raw("]")
		} else {
			always(w, name, was[name], is[name])
		}
	}
}

func (w *writer) members(part reducer.Part) (members map[string]event.JSON) {
	data, err := part.MarshalJSON()
	w.err = cmp.Or(w.err, err, json.Unmarshal(data, &members))
	return members
}
