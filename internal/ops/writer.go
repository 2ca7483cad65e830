// Package ops writes the patches that package patch describes.
package ops

import (
	"cmp"
	"strconv"

	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/reducer"
)

// A Writer appends the ops of one patch, and keeps the first error.
type Writer struct {
	out []byte
	err error
	// begun is where the first op goes.
	begun int
	// open gathers neighbouring edits of a list.
	open splice
}

type splice struct {
	list                  string
	index, removed, added int
	items                 []byte
}

// Whole returns the patch that holds a whole state.
func Whole(revision uint64, state []byte) []byte {
	out := make([]byte, 0, len(state)+40)
	out = strconv.AppendUint(append(out, `{"to":`...), revision, 10)
	out = append(out, `,"state":`...)
	out = append(out, state...)
	return append(out, '}')
}

// Begin starts the patch from one revision to another.
func Begin(from, to uint64) *Writer {
	w := &Writer{out: make([]byte, 0, 256)}
	w.out = strconv.AppendUint(append(w.out, `{"from":`...), from, 10)
	w.out = strconv.AppendUint(append(w.out, `,"to":`...), to, 10)
	w.raw(`,"ops":[`)
	w.begun = len(w.out)
	return w
}

// Empty reports whether the patch changes nothing so far.
func (w *Writer) Empty() bool { return len(w.out) == w.begun && w.open.list == "" }

// End returns the patch.
func (w *Writer) End() ([]byte, error) {
	w.closeSplice()
	return w.raw("]}").out, w.err
}

func (w *Writer) raw(text string) *Writer {
	w.out = append(w.out, text...)
	return w
}

func (w *Writer) number(n int) *Writer {
	w.out = strconv.AppendInt(w.out, int64(n), 10)
	return w
}

func (w *Writer) keep(data []byte, err error) []byte {
	w.err = cmp.Or(w.err, err)
	return data
}

// marshal spares a message, which writes its own JSON, a second pass over that.
func marshal[T any](v T) ([]byte, error) {
	if own, ok := any(v).(*reducer.Message); ok {
		return own.MarshalJSON()
	}
	return jsonout.Marshal(v)
}

func value[T any](w *Writer, v T) *Writer {
	w.out = append(w.out, w.keep(marshal(v))...)
	return w
}

// name begins an op, up to its path.
func (w *Writer) name(name string) *Writer {
	w.closeSplice()
	if w.out[len(w.out)-1] != '[' {
		w.raw(",")
	}
	return w.raw(`["`).raw(name).raw(`",`)
}

// Set gives a member a value.
func Set[T any](w *Writer, v T, path ...string) {
	value(w.name("set"), path).raw(",")
	value(w, v).raw("]")
}

// Delete removes a member.
func (w *Writer) Delete(path ...string) { value(w.name("delete"), path).raw("]") }

// Append adds to the end of a member's text.
func (w *Writer) Append(member, text string) {
	value(w.name("append"), []string{member}).raw(",")
	value(w, text).raw("]")
}

// In writes the ops that inside writes as relative to a path, if there are any.
func (w *Writer) In(inside func(), path ...string) {
	w.closeSplice()
	start := len(w.out)
	value(w.name("in"), path).nest(start, inside)
}

// At is In for an item of a list. Like the other lists here, its name needs no escapes.
func (w *Writer) At(list string, index int, inside func()) {
	w.closeSplice()
	start := len(w.out)
	w.name("in").raw(`["`).raw(list).raw(`",`).number(index).raw("]").nest(start, inside)
}

func (w *Writer) nest(start int, inside func()) {
	empty := len(w.raw(",[").out)
	inside()
	w.closeSplice()
	if len(w.out) == empty {
		w.out = w.out[:start]
		return
	}
	w.raw("]]")
}

// Insert adds an item to a list.
func Insert[T any](w *Writer, list string, index int, item T) {
	w.spliceAt(list, index)
	if w.open.added > 0 {
		w.open.items = append(w.open.items, ',')
	}
	w.open.items = append(w.open.items, w.keep(marshal(item))...)
	w.open.added++
}

// Remove takes an item out of a list.
func (w *Writer) Remove(list string, index int) {
	w.spliceAt(list, index)
	w.open.removed++
}

func (w *Writer) spliceAt(list string, index int) {
	if w.open.list != list || index != w.open.index+w.open.added {
		w.closeSplice()
		w.open = splice{list: list, index: index}
	}
}

func (w *Writer) closeSplice() {
	s := w.open
	if s.list == "" {
		return
	}
	w.open = splice{}
	w.name("splice").raw(`["`).raw(s.list).raw(`"],`).number(s.index).raw(",").number(s.removed).raw(",[")
	w.out = append(w.out, s.items...)
	w.raw("]]")
}
