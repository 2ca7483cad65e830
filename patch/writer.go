package patch

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/evestore/evestore/internal/jsonout"
	"github.com/evestore/evestore/reducer"
)

// A writer appends JSON and keeps the first error.
type writer struct {
	out []byte
	err error
}

func (w *writer) raw(text string) *writer {
	w.out = append(w.out, text...)
	return w
}

func (w *writer) number(n uint64) *writer {
	w.out = strconv.AppendUint(w.out, n, 10)
	return w
}

func (w *writer) result(data []byte, err error) *writer {
	w.out, w.err = append(w.out, data...), cmp.Or(w.err, err)
	return w
}

func (w *writer) marshal(v json.Marshaler) *writer { return w.result(v.MarshalJSON()) }

func value[T any](w *writer, v T) *writer { return w.result(jsonout.Marshal(v)) }

// comma separates an item from any before it in its array.
func (w *writer) comma() *writer {
	if w.out[len(w.out)-1] != '[' {
		w.raw(",")
	}
	return w
}

// op begins an op and writes its path. The caller closes it.
func (w *writer) op(name string, path ...string) *writer {
	return value(w.comma().raw(`["`).raw(name).raw(`",`), path)
}

// in writes the ops that inside writes as relative to a path, if there are any.
func (w *writer) in(inside func(), path ...string) {
	start := len(w.out)
	w.op("in", path...).nest(start, inside)
}

func (w *writer) nest(start int, inside func()) {
	empty := len(w.raw(",[").out)
	if inside(); len(w.out) == empty {
		w.out = w.out[:start]
	} else {
		w.raw("]]")
	}
}

// A listEdit is one change of messages or of parts.
type listEdit struct {
	kind    reducer.ChangeKind
	index   int
	item    json.Marshaler
	changes func() // writes the ops inside a changed item
}

// edit writes a list's changes, with neighbouring ones as a single splice.
func edit[C any](w *writer, list string, changes []C, asEdit func(C) listEdit) {
	for len(changes) > 0 {
		first := asEdit(changes[0])
		if first.kind == reducer.Changed {
			start := len(w.out)
			w.comma().raw(`["in",["`).raw(list).raw(`",`).number(uint64(first.index)).raw("]").nest(start, first.changes)
			changes = changes[1:]
			continue
		}
		var removed uint64
		var added []json.Marshaler
		for ; len(changes) > 0; changes = changes[1:] {
			next := asEdit(changes[0])
			if next.kind == reducer.Changed || next.index != first.index+len(added) {
				break
			}
			if next.kind == reducer.Added {
				added = append(added, next.item)
			} else {
				removed++
			}
		}
		w.op("splice", list).raw(",").number(uint64(first.index)).raw(",").number(removed).raw(",[")
		for _, item := range added {
			w.comma().marshal(item)
		}
		w.raw("]]")
	}
}
