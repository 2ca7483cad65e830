package persist

import "reflect"

// SizeOf returns about what the heap gives to one T. Its size classes lie up to an
// eighth apart.
func SizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) * 17 / 16 }

// Size estimates the bytes of the trie, without what its values point at. It takes
// the keys to be close together.
func (m Map[K, V]) Size() int {
	if m.root == nil {
		return 0
	}
	return (1+m.size/width)*SizeOf[node[V]]() + m.size*SizeOf[V]()
}

// Size estimates the bytes of the rows and their index, without what the rows point at.
func (t *Table[R]) Size() int {
	// A Go map begins with room for eight, and is then about two thirds full.
	const smallIndex, perID = 288, 42
	if t.index == nil {
		return 0
	}
	return t.rows.Size() + t.Len()*SizeOf[cell[R]]() + max(smallIndex, t.Len()*perID)
}
