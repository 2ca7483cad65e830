package reducer

import (
	"iter"

	"github.com/evestore/evestore/internal/persist"
)

// A List is an immutable sequence.
type List[T comparable] struct {
	items persist.Map[int64, T]
}

// Len returns the number of items.
func (l List[T]) Len() int { return l.items.Len() }

// At returns item i. Like a slice, it panics if there is none.
func (l List[T]) At(i int) T {
	_, item := l.items.At(i)
	return item
}

// Last returns the last item, or nil if the list is empty.
func (l List[T]) Last() T {
	_, item, _ := l.items.Last()
	return item
}

// All yields the indexes and items in order.
func (l List[T]) All() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		i := 0
		for _, item := range l.items.All() {
			if !yield(i, item) {
				return
			}
			i++
		}
	}
}

func listOf[T comparable](e persist.Edit, items ...T) (l List[T]) {
	for i, item := range items {
		l.items.Set(e, int64(i), item)
	}
	return l
}
