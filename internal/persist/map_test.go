package persist_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/evestore/evestore/internal/persist"
)

type version struct {
	got  persist.Map[int64, int]
	want map[int64]int
}

func TestMapAgreesWithBuiltinInEveryVersion(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		span := []int64{8, 200, 5000}[seed%3]
		now, edit := version{want: map[int64]int{}}, persist.NewEdit()
		kept := []version{{want: map[int64]int{}}}
		for range 800 {
			key := r.Int64N(span) << (r.IntN(int(seed%4)+1) * 16)
			if r.IntN(3) == 0 && now.got.Len() > 0 {
				key, _ = now.got.At(r.IntN(now.got.Len()))
				now.got.Delete(edit, key)
				delete(now.want, key)
			} else {
				now.want[key] = r.IntN(3)
				now.got.Set(edit, key, now.want[key])
			}
			if r.IntN(20) == 0 {
				kept, edit = append(kept, version{now.got, maps.Clone(now.want)}), persist.NewEdit()
			}
		}
		for _, v := range kept {
			v.check(t, r)
			v.checkChanged(t, kept[r.IntN(len(kept))])
		}
	}
}

func (v version) check(t *testing.T, r *rand.Rand) {
	t.Helper()
	keys := slices.Sorted(maps.Keys(v.want))
	if !maps.Equal(maps.Collect(v.got.All()), v.want) || !slices.Equal(v.got.Keys(), keys) {
		t.Fatalf("keys = %v, want %v", v.got.Keys(), keys)
	}
	for i, key := range keys {
		at, _ := v.got.At(i)
		value, ok := v.got.Get(key)
		if at != key || !ok || value != v.want[key] || v.got.Rank(key) != i || v.got.Rank(key+1) != i+1 {
			t.Fatalf("key %d at rank %d: At = %d, Get = %d, Rank = %d", key, i, at, value, v.got.Rank(key))
		}
	}
	start := r.Int64N(5000)
	skipped, _ := slices.BinarySearch(keys, start)
	if got := len(maps.Collect(v.got.From(start))); got != len(keys)-skipped {
		t.Fatalf("From(%d) yields %d entries, want %d", start, got, len(keys)-skipped)
	}
}

func (v version) checkChanged(t *testing.T, old version) {
	t.Helper()
	differing := map[int64]bool{}
	for _, pair := range [][2]version{{v, old}, {old, v}} {
		for key, value := range pair[0].want {
			if other, ok := pair[1].want[key]; !ok || other != value {
				differing[key] = true
			}
		}
	}
	if got, want := persist.Changed(old.got, v.got), slices.Sorted(maps.Keys(differing)); !slices.Equal(got, want) {
		t.Fatalf("Changed = %v, want %v", got, want)
	}
}
