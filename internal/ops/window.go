package ops

import "github.com/evestore/evestore/reducer"

// A Window is the end of a list of messages, which is all that a front end has. It
// grows as messages come, so that none is taken from under a reader.
type Window struct {
	// From is the index of its first message.
	From int
	// Least is how many it has, if the list has as many.
	Least int
}

// Start returns where the window should begin in a list of a length: at From, or before.
func (w Window) Start(length int) int { return max(min(w.From, length-w.Least), 0) }

// Narrow returns the edits that fall inside the window, and moves From past the others.
// place gives an edit's kind and its index, which Narrow makes relative.
//
// It reports false if they add more messages than the window had, as when a long chat is
// being read. The caller then starts again from the newest, and Least keeps the size.
func Narrow[E any](w *Window, oldLength int, edits []E, place func(*E) (reducer.ChangeKind, *int)) (inside []E, ok bool) {
	size := max(w.Least, oldLength-w.From)
	added := 0
	for _, edit := range edits {
		kind, index := place(&edit)
		switch {
		case *index >= w.From:
			*index -= w.From
			inside = append(inside, edit)
			if kind == reducer.Added {
				added++
			}
		case kind == reducer.Added:
			w.From++
		case kind == reducer.Removed:
			w.From--
		}
	}
	if added > size {
		w.Least = size
		return nil, false
	}
	return inside, true
}
