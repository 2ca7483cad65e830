package tally_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	. "github.com/evestore/evestore/internal/fixture"
	"github.com/evestore/evestore/internal/tally"
)

type size int

func (s size) Add(more size) size { return s + more }

func weight(s *size) int { return int(*s) }

type edit = tally.Edit[int, size]

func TestAgreesWithAPlainMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var m tally.Map[int, size]
	plain := map[int]int{}
	for range 400 {
		old := m
		before := maps.Clone(plain)
		var edits []edit
		for range random.IntN(6) {
			key := random.IntN(40) << (20 * random.IntN(2))
			value := random.IntN(4)
			edits = append(edits, edit{Key: key, Value: value, Sum: size(value)})
			plain[key] = value
		}
		m = m.With(edits)

		var changes, wantChanges [][2]int
		for was, is := range m.Since(old) {
			changes = append(changes, [2]int{was, is})
		}
		var all []edit
		total := 0
		for _, key := range slices.Sorted(maps.Keys(plain)) {
			value := plain[key]
			if value != before[key] {
				wantChanges = append(wantChanges, [2]int{before[key], value})
			}
			Equal(t, "Get", m.Get(key), value)
			Equal(t, "Before", m.Before(key, weight), total)
			if value == 0 {
				continue
			}
			Equal(t, "At", m.At(len(all)), value)
			found, within := m.Seek(total+value-1, weight)
			Equal(t, "Seek", [2]int{found, within}, [2]int{value, value - 1})
			all = append(all, edit{Key: key, Value: value, Sum: size(value)})
			total += value
		}
		Equal(t, "Since", changes, wantChanges)
		Equal(t, "Sum", m.Sum(), size(total))
		Equal(t, "the shape is that of a new map", reflect.DeepEqual(m, tally.Map[int, size]{}.With(all)), true)
	}
}
