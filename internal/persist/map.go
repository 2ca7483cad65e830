// Package persist holds the persistent collections behind every snapshot.
//
// Copying a collection is O(1), and the copy is safe to read from any
// goroutine once its [Edit] is retired.
package persist

import (
	"iter"
	"math/bits"
	"slices"
	"sync/atomic"
)

// An Edit marks the nodes that one batch of writes created. The batch changes
// those in place and copies all others, so a writer takes a new Edit whenever
// it publishes.
type Edit uint64

var lastEdit atomic.Uint64

// NewEdit returns an Edit that owns nothing yet.
func NewEdit() Edit { return Edit(lastEdit.Add(1)) }

// Key is a map key. Keys are never negative.
type Key interface{ int | int64 }

// Map is a persistent map, ordered by key and indexable by rank. The zero value
// is empty.
//
// It is a 32-way radix trie without empty levels, so its shape depends only on
// its keys and [Changed] can skip what two versions share. The greatest
// entry sits outside the trie, because a stream mostly changes its newest row:
//
//	Map ── last: 70
//	 └─ node ─┬─ leaf: 0…31
//	          ├─ leaf: 32…63
//	          └─ leaf: 64…69
type Map[K Key, V any] struct {
	last    V
	lastKey K
	size    int
	root    *node[V]
}

// Set is an ordered set of row numbers.
type Set = Map[int, struct{}]

// Len returns the number of entries.
func (m Map[K, V]) Len() int { return m.size }

// Last returns the entry with the greatest key.
func (m Map[K, V]) Last() (K, V, bool) { return m.lastKey, m.last, m.size > 0 }

// Get returns the value of key.
func (m Map[K, V]) Get(key K) (value V, ok bool) {
	if key >= m.lastKey || key < 0 {
		if key != m.lastKey || m.size == 0 {
			return value, false
		}
		return m.last, true
	}
	for n := m.root; n != nil; {
		i, found := n.find(uint64(key))
		if !found {
			break
		}
		if n.shift == 0 {
			return n.values[i], true
		}
		n = n.kids[i]
	}
	return value, false
}

// At returns the entry that has rank entries before it.
func (m Map[K, V]) At(rank int) (K, V) {
	if rank < 0 || rank >= m.size {
		panic("evestore: index out of range")
	}
	if rank == m.size-1 {
		return m.lastKey, m.last
	}
	n := m.root
	for n.shift > 0 {
		i := 0
		for ; rank >= int(n.kids[i].size); i++ {
			rank -= int(n.kids[i].size)
		}
		n = n.kids[i]
	}
	slots := n.slots
	for range rank {
		slots &= slots - 1
	}
	return K(n.prefix) + K(bits.TrailingZeros32(slots)), n.values[rank]
}

// Rank returns the number of keys below key.
func (m Map[K, V]) Rank(key K) int {
	if key > m.lastKey {
		return m.size
	}
	return m.root.below(uint64(key))
}

// Set stores value under key.
func (m *Map[K, V]) Set(e Edit, key K, value V) {
	switch {
	case m.size > 0 && key < m.lastKey:
		m.root = m.root.set(e, uint64(key), value)
	case m.size > 0 && key > m.lastKey:
		m.root = m.root.set(e, uint64(m.lastKey), m.last)
		fallthrough
	default:
		m.lastKey, m.last = key, value
	}
	m.size = m.root.len() + 1
}

// Add stores the zero value under key, as a [Set] needs.
func (m *Map[K, V]) Add(e Edit, key K) {
	var zero V
	m.Set(e, key, zero)
}

// Delete removes key, if present.
func (m *Map[K, V]) Delete(e Edit, key K) {
	if _, ok := m.Get(key); !ok {
		return
	}
	if m.size == 1 {
		*m = Map[K, V]{}
		return
	}
	if key == m.lastKey {
		m.lastKey, m.last = m.At(m.size - 2)
		key = m.lastKey
	}
	m.root = m.root.delete(e, uint64(key))
	m.size--
}

// All yields the entries in key order.
func (m Map[K, V]) All() iter.Seq2[K, V] { return m.From(0) }

// From yields the entries whose key is at least start, in key order.
func (m Map[K, V]) From(start K) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if m.size > 0 && start <= m.lastKey && walk(m.root, uint64(start), yield) {
			yield(m.lastKey, m.last)
		}
	}
}

// Keys returns a copy of the keys, which stays valid while the map is edited.
func (m Map[K, V]) Keys() []K {
	keys := make([]K, 0, m.size)
	for key := range m.All() {
		keys = append(keys, key)
	}
	return keys
}

// Changed returns, in order, the keys that only one map holds or whose values
// differ. For two versions of one map its time depends on the change alone.
func Changed[K Key, V comparable](old, now Map[K, V]) []K {
	if old == now {
		return nil
	}
	var keys []K
	diff(old.root, now.root, &keys)
	keys = append(keys, old.lastKey, now.lastKey)
	slices.Sort(keys)
	// An entry that moved between the trie and last is no change.
	return slices.DeleteFunc(slices.Compact(keys), func(key K) bool {
		if key != old.lastKey && key != now.lastKey {
			return false
		}
		a, inOld := old.Get(key)
		b, inNow := now.Get(key)
		return inOld == inNow && a == b
	})
}
