package persist

import (
	"iter"
	"sync"
)

// Table is a persistent list of rows that only grows, with lookup by id. The
// zero value is empty.
type Table[R any] struct {
	rows   Map[int, *cell[R]]
	lastID string
	index  *index
}

type cell[R any] struct {
	edit Edit
	row  R
}

// An index is shared by the versions of a table. It only grows, so each version
// ignores the entries past its own length.
type index struct {
	mu   sync.RWMutex
	rows map[string]int32
}

// Len returns the number of rows.
func (t *Table[R]) Len() int { return t.rows.Len() }

// At returns row i, which the caller must not change.
func (t *Table[R]) At(i int) *R {
	c, _ := t.rows.Get(i)
	return &c.row
}

// Find returns the number and content of the row with the id, or a nil row.
func (t *Table[R]) Find(id string) (int, *R) {
	last, c, ok := t.rows.Last()
	if !ok || id == "" {
		return -1, nil
	}
	if id == t.lastID {
		return last, &c.row
	}
	t.index.mu.RLock()
	i, ok := t.index.rows[id]
	t.index.mu.RUnlock()
	if !ok || int(i) > last {
		return -1, nil
	}
	return int(i), t.At(int(i))
}

// Get returns the row with the id, or nil.
func (t *Table[R]) Get(id string) *R {
	_, row := t.Find(id)
	return row
}

// Add appends a zero row for the caller to fill. It returns a nil row if the
// id is empty or taken.
func (t *Table[R]) Add(e Edit, id string) (int, *R) {
	i := t.Len()
	if t.index == nil || i == 0 {
		t.index = &index{rows: map[string]int32{}}
	}
	if id == "" || !t.claim(id) {
		return -1, nil
	}
	c := &cell[R]{edit: e}
	t.rows.Set(e, i, c)
	t.lastID = id
	return i, &c.row
}

func (t *Table[R]) claim(id string) bool {
	shared, size := t.index, t.Len()
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if len(shared.rows) != size {
		// Another version grew first, so this one parts from it.
		t.index = &index{rows: make(map[string]int32, size)}
		for id, i := range shared.rows {
			if int(i) < size {
				t.index.rows[id] = i
			}
		}
	}
	if _, taken := t.index.rows[id]; taken {
		return false
	}
	t.index.rows[id] = int32(size)
	return true
}

// Edit returns row i for changing.
func (t *Table[R]) Edit(e Edit, i int) *R {
	c, _ := t.rows.Get(i)
	if c.edit != e {
		c = &cell[R]{e, c.row}
		t.rows.Set(e, i, c)
	}
	return &c.row
}

// All yields the rows in order.
func (t *Table[R]) All() iter.Seq2[int, *R] { return t.From(0) }

// From yields the rows from number start on.
func (t *Table[R]) From(start int) iter.Seq2[int, *R] {
	return func(yield func(int, *R) bool) {
		for i, c := range t.rows.From(start) {
			if !yield(i, &c.row) {
				return
			}
		}
	}
}

// In yields the rows whose numbers are in the set.
func (t *Table[R]) In(set Set) iter.Seq2[int, *R] {
	return func(yield func(int, *R) bool) {
		for i := range set.All() {
			if !yield(i, t.At(i)) {
				return
			}
		}
	}
}

// Changed returns, in order, the numbers of the rows that differ from old's.
func (t *Table[R]) Changed(old *Table[R]) []int { return Changed(old.rows, t.rows) }
