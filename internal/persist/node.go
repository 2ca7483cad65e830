package persist

import (
	"math/bits"
	"slices"
)

const (
	stride = 5
	width  = 1 << stride
)

// A node holds the keys that begin with prefix and branches on the five bits
// at shift. It stores only the occupied slots: values in a leaf, kids above.
type node[V any] struct {
	edit   Edit
	prefix uint64
	slots  uint32
	size   int32
	shift  uint8
	kids   []*node[V]
	values []V
}

func (n *node[V]) len() int {
	if n == nil {
		return 0
	}
	return int(n.size)
}

func (n *node[V]) covers(key uint64) bool { return (key^n.prefix)>>n.shift < width }

func (n *node[V]) slot(key uint64) uint32 { return 1 << (key >> n.shift % width) }

// find returns where key's slot is, or would be, among the occupied ones.
func (n *node[V]) find(key uint64) (int, bool) {
	slot := n.slot(key)
	return bits.OnesCount32(n.slots & (slot - 1)), n.slots&slot != 0 && n.covers(key)
}

func (n *node[V]) own(e Edit) *node[V] {
	if n.edit == e {
		return n
	}
	owned := *n
	owned.edit, owned.kids, owned.values = e, slices.Clone(n.kids), slices.Clone(n.values)
	return &owned
}

func (n *node[V]) set(e Edit, key uint64, value V) *node[V] {
	if n == nil {
		return &node[V]{edit: e, prefix: key &^ (width - 1), slots: 1 << (key % width), size: 1, values: []V{value}}
	}
	if n.covers(key) {
		n = n.own(e)
	} else {
		n = n.parent(e, key)
	}
	i, found := n.find(key)
	n.slots |= n.slot(key)
	switch {
	case n.shift == 0 && found:
		n.values[i] = value
	case n.shift == 0:
		n.values = slices.Insert(n.values, i, value)
		n.size++
	default:
		if !found {
			n.kids = slices.Insert(n.kids, i, nil)
		}
		before := n.kids[i].len()
		n.kids[i] = n.kids[i].set(e, key, value)
		n.size += int32(n.kids[i].len() - before)
	}
	return n
}

// parent returns the lowest node that holds n and has room for key.
func (n *node[V]) parent(e Edit, key uint64) *node[V] {
	shift := uint8((bits.Len64(key^n.prefix) - 1) / stride * stride)
	p := &node[V]{edit: e, prefix: key >> shift &^ (width - 1) << shift, size: n.size, shift: shift}
	p.slots, p.kids = p.slot(n.prefix), append(make([]*node[V], 0, 2), n)
	return p
}

// delete removes a key that is present.
func (n *node[V]) delete(e Edit, key uint64) *node[V] {
	if n.size == 1 {
		return nil
	}
	n = n.own(e)
	n.size--
	i, _ := n.find(key)
	if n.shift == 0 {
		n.values = slices.Delete(n.values, i, i+1)
	} else if n.kids[i] = n.kids[i].delete(e, key); n.kids[i] != nil {
		return n
	} else if n.kids = slices.Delete(n.kids, i, i+1); len(n.kids) == 1 {
		return n.kids[0]
	}
	n.slots &^= n.slot(key)
	return n
}

func (n *node[V]) below(key uint64) int {
	if n == nil || key <= n.prefix {
		return 0
	}
	if !n.covers(key) {
		return n.len()
	}
	i, found := n.find(key)
	if n.shift == 0 {
		return i
	}
	count := 0
	for _, kid := range n.kids[:i] {
		count += kid.len()
	}
	if found {
		count += n.kids[i].below(key)
	}
	return count
}

func walk[K Key, V any](n *node[V], start uint64, yield func(K, V) bool) bool {
	if n == nil || start > n.prefix && !n.covers(start) {
		return true
	}
	for _, kid := range n.kids {
		if !walk(kid, start, yield) {
			return false
		}
	}
	slots := n.slots
	for _, value := range n.values {
		key := n.prefix + uint64(bits.TrailingZeros32(slots))
		slots &= slots - 1
		if key >= start && !yield(K(key), value) {
			return false
		}
	}
	return true
}

// diff appends, in no order, the keys on which two tries disagree.
func diff[K Key, V comparable](a, b *node[V], keys *[]K) {
	if a == b {
		return
	}
	if a == nil || b != nil && a.shift < b.shift {
		a, b = b, a
	}
	switch {
	case b == nil:
		walk(a, 0, func(key K, _ V) bool { *keys = append(*keys, key); return true })
	case !a.covers(b.prefix):
		diff(a, nil, keys)
		diff(b, nil, keys)
	default:
		for slots := a.slots | b.slotsAt(a.shift); slots != 0; slots &= slots - 1 {
			key := a.prefix + uint64(bits.TrailingZeros32(slots))<<a.shift
			if a.shift > 0 {
				diff(a.kidAt(a.shift, key), b.kidAt(a.shift, key), keys)
				continue
			}
			i, inA := a.find(key)
			j, inB := b.find(key)
			if !inA || !inB || a.values[i] != b.values[j] {
				*keys = append(*keys, K(key))
			}
		}
	}
}

// slotsAt and kidAt show n as a node of a level at or above its own.
func (n *node[V]) slotsAt(shift uint8) uint32 {
	if n.shift == shift {
		return n.slots
	}
	return 1 << (n.prefix >> shift % width)
}

func (n *node[V]) kidAt(shift uint8, key uint64) *node[V] {
	if n.shift < shift {
		if n.prefix>>shift == key>>shift {
			return n
		}
	} else if i, found := n.find(key); found {
		return n.kids[i]
	}
	return nil
}
