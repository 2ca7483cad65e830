// Package tally holds an immutable ordered map that keeps a sum of its values.
//
// It is a binary trie without empty levels, so its shape depends only on its keys.
// Two maps with the same entries therefore have the same sum, even of floats, and
// comparing two versions skips all that they share.
package tally

import (
	"iter"
	"math/bits"
	"sort"
)

// A Sum can be added to another. Its zero value is the sum of nothing.
type Sum[S any] interface{ Add(S) S }

// A Map has keys that are never negative, and values that are never zero. The zero
// Map is empty.
type Map[V comparable, S Sum[S]] struct{ root *node[V, S] }

// A node is a leaf with a value, or has both sides.
type node[V comparable, S Sum[S]] struct {
	low, high   int // its least and greatest keys
	size        int
	left, right *node[V, S]
	value       V
	sum         S
}

// An Edit sets a key's value, and what that adds to the sum. A zero Value deletes.
type Edit[V comparable, S Sum[S]] struct {
	Key   int
	Value V
	Sum   S
}

// Len returns the number of entries.
func (m Map[V, S]) Len() int {
	if m.root == nil {
		return 0
	}
	return m.root.size
}

// Sum returns the sum of all entries.
func (m Map[V, S]) Sum() (sum S) {
	if m.root == nil {
		return sum
	}
	return m.root.sum
}

// Get returns the value of key, or zero.
func (m Map[V, S]) Get(key int) (value V) {
	n := m.root
	for n != nil && n.size > 1 {
		if key < n.right.low {
			n = n.left
		} else {
			n = n.right
		}
	}
	if n == nil || n.low != key {
		return value
	}
	return n.value
}

// At returns the value that has rank entries before it, or zero.
func (m Map[V, S]) At(rank int) (value V) {
	if rank < 0 || rank >= m.Len() {
		return value
	}
	n := m.root
	for n.size > 1 {
		if rank < n.left.size {
			n = n.left
		} else {
			rank -= n.left.size
			n = n.right
		}
	}
	return n.value
}

// LastKey returns the greatest key, or -1.
func (m Map[V, S]) LastKey() int {
	if m.root == nil {
		return -1
	}
	return m.root.high
}

// Before returns the weight of the entries whose keys are below key.
func (m Map[V, S]) Before(key int, weight func(*S) int) (total int) {
	for n := m.root; n != nil && n.low < key; {
		switch {
		case n.high < key:
			return total + weight(&n.sum)
		case n.left.high < key:
			total += weight(&n.left.sum)
			n = n.right
		default:
			n = n.left
		}
	}
	return total
}

// Seek lays the entries end to end by weight. It returns the one that covers offset,
// which must be below the whole weight, and the offset within it.
func (m Map[V, S]) Seek(offset int, weight func(*S) int) (value V, within int) {
	n := m.root
	for n.size > 1 {
		if left := weight(&n.left.sum); offset < left {
			n = n.left
		} else {
			offset -= left
			n = n.right
		}
	}
	return n.value, offset
}

// All yields the values in the order of their keys.
func (m Map[V, S]) All() iter.Seq[V] {
	return func(yield func(V) bool) { m.root.walk(yield) }
}

func (n *node[V, S]) walk(yield func(V) bool) bool {
	switch {
	case n == nil:
		return true
	case n.size == 1:
		return yield(n.value)
	}
	return n.left.walk(yield) && n.right.walk(yield)
}

// With returns the map after edits, which it sorts. Of two for one key, the later wins.
func (m Map[V, S]) With(edits []Edit[V, S]) Map[V, S] {
	for i := 1; i < len(edits); i++ {
		if edits[i].Key < edits[i-1].Key {
			sort.SliceStable(edits, func(a, b int) bool { return edits[a].Key < edits[b].Key })
			break
		}
	}
	return Map[V, S]{root: m.root.with(edits)}
}

func (n *node[V, S]) with(edits []Edit[V, S]) *node[V, S] {
	if len(edits) == 0 {
		return n
	}
	last := &edits[len(edits)-1]
	low, high := n.widen(edits[0].Key, last.Key)
	if low == high {
		var none V
		if last.Value == none {
			return nil
		}
		return &node[V, S]{low: low, high: high, size: 1, value: last.Value, sum: last.Sum}
	}
	middle := divide(low, high)
	i := sort.Search(len(edits), func(i int) bool { return edits[i].Key >= middle })
	left, right := n.split(middle)
	return join(left.with(edits[:i]), right.with(edits[i:]))
}

func join[V comparable, S Sum[S]](left, right *node[V, S]) *node[V, S] {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	}
	return &node[V, S]{low: left.low, high: right.high, size: left.size + right.size, left: left, right: right, sum: left.sum.Add(right.sum)}
}

// widen returns a range of keys that also covers n.
func (n *node[V, S]) widen(low, high int) (int, int) {
	if n == nil {
		return low, high
	}
	return min(low, n.low), max(high, n.high)
}

// divide returns the key at which a trie over the range branches.
func divide(low, high int) int {
	shift := bits.Len(uint(low^high)) - 1
	return high >> shift << shift
}

// split cuts n where a range that covers it branches.
func (n *node[V, S]) split(middle int) (left, right *node[V, S]) {
	switch {
	case n == nil || n.high < middle:
		return n, nil
	case n.low >= middle:
		return nil, n
	}
	return n.left, n.right
}

// Since yields, in order, the values that differ between old and m. One of the two
// is zero where only the other map has the key.
func (m Map[V, S]) Since(old Map[V, S]) iter.Seq2[V, V] {
	return func(yield func(was, is V) bool) { diff(old.root, m.root, yield) }
}

func diff[V comparable, S Sum[S]](old, now *node[V, S], yield func(was, is V) bool) bool {
	var none V
	switch {
	case old == now:
		return true
	case old == nil:
		return now.walk(func(is V) bool { return yield(none, is) })
	case now == nil:
		return old.walk(func(was V) bool { return yield(was, none) })
	}
	low, high := old.widen(now.low, now.high)
	if low == high {
		return old.value == now.value || yield(old.value, now.value)
	}
	middle := divide(low, high)
	oldLeft, oldRight := old.split(middle)
	nowLeft, nowRight := now.split(middle)
	return diff(oldLeft, nowLeft, yield) && diff(oldRight, nowRight, yield)
}
